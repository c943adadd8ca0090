"""Spread the work of indexing over the cores, in processes that speak JSON lines.

They are started afresh: a fork would copy DuckDB's threads, and `multiprocessing` would run the
user's script again.
"""

import json
import os
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from importlib import import_module
from itertools import islice
from queue import SimpleQueue
from typing import Any

from blogquality.utils.process import prepare_process

Job = Callable[[Any], Callable[[Any], Any]]
"""A class or function of a module. Given its setting, it gives the work to do on one item."""
_MAX_PROCESSES = 8
_CHUNK = 16
_CHUNKS_AHEAD = 6


def processes_for(items: int, items_each: int) -> int:
    """As many as there are cores, if each has enough to do to pay for its start."""
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    return max(1, min(cores, _MAX_PROCESSES, items // items_each))


def mapped(
    job: Job, setting: Any, items: Iterable[Any], processes: int
) -> Generator[tuple[Any, Any], None, None]:
    """Each item with its result, in order. All three are JSON data.

    A process gets its items in their order, so it may leave out what it has given before.
    """
    if processes == 1:
        work = job(setting)
        yield from ((item, work(item)) for item in items)
        return
    started, idle, own = list[_Process](), SimpleQueue[_Process](), threading.local()

    def take_one() -> None:
        own.process = idle.get()

    def do(chunk: list[Any]) -> list[tuple[Any, Any]]:
        return list(zip(chunk, own.process.ask(chunk), strict=True))

    threads = ThreadPoolExecutor(processes, initializer=take_one)
    waiting = deque[Future[list[tuple[Any, Any]]]]()
    try:
        for _ in range(processes):
            started.append(_Process(job, setting))
            idle.put(started[-1])
        rest = iter(items)
        while chunk := list(islice(rest, _CHUNK)):
            waiting.append(threads.submit(do, chunk))
            if len(waiting) > _CHUNKS_AHEAD * processes:
                yield from waiting.popleft().result()
        while waiting:
            yield from waiting.popleft().result()
    finally:
        for process in started:
            process.kill()
        threads.shutdown(cancel_futures=True)
        for process in started:
            process.close()


class _Process:
    def __init__(self, job: Any, setting: Any) -> None:
        self._first = json.dumps([job.__module__, job.__qualname__, setting]) + "\n"
        self._popen = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)},
            start_new_session=True,  # Ctrl-C is for this process
        )
        self.kill = self._popen.kill

    def ask(self, chunk: list[Any]) -> Any:
        assert self._popen.stdin and self._popen.stdout
        with suppress(BrokenPipeError):
            self._popen.stdin.write(f"{self._first}{json.dumps(chunk)}\n".encode())
            self._popen.stdin.flush()
        self._first, line = "", self._popen.stdout.readline()
        if not line.endswith(b"\n"):
            raise OSError(f"a process that indexes ended with status {self._popen.wait()}")
        answer = json.loads(line)
        if isinstance(answer, dict):
            raise OSError(*answer["error"])
        return answer

    def close(self) -> None:
        with suppress(BrokenPipeError), self._popen:
            pass


def _serve() -> None:
    prepare_process()
    answers, sys.stdout = sys.stdout, sys.stderr
    module, name, setting = json.loads(sys.stdin.readline() or sys.exit())
    work = getattr(import_module(module), name)(setting)
    for line in sys.stdin:
        try:
            answer: object = [work(item) for item in json.loads(line)]
        except OSError as error:
            answer = {"error": [error.errno, error.strerror or str(error)]}
        print(json.dumps(answer), file=answers, flush=True)


if __name__ == "__main__":
    try:
        _serve()
    except (BrokenPipeError, json.JSONDecodeError):  # the asking process has been killed
        os._exit(1)
