"""The index's process pool."""

import os
import sys
from contextlib import closing
from itertools import count

import pytest

from blogquality.storage.index.parallel import mapped

from support import run


def test_results_come_in_order_and_few_items_are_taken_ahead():
    items = count()
    with closing(mapped(str, items, 2)) as results:
        assert [next(results) for _ in range(100)] == [(n, str(n)) for n in range(100)]
    assert next(items) < 500


@pytest.mark.parametrize(
    ("work", "item", "message"), [(os.stat, "no such file", "No such"), (os._exit, 1, "was killed")]
)
def test_a_workers_failure_is_an_os_error(work, item, message):
    with pytest.raises(OSError, match=message):
        list(mapped(work, [item], 2))


def test_a_script_needs_no_main_guard(tmp_path):
    (tmp_path / "script.py").write_text(
        "from blogquality.storage.index.parallel import mapped\n"
        "print('once')\n"
        "print(list(mapped(abs, [-1], 2)))\n"
    )
    assert run([sys.executable, tmp_path / "script.py"]).stdout == "once\n[(-1, 1)]\n"


def test_the_environment_is_left_as_it_was(monkeypatch):
    monkeypatch.delenv("PYTHONWARNINGS", raising=False)
    assert list(mapped(os.getenv, ["PYTHONWARNINGS"], 2)) == [("PYTHONWARNINGS", None)]
    assert "PYTHONWARNINGS" not in os.environ
