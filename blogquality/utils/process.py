"""Fit the process to its work: much parsing, many sockets, and several mostly idle threads."""

import ctypes
import gc
import os
import sys
from contextlib import suppress

_OPEN_FILES = 8_192
_M_ARENA_MAX = -8


def release_memory() -> None:
    """Hand freed memory back, after a step whose successor allocates through another library."""
    gc.collect()
    trim_heap()


def trim_heap() -> None:
    """Hand back the gaps in the heap, which glibc would keep."""
    if sys.platform == "linux":
        with suppress(AttributeError, OSError):
            ctypes.CDLL(None).malloc_trim(0)


def open_files_limit() -> int:
    if sys.platform == "win32":
        return _OPEN_FILES
    import resource

    soft = resource.getrlimit(resource.RLIMIT_NOFILE)[0]
    return sys.maxsize if soft == resource.RLIM_INFINITY else soft


def prepare_process() -> None:
    """Only for a process that is ours: a command or a worker, never a user's program."""
    # Parsing makes many objects and few cycles; at the default, the collector takes a fifth of it.
    gc.set_threshold(100_000, 10, 10)
    # Each BLAS thread and each malloc arena reserves address space, which `ulimit -v` counts.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    if sys.platform == "linux":
        with suppress(AttributeError, OSError):
            ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = _OPEN_FILES if hard == resource.RLIM_INFINITY else min(_OPEN_FILES, hard)
        if 0 <= soft < wanted:
            with suppress(ValueError, OSError):
                resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
