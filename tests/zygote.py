"""Run a command, a script or a crawl's worker in a process forked from zygote_server.py.

Most of a small crawl's time is its start, which that server has made once for the whole run of
pytest. The child is a real process with its own reactor, descriptors and exit status.
"""

import asyncio
import atexit
import json
import os
import select
import signal
import socket
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

FOLDER = "PYTEST_ZYGOTE"
"""The environment variable that tells pytest's workers where the server's socket is."""
_WORKER = (sys.executable, "-m", "blogquality.crawling.distributed.worker")
start_afresh = asyncio.create_subprocess_exec


def server_folder():
    """Start the server, unless it runs. It ends with this process, and ends its children."""
    if FOLDER not in os.environ:
        folder = tempfile.TemporaryDirectory(prefix="zygote-")
        with socket.create_server(f"{folder.name}/socket", family=socket.AF_UNIX) as listener:
            server = subprocess.Popen(
                [sys.executable, Path(__file__).with_name("zygote_server.py")],
                env={**os.environ, "LISTENER": str(listener.fileno())},
                pass_fds=[listener.fileno()],
                stdin=subprocess.PIPE,
                start_new_session=True,
            )
        atexit.register(lambda: (server.stdin.close(), folder.cleanup()))
        os.environ[FOLDER] = folder.name
    return Path(os.environ[FOLDER])


class _Forked:
    """`files` are descriptors of ours, by the numbers that they get in the child."""

    def __init__(self, words, cwd, environment, files, limits=None):
        self.args, self._status = [str(word) for word in words], None
        environment = {**environment, FOLDER: str(server_folder())}
        request = [self.args, str(cwd), environment, list(files), list((limits or {}).items())]
        self._line = socket.socket(socket.AF_UNIX)
        self._line.connect(str(server_folder() / "socket"))
        socket.send_fds(self._line, [b" "], list(files.values()))
        self._line.sendall(json.dumps(request).encode() + b"\n")
        self.pid = self._number()

    def _number(self):
        """The server sends two: the child's id, and later its exit status."""
        return int(self._line.recv(12, socket.MSG_WAITALL))

    def poll(self, seconds=0):
        if self._status is None:
            (poller := select.poll()).register(self._line, select.POLLIN)
            if poller.poll(1_000 * seconds):
                with self._line:
                    self._status = self._number()
        return self._status

    returncode = property(poll)

    def send_signal(self, number):
        if self.returncode is None:
            with suppress(ProcessLookupError):
                os.kill(self.pid, number)

    def kill(self):
        self.send_signal(signal.SIGKILL)

    def terminate(self):
        self.send_signal(signal.SIGTERM)


class Process(_Forked):
    """As much of Popen as the tests use. It prints to the `terminal`, if it is given one."""

    def __init__(self, words, cwd, environment, limits=None, terminal=None):
        self._folder = tempfile.TemporaryDirectory()
        with (
            Path(self._folder.name, "1").open("wb") as stdout,
            Path(self._folder.name, "2").open("wb") as stderr,
        ):
            files = {1: terminal or stdout.fileno(), 2: terminal or stderr.fileno()}
            super().__init__(words, cwd, environment, files, limits)

    def children(self):
        """The ids of the workers that it has started."""
        return [int(path.suffix[1:]) for path in server_folder().glob(f"{self.pid}.*")]

    def printed(self):
        return tuple(Path(self._folder.name, name).read_text("utf-8") for name in "12")

    def wait(self, timeout=240):
        if self.poll(timeout) is None:
            self.kill()
            raise subprocess.TimeoutExpired(self.args, timeout)
        return self.returncode

    def communicate(self, timeout=240):
        self.wait(timeout)
        return self.printed()


class _Worker(_Forked):
    """As much of asyncio's Process as the pool of workers uses."""

    async def wait(self):
        while self.returncode is None:
            await asyncio.sleep(0.02)
        return self.returncode


async def fork_worker(*words, **options):
    """In place of `asyncio.create_subprocess_exec`, to which it leaves every other program."""
    if words[:3] != _WORKER:
        return await start_afresh(*words, **options)
    files = {number: number for number in (1, 2, *options["pass_fds"])}
    worker = _Worker(words[1:], Path.cwd(), options["env"], files)
    (server_folder() / f"{os.getpid()}.{worker.pid}").touch()
    return worker
