"""The demo, and the notebooks that run on its data."""

import io
import runpy
import shlex
import shutil
import subprocess
import sys
from contextlib import chdir, redirect_stderr, redirect_stdout
from types import ModuleType
from urllib.parse import quote

import nbformat
import pytest

from support import BIN, ROOT, Crawl, read_csv, run, serving

INLINE = "module://matplotlib_inline.backend_inline"


def run_forked(words):
    """In place of `subprocess.call`: the same command, in a process that has done its imports."""
    assert words[:3] == [sys.executable, "-m", "blogquality"]
    result = run([BIN / "blogquality", *words[3:]])
    print(result.stdout, end="")
    return result.status


def run_demo(folder, *options):
    """As `python -m blogquality.demo` does, but in this process."""
    with (
        pytest.MonkeyPatch.context() as patch,
        redirect_stdout(io.StringIO()) as stdout,
        redirect_stderr(io.StringIO()) as stderr,
        pytest.raises(SystemExit) as stop,
    ):
        patch.setattr(sys, "argv", ["demo", str(folder), *options])
        patch.setattr(subprocess, "call", run_forked)
        runpy.run_module("blogquality.demo", run_name="__main__")
    assert stop.value.code == 0, stdout.getvalue() + stderr.getvalue()
    assert "Traceback" not in stderr.getvalue()
    return Crawl(folder / "collection", stop.value.code, stdout.getvalue(), stderr.getvalue())


@pytest.fixture
def displayed_by():
    """Run a notebook in IPython, in this process; give the MIME types that its cells displayed."""
    # Imported here, since every pytest worker imports this file and only one runs its test.
    from IPython.core.interactiveshell import InteractiveShell
    from IPython.utils.capture import capture_output
    from matplotlib import pyplot
    from matplotlib_inline.backend_inline import configure_inline_support
    from traitlets.config import Config

    config = Config(HistoryManager={"enabled": False})
    shell = InteractiveShell.instance(config=config, user_module=ModuleType("notebook"))
    pyplot.switch_backend(INLINE)
    configure_inline_support(shell, INLINE)

    def execute(path):
        shell.reset()
        with chdir(path.parent), capture_output() as captured:
            for cell in nbformat.read(path, 4).cells:
                if cell.cell_type == "code":
                    shell.run_cell(cell.source).raise_error()
        return {kind for output in captured.outputs for kind in output.data}

    yield execute
    InteractiveShell.clear_instance()


@pytest.mark.filterwarnings("error::DeprecationWarning:blogquality")
def test_the_demo_and_the_notebooks(tmp_path, displayed_by):
    folder = tmp_path / "output/demo"
    result = run_demo(folder, "--model", "naive_bayes")
    assert {row["language"] for row in result.rows.values()} == {"en", "de", "ru", "fa", "zh"}
    assert list(result.reasons.values()) == ["duplicate", "not_a_blog", "robots", "unreachable"]
    assert "60  blogs" in result.stdout
    scores = [float(row["score"]) for row in read_csv(folder / "scores.csv")]
    assert sum(scores[::2]) > 2 * sum(scores[1::2])
    assert all(f"  {alert} " in result.stdout for alert in ("died", "parked", "ads"))

    _, verb, collection = shlex.split(result.stdout.splitlines()[-1])
    assert verb == "serve"
    with serving(collection) as app:
        tended = list(result.rows.values())[::2]
        blog = quote(max(tended, key=lambda k: int(k["reputation_in_site_count"]))["url"], safe="")
        views = ("", "blogs", "rejected", "review", "model", "search?q=compost")
        for view in (*views, *(f"{name}?url={blog}" for name in ("blog", "capture", "diff"))):
            assert 'class="empty"' not in app.get(view).text, view

    paths = sorted(shutil.copytree(ROOT / "notebooks", tmp_path / "notebooks").glob("*.ipynb"))
    assert len(paths) == 2
    for path in paths:
        assert "image/png" in displayed_by(path)
