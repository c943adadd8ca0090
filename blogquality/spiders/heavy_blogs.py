"""Measure heavy blogs in a thread, ahead of the pipelines, which run on the event loop."""

import asyncio
from collections.abc import Callable, Iterable
from contextlib import AbstractAsyncContextManager, nullcontext
from datetime import UTC, datetime
from functools import partial
from typing import Protocol, runtime_checkable

from blogquality.blog.blog import Blog
from blogquality.crawling.fetching.heavy_work import HeavyWork
from blogquality.crawling.visit.visit import Visit
from blogquality.extract.html.page import Page
from blogquality.items import BlogItem
from blogquality.storage.seed import Seed

_HEAVY_BYTES = 750_000
"""So much text takes about a quarter of a second to measure."""
_MOST_PARSED = 4
_SAMPLE_URL = "http://sample.invalid/"
_SAMPLE_PAGE = b"<p>" + b"These words are enough to need the language model. " * 40


@runtime_checkable
class WorksAhead(Protocol):
    """A pipeline whose slow work can be done before it is given the item."""

    def work_ahead(self) -> Iterable[Callable[[Blog], object]]:
        """The functions that it will give to `item.compute`, and that may run in another thread."""


class HeavyBlogs:
    """Does in a thread what a heavy blog would keep the pipelines busy with.

    The pipelines then see every item in the usual way, and find their results ready.
    """

    def __init__(self, pipelines: Iterable[object], work: HeavyWork) -> None:
        able = (each for each in pipelines if isinstance(each, WorksAhead))
        self._functions = [function for each in able for function in each.work_ahead()]
        self._work = work
        self._parsed = asyncio.Semaphore(_MOST_PARSED)
        self._loading: asyncio.Task[None] | None = None

    def admitting(self, visit: Visit) -> AbstractAsyncContextManager[None]:
        """To be held until the commit, so that only a few heavy blogs are parsed at a time."""
        return self._parsed if visit.weight > _HEAVY_BYTES else nullcontext()

    async def load(self) -> None:
        """The first blog, however small, would cost a second for imports and the language model."""
        if not self._loading:
            self._loading = asyncio.create_task(self._compute(_sample_item(), 0))
            await self._loading
        elif not self._loading.done():
            await asyncio.wait([self._loading])

    async def prepare(self, visit: Visit, item_of: Callable[[Visit], BlogItem]) -> BlogItem | None:
        """The visit's item, with its results ready. None if the blog is not heavy."""
        await self.load()
        if (size := visit.weight) <= _HEAVY_BYTES:
            return None
        item = await self._work.run(partial(item_of, visit), size)
        await self._compute(item, size)
        return item

    async def _compute(self, item: BlogItem, size: int) -> None:
        await self._work.run_steps((partial(item.compute_ahead, f) for f in self._functions), size)


def _sample_item() -> BlogItem:
    blog = Blog(Page(_SAMPLE_URL, _SAMPLE_PAGE), datetime.now(UTC))
    return BlogItem(blog, {}, Seed(_SAMPLE_URL, _SAMPLE_URL, "", 0, 0))
