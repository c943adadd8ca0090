"""How long work tells of its progress, and the bars that show it on a terminal."""

import sys
import threading
from collections.abc import Callable, Iterable, Iterator, Sized
from contextlib import contextmanager, nullcontext
from contextvars import ContextVar
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from rich.progress import Progress

Advance = Callable[[float, float | None], None]
"""Takes the steps just made, and the steps in all if that is known."""
_Item = TypeVar("_Item")
_DELAY_SECONDS = 0.5
_display: ContextVar["Progress | None"] = ContextVar("display", default=None)


@contextmanager
def progress(title: str) -> Iterator[Advance]:
    """A bar for the block. It pulses until a total is known, and quick work shows none.

    A block within another gets a line below that one's.
    """
    if not sys.stderr.isatty():
        yield lambda *_: None
        return
    outer = _display.get()
    with nullcontext(outer) if outer else _new_display() as display:
        task = display.add_task(title, total=None)
        try:
            yield lambda steps, total: display.update(task, advance=steps, total=total)
        finally:
            display.remove_task(task)


def tracked(items: Iterable[_Item], title: str, total: int | None = None) -> Iterator[_Item]:
    """Pass items through, with a bar that counts them. A list needs no `total`."""
    total = len(items) if isinstance(items, Sized) else total
    with progress(title) as advance:
        for item in items:
            yield item
            advance(1, total)


@contextmanager
def _new_display() -> Iterator["Progress"]:
    from rich.console import Console
    from rich.progress import Progress

    display = Progress(console=Console(stderr=True), transient=True, redirect_stdout=False)
    timer = threading.Timer(_DELAY_SECONDS, display.start)
    _display.set(display)
    timer.start()
    try:
        yield display
    finally:
        _display.set(None)
        timer.cancel()
        timer.join()
        if display.live.is_started:
            display.stop()
