"""Run a command or a script in a process forked from one that has done the slow imports.

Most of a small crawl's time is its start. The child is a real process with its own reactor,
descriptors and exit status.
"""

import multiprocessing
import os
import resource
import runpy
import signal
import sys
import tempfile
from importlib.metadata import entry_points
from pathlib import Path
from subprocess import TimeoutExpired

_CONTEXT = multiprocessing.get_context("forkserver")
_CONTEXT.set_forkserver_preload(["zygote_imports"])
os.environ["PYTHONPATH"] = str(Path(__file__).parent)


def _child(words, cwd, environment, folder, limits):
    for limit, most in (limits or {}).items():
        resource.setrlimit(limit, (most, most))
    for descriptor in (1, 2):
        os.dup2(os.open(Path(folder, str(descriptor)), os.O_WRONLY), descriptor)
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(environment)
    sys.argv = words
    if words[0].endswith(".py"):
        runpy.run_path(words[0], run_name="__main__")
        return
    (script,) = entry_points(group="console_scripts", name=Path(words[0]).name)
    sys.exit(script.load()())


class Process:
    """As much of Popen as the tests use."""

    def __init__(self, words, cwd, environment, limits=None):
        self.args, self._folder = [str(word) for word in words], tempfile.TemporaryDirectory()
        for name in "12":
            Path(self._folder.name, name).touch()
        given = (self.args, cwd, environment, self._folder.name, limits)
        self._process = _CONTEXT.Process(target=_child, args=given, daemon=True)
        self._process.start()
        self.pid = self._process.pid

    @property
    def returncode(self):
        return self._process.exitcode

    def children(self):
        """The ids of the processes that it has started."""
        lists = Path(f"/proc/{self.pid}/task").glob("*/children")
        return [int(pid) for path in lists for pid in path.read_text().split()]

    def poll(self):
        return self.returncode

    def printed(self):
        return tuple(Path(self._folder.name, name).read_text("utf-8") for name in "12")

    def wait(self, timeout=240):
        self._process.join(timeout)
        if self.returncode is None:
            self.kill()
            raise TimeoutExpired(self.args, timeout)
        return self.returncode

    def communicate(self, timeout=240):
        self.wait(timeout)
        return self.printed()

    def send_signal(self, number):
        if self.returncode is None:
            os.kill(self.pid, number)

    def kill(self):
        self.send_signal(signal.SIGKILL)

    def terminate(self):
        self.send_signal(signal.SIGTERM)
