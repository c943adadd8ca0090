"""Run a command's entry point in a process forked from one that has done the slow imports.

Most of a small crawl's time is its start. The child is a real process with its own reactor,
descriptors and exit status.
"""

import multiprocessing
import os
import sys
import tempfile
from importlib.metadata import entry_points
from pathlib import Path
from subprocess import CompletedProcess, TimeoutExpired

_CONTEXT = multiprocessing.get_context("forkserver")
_CONTEXT.set_forkserver_preload(["zygote_imports"])
os.environ["PYTHONPATH"] = str(Path(__file__).parent)


def _child(words, cwd, environment, folder):
    for descriptor in (1, 2):
        os.dup2(os.open(Path(folder, str(descriptor)), os.O_WRONLY | os.O_CREAT), descriptor)
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(environment)
    sys.argv = words
    (script,) = entry_points(group="console_scripts", name=Path(words[0]).name)
    sys.exit(script.load()())


def run(words, cwd, environment, timeout):
    words = [str(word) for word in words]
    with tempfile.TemporaryDirectory() as folder:
        process = _CONTEXT.Process(target=_child, args=(words, cwd, environment, folder))
        process.start()
        process.join(timeout)
        if process.exitcode is None:
            process.kill()
            raise TimeoutExpired(words, timeout)
        printed = (Path(folder, name).read_text("utf-8") for name in "12")
        return CompletedProcess(words, process.exitcode, *printed)
