"""Between visits and the item pipelines: a blog or a post goes out, and comes back to be stored."""

import asyncio
import json
import logging
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import nullcontext, suppress
from copy import deepcopy
from dataclasses import dataclass, field
from typing import Any

from scrapy.exceptions import DropItem
from scrapy.utils.serialize import ScrapyJSONEncoder
from twisted.python.failure import Failure

from blogquality.crawling.duplicates import DropCopy
from blogquality.crawling.executor import FetcherFactory, LocalExecutor
from blogquality.crawling.harvest.batch import HarvestVisit
from blogquality.crawling.rows import RowSchema
from blogquality.crawling.run import CrawlRun
from blogquality.crawling.visit.visit import Visit
from blogquality.errors import Cause, Refusal
from blogquality.extract import urls
from blogquality.features.column import Value
from blogquality.items import BlogItem, PostItem
from blogquality.posts.identity import post_id
from blogquality.spiders.heavy_blogs import HeavyBlogs
from blogquality.storage.folder import read_manifest, undeclared_columns

logger = logging.getLogger(__name__)
Pipelines = Callable[[Any], Awaitable[object]]
"""Passes an item through some pipelines, and returns what the last one returned."""


@dataclass(eq=False)
class _InPipelines:
    visit: Visit
    item: BlogItem | PostItem | None
    """A light blog's is made only when its turn comes."""
    position: int = 0
    """A post's place in its batch."""
    is_sent: bool = False
    is_through: asyncio.Event = field(default_factory=asyncio.Event)


def item_of(visit: Visit) -> BlogItem:
    seed = visit.outcome.seed
    return BlogItem(visit.blog(), {"seed": seed.text, "label": seed.label or None}, seed)


