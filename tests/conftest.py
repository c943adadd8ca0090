import gc
import json
import os
import signal

import pytest
from hypothesis import HealthCheck, settings

from blogquality.utils.process import prepare_process

# Before numpy and Scrapy are imported. No test may reach a proxy or fetch the public suffix list.
prepare_process()
for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
    del os.environ[name]
os.environ["TLDEXTRACT_PUBLIC_SUFFIX_LIST_URLS"] = ""
# Processes that index would only take turns with pytest's workers. Their tests ask for them.
os.environ["LOKY_MAX_CPU_COUNT"] = "1"
# A shell's background job ignores Ctrl-C, and so would the crawls that the tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)

import savings  # noqa: E402

savings.apply()
savings.give_duckdb_one_thread()
savings.keep_files_in_memory()  # before `support` copies the environment

from blogquality.cli import main  # noqa: E402

import zygote  # noqa: E402
from fakeweb import FakeWeb  # noqa: E402
from support import SHARED, Web, require  # noqa: E402

pytest_plugins = ["programs"]

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def pytest_configure(config):
    if config.getoption("numprocesses", None):
        zygote.server_folder()  # before pytest's workers start, so that they share one


def pytest_collection_modifyitems(items):
    """The longest tests start first, so that the others run beside them."""
    longest = ("test_corpus.py", "test_demo.py", "test_limits.py", "test_servers.py")
    items.sort(key=lambda item: item.path.name not in longest)
    gc.freeze()  # or each of the product's own collections would walk through all that is imported


@pytest.fixture
def web():
    with Web() as server:
        yield server


@pytest.fixture
def fake(monkeypatch):
    """Sites without sockets, on a clock that skips every wait."""
    return FakeWeb(monkeypatch)


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def short_report(monkeypatch):
    """The usual model, with two folds and one point on the curve. Each of them costs models."""
    from blogquality.api.training import train_model

    monkeypatch.setattr("blogquality.analysis.learning.evaluation.FOLDS", 2)
    monkeypatch.setitem(train_model.__kwdefaults__, "features_kept", (2,))


@pytest.fixture
def quick_training(monkeypatch, short_report):
    """Few trees as well, for a test that does not look at how good the model is."""
    monkeypatch.setattr("blogquality.analysis.learning.ensemble._TREES", 5)
    monkeypatch.setattr("blogquality.analysis.learning.ensemble._QUICK_TREES", 2)


@pytest.fixture(scope="session")
def shared():
    """The folder of real blogs and public test sets, which is not part of the project."""
    require((SHARED / "reference").is_dir(), f"the corpus and reference sets in {SHARED}")
    return SHARED


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch):
    """Run a command in this process and in a scratch folder; give back what it printed."""
    monkeypatch.chdir(tmp_path)

    def call(*words, status=0):
        returned = main([str(word) for word in words])
        printed = capsys.readouterr()
        assert returned == status, printed.err
        if status:
            (line,) = printed.err.splitlines()
            return line
        return json.loads(printed.out) if "--json" in words else printed.out + printed.err

    return call
