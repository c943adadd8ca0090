"""Between a harvest and the item pipelines: a batch is committed when its posts are through."""

import asyncio
import json
from collections.abc import AsyncIterator
from copy import deepcopy
from dataclasses import dataclass, field

from blogquality.crawling.harvest.batch import HarvestVisit
from blogquality.crawling.run import CrawlRun
from blogquality.crawling.visit.visit import Visit
from blogquality.items import PostItem

_LISTED = ("title", "published_at", "author", "tags")
_OTHERS = ("text", "markdown", "language")


@dataclass
class _PostInPipelines:
    item: PostItem
    harvest: HarvestVisit
    position: int
    is_yielded: bool = False
    is_through: asyncio.Event = field(default_factory=asyncio.Event)


class PostFlow:
    """The posts that are in the pipelines: one of each batch, and at most `width` in all.

    What the pipelines change or add is stored with the post. One that they drop stays archived.
    """

    def __init__(self, run: CrawlRun, width: int) -> None:
        self._run = run
        self._room = asyncio.Semaphore(width)
        self._ready: asyncio.Queue[_PostInPipelines | None] = asyncio.Queue()
        self._open: dict[int, _PostInPipelines] = {}

    async def deliver(self, visit: Visit) -> None:
        """Returns once the batch is committed."""
        assert isinstance(visit, HarvestVisit)
        for position, post in enumerate(visit.posts):
            item = PostItem(**deepcopy(vars(post)))
            async with self._room:
                entry = self._open[id(item)] = _PostInPipelines(item, visit, position)
                self._ready.put_nowait(entry)
                await entry.is_through.wait()
        self._run.commit(visit)

    async def items(self, visiting: asyncio.Task[None]) -> AsyncIterator[PostItem]:
        """The items to yield from the spider, until the run's task ends."""
        visiting.add_done_callback(lambda _: self._ready.put_nowait(None))
        while entry := await self._ready.get():
            if not (visiting.done() or visiting.cancelling()):
                yield entry.item
                entry.is_yielded = True

    def accept(self, item: object) -> None:
        """Store what the pipelines have made of a post. Raises if that is no JSON data."""
        if entry := self._entry(item):
            assert isinstance(item, PostItem)
            post, saved = entry.harvest.posts[entry.position], entry.harvest.batch.posts
            listed, others = (
                {k: getattr(item, k) for k in names if getattr(item, k) != getattr(post, k)}
                for names in (_LISTED, _OTHERS)
            )
            saved[entry.position] = saved[entry.position]._replace(
                listed=saved[entry.position].listed | _as_json(listed),
                extra=_as_json(others | item.extra),
            )
            self._end(entry)

    def dropped(self, item: object) -> None:
        if entry := self._entry(item):
            saved = entry.harvest.batch.posts
            saved[entry.position] = saved[entry.position]._replace(is_dropped=True)
            self._end(entry)

    def failed(self, item: object) -> None:
        """A pipeline has raised, which Scrapy logs. The post is stored as it was found."""
        if entry := self._open.get(id(item)):
            self._end(entry)

    def release_lost(self) -> None:
        """Call when no item is in a pipeline: those that were yielded have never come through."""
        for entry in [entry for entry in self._open.values() if entry.is_yielded]:
            self._end(entry)

    def _entry(self, item: object) -> _PostInPipelines | None:
        """A pipeline may return a copy."""
        if not isinstance(item, PostItem):
            return None
        copies = (entry for entry in self._open.values() if entry.item.url == item.url)
        return self._open.get(id(item)) or next(copies, None)

    def _end(self, entry: _PostInPipelines) -> None:
        del self._open[id(entry.item)]
        entry.is_through.set()


def _as_json(values: dict[str, object]) -> dict[str, object]:
    def plain(value: object) -> object:
        return (
            value.isoformat() if hasattr(value, "isoformat") else json.JSONEncoder().default(value)
        )

    return dict(json.loads(json.dumps(values, default=plain, allow_nan=False)))