class ItemFlow:
    """The blogs and posts that are in the pipelines, at most `width` at once.

    Whatever becomes of an item, its visit is committed. A blog gets its row, or the reason why it
    has none. A post is stored as the pipelines left it, as dropped, or else as it was found.
    """

    def __init__(
        self, run: CrawlRun, schema: RowSchema, width: int, heavy: HeavyBlogs | None = None
    ) -> None:
        self._run, self._schema, self._heavy = run, schema, heavy
        self._room = asyncio.Semaphore(width)
        self._ready: asyncio.Queue[_InPipelines | None] = asyncio.Queue()
        self._open: list[_InPipelines] = []
        # A row keeps the last value of a column that it lacks. If the pipeline that sets the
        # column is running, then not setting it means unknown.
        manifest = read_manifest(run.sink.folder) if schema.may_get_undeclared else {}
        self._unset: dict[str, Value] = dict.fromkeys(undeclared_columns(manifest))

    async def items(
        self, web: FetcherFactory, aside: Mapping[type, Pipelines]
    ) -> AsyncIterator[BlogItem | PostItem]:
        """Start the run in this process, and give the items that the spider is to yield.

        An item of a class in `aside` is not given, but is passed through those pipelines here.
        """
        executor = LocalExecutor(web, self._measure, self._deliver)
        visiting = self._run.start(executor, self._schema.extra_columns)
        visiting.add_done_callback(lambda _: self._ready.put_nowait(None))
        while entry := await self._ready.get():
            if not isinstance(entry.item, PostItem):
                await web.let_responses_in()
            if visiting.done() or visiting.cancelling():
                continue
            try:
                entry.item = entry.item or item_of(entry.visit)
            except Exception as error:
                entry.visit.fail(error)
                self._end(entry)
                continue
            if pipelines := aside.get(type(entry.item)):
                await self._process(entry.item, pipelines)
            else:
                yield entry.item
            entry.is_sent = True
            del entry  # a parsed blog is large, and the next may be long in coming

    async def _process(self, item: object, pipelines: Pipelines) -> None:
        try:
            self.accept(await pipelines(item))
        except DropItem as drop:
            self.dropped(item, drop)
        except Exception as error:
            logger.exception("Error processing %r", item)
            self._reject(item, error)

    async def _measure(self, visit: Visit) -> None:
        async with self._heavy.admitting(visit) if self._heavy else nullcontext():
            try:  # outside the room, which heavy blogs would otherwise fill
                item = await self._heavy.prepare(visit, item_of) if self._heavy else None
            except Exception as error:
                visit.fail(error)
                self._run.commit(visit)
            else:
                await self._send(_InPipelines(visit, item))

    async def _deliver(self, visit: Visit) -> None:
        assert isinstance(visit, HarvestVisit)
        # A harvest gives its posts to every pipeline, and `watch` only to a PostPipeline.
        has_plain_pipeline = self._schema.may_get_undeclared and not self._run.config.is_watch
        visit.batch.is_processed = self._schema.has_post_pipeline or has_plain_pipeline
        for position, post in enumerate(visit.posts):
            item = PostItem(**deepcopy(vars(post)))
            item.id = post_id(urls.identity(post.url))
            await self._send(_InPipelines(visit, item, position))
        self._run.commit(visit)

    async def _send(self, entry: _InPipelines) -> None:
        async with self._room:
            self._open.append(entry)
            self._ready.put_nowait(entry)
            await entry.is_through.wait()

    def accept(self, item: object) -> None:
        """Store an item. Raises if a value does not fit its column, or is no JSON data."""
        if entry := self._entry_of(item):
            if isinstance(item, BlogItem):
                entry.visit.outcome.features = self._schema.cast(self._unset | item.features)
            else:
                _store_changes(entry, item)
            self._end(entry, item)

    def dropped(self, item: object, exception: DropItem) -> None:
        # Its frames hold it and the item, until the garbage collector's next rare pass.
        exception.__traceback__ = None
        self._reject(item, exception)

    def failed(self, item: object, failure: Failure) -> None:
        self._reject(item, failure.value)

    def reject_lost(self) -> None:
        """Call when no item is in a pipeline: those that were sent have never come through."""
        for entry in [entry for entry in self._open if entry.is_sent]:
            if isinstance(entry.item, BlogItem):
                detail = "a spider middleware or a pipeline discarded its item"
                entry.visit.outcome.rejection = Refusal(Cause.FILTERED, detail)
            self._end(entry)

    def _reject(self, item: object, error: object) -> None:
        if not (entry := self._entry_of(item)):
            return
        outcome = entry.visit.outcome
        if isinstance(item, BlogItem):
            if isinstance(error, DropCopy):
                outcome.duplicate_of, outcome.rejection = error.original, error.rejection
            elif isinstance(error, DropItem):
                outcome.rejection = Refusal(Cause.FILTERED, str(error))
            else:
                outcome.rejection = Refusal.of_fault(error)
            with suppress(TypeError, ValueError, AttributeError):
                outcome.features = self._schema.cast(self._unset | item.features)
        elif outcome.harvest and isinstance(error, DropItem):
            saved = outcome.harvest.posts
            saved[entry.position] = saved[entry.position]._replace(is_dropped=True)
        self._end(entry, item)

    def _entry_of(self, item: object) -> _InPipelines | None:
        """A pipeline may return a copy of the item."""
        same = [entry for entry in self._open if entry.item is item]
        copies = [entry for entry in self._open if _name_of(entry.item) == _name_of(item)]
        return next(iter(same or copies), None) if _name_of(item) else None

    def _end(self, entry: _InPipelines, item: object = None) -> None:
        """Commit a blog's visit. A post's is committed when its whole batch is through."""
        self._open.remove(entry)
        entry.is_through.set()
        outcome = entry.visit.outcome
        if isinstance(item, BlogItem):
            outcome.evidence, outcome.fingerprints = item.evidence, item.fingerprints
            self._run.commit(entry.visit, len(item.failed_pipelines))
        elif not isinstance(entry.item, PostItem):
            self._run.commit(entry.visit)


def _name_of(item: object) -> tuple[str, str] | None:
    if isinstance(item, BlogItem):
        return "blog", item.seed.text
    return ("post", item.url) if isinstance(item, PostItem) else None


def _store_changes(entry: _InPipelines, item: Any) -> None:
    assert isinstance(entry.visit, HarvestVisit)
    post, saved = entry.visit.posts[entry.position], entry.visit.batch.posts

    def changed(*names: str) -> dict[str, Any]:
        return {k: getattr(item, k) for k in names if getattr(item, k) != getattr(post, k)}

    listed = saved[entry.position].listed | changed("title", "published_at", "tags")
    if changed("authors"):
        listed |= {"author": next(iter(item.authors or ()), None)}
        listed |= {"co_authors": list(item.authors or ())[1:]}
    elif changed("author"):
        listed |= {"author": item.author, "co_authors": post.authors[1:] if item.author else []}
    extra = changed("text", "markdown", "language") | item.extra
    listed, extra = json.loads(json.dumps([listed, extra], cls=ScrapyJSONEncoder, allow_nan=False))
    saved[entry.position] = saved[entry.position]._replace(listed=listed, extra=extra)
