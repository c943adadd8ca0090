"""How long work tells of its progress, and the bar that shows it on a terminal."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

Advance = Callable[[float, float], None]
"""Takes the steps just made, and the steps in all."""


@contextmanager
def progress(title: str) -> Iterator[Advance]:
    """The bar appears with the first step, so work that finds nothing to do shows none."""
    bars: list[Any] = []

    def advance(steps: float, total: float) -> None:
        if not bars:
            from rich.console import Console
            from rich.progress import Progress

            bars.append(Progress(console=Console(stderr=True), transient=True))
            bars[0].add_task(title)
            bars[0].start()
        bars[0].update(0, advance=steps, total=total)

    try:
        yield advance if sys.stderr.isatty() else lambda *_: None
    finally:
        for bar in bars:
            bar.stop()
