"""Spread the work of indexing over the cores, with joblib's process pool, loky.

A fork would copy DuckDB's threads, and `multiprocessing` would run the user's script again.
`joblib.Parallel` would pile up results ahead of a slow reader, so its pool is used directly.
"""

import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import BrokenExecutor, Future
from itertools import islice
from multiprocessing import current_process
from typing import Any

from blogquality.utils.process import prepare_process

_MAX_PROCESSES = 8
_CHUNK = 16
_CHUNKS_AHEAD = 6
_work: Callable[[Any], Any]
"""In a worker process, its own copy of the work."""


def processes_for(items: int, items_each: int) -> int:
    """As many as there are cores, if each has enough to do to pay for its start."""
    if items < 2 * items_each or current_process().daemon:  # a daemon may start no process
        return 1
    from joblib import cpu_count

    return min(int(cpu_count()), _MAX_PROCESSES, items // items_each)


def mapped(
    work: Callable[[Any], Any], items: Iterable[Any], processes: int
) -> Generator[tuple[Any, Any], None, None]:
    """Each item with its result, in order.

    A process gets its items in their order, so `work` may leave out what it has given before.
    """
    if processes == 1:
        yield from ((item, work(item)) for item in items)
        return
    pool = _new_pool(work, processes)
    rest, waiting = iter(items), deque[tuple[list[Any], Future[list[Any]]]]()
    try:
        while (chunk := list(islice(rest, _CHUNK))) or waiting:
            if chunk:
                waiting.append((chunk, pool.submit(_do, chunk)))
            if not chunk or len(waiting) > _CHUNKS_AHEAD * processes:
                asked, future = waiting.popleft()
                yield from zip(asked, future.result(), strict=True)
    except BrokenExecutor as error:
        raise OSError("a process that indexes was killed") from error
    finally:
        for _, future in waiting:
            future.cancel()
        pool.shutdown()


def _new_pool(work: Callable[[Any], Any], processes: int) -> Any:
    """Its tracker process removes the semaphores after a kill, and need not warn of that.

    The variable must not stay set: with it, Scrapy keeps Python's warnings out of its log.
    """
    from joblib.externals.loky import ProcessPoolExecutor

    quiet = "ignore:resource_tracker"
    os.environ.setdefault("PYTHONWARNINGS", quiet)
    try:
        return ProcessPoolExecutor(processes, initializer=_start, initargs=(work, os.getpid()))
    finally:
        if os.environ.get("PYTHONWARNINGS") == quiet:
            os.environ.pop("PYTHONWARNINGS", None)


def _start(work: Callable[[Any], Any], parent: int) -> None:
    def end_with_parent() -> None:
        while os.getppid() == parent:
            time.sleep(1)
        os._exit(1)

    global _work
    _work = work
    prepare_process()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent
    threading.Thread(target=end_with_parent, daemon=True).start()


def _do(chunk: list[Any]) -> list[Any]:
    return [_work(item) for item in chunk]
