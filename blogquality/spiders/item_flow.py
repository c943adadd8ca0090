"""Between visits and the item pipelines: a blog goes out as an item, and comes back to commit."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import nullcontext, suppress
from dataclasses import dataclass, field

from scrapy.exceptions import DropItem
from twisted.python.failure import Failure

from blogquality.crawling.duplicates import OriginalBlog
from blogquality.crawling.rows import RowSchema
from blogquality.crawling.run import CrawlRun
from blogquality.crawling.visit.visit import Visit
from blogquality.errors import Cause, Refusal
from blogquality.features.column import Value
from blogquality.items import BlogItem
from blogquality.spiders.heavy_blogs import HeavyBlogs
from blogquality.storage.folder import read_manifest, undeclared_columns


class DropCopy(DropItem):
    """Drops a blog as an alias or a near-duplicate of another."""

    def __init__(self, original: OriginalBlog) -> None:
        super().__init__(original.rejection.detail)
        self.original = original


@dataclass
class _InPipelines:
    visit: Visit
    item: BlogItem | None = None
    """A heavy blog's, which is made in advance."""
    is_yielded: bool = False
    committed: asyncio.Event = field(default_factory=asyncio.Event)


def item_of(visit: Visit) -> BlogItem:
    seed = visit.outcome.seed
    return BlogItem(visit.blog(), {"seed": seed.text, "label": seed.label or None}, seed)


class ItemFlow:
    """The visits whose blogs are in the pipelines, at most `width` at once.

    Whatever becomes of an item, its visit is committed: with its row, or with why it has none.
    """

    def __init__(
        self, run: CrawlRun, schema: RowSchema, width: int, heavy: HeavyBlogs | None = None
    ) -> None:
        self._run, self._schema, self._heavy = run, schema, heavy
        self._room = asyncio.Semaphore(width)
        self._ready: asyncio.Queue[_InPipelines | None] = asyncio.Queue()
        self._open: dict[str, _InPipelines] = {}
        # A row keeps the last value of a column that it lacks. If the pipeline that sets the
        # column is running, then not setting it means unknown.
        manifest = read_manifest(run.sink.folder) if schema.may_get_undeclared else {}
        self._unset: dict[str, Value] = dict.fromkeys(undeclared_columns(manifest))

    async def measure(self, visit: Visit) -> None:
        """Returns once the visit is committed."""
        async with self._heavy.admitting(visit) if self._heavy else nullcontext():
            await self._measure(visit)

    async def _measure(self, visit: Visit) -> None:
        try:  # outside the room, which heavy blogs would otherwise fill
            item = await self._heavy.prepare(visit, item_of) if self._heavy else None
        except Exception as error:
            visit.fail(error)
            self._run.commit(visit)
            return
        async with self._room:
            entry = self._open[visit.outcome.seed.text] = _InPipelines(visit, item)
            self._ready.put_nowait(entry)
            await entry.committed.wait()

    async def items(
        self, visiting: asyncio.Task[None], before_each: Callable[[], Awaitable[None]]
    ) -> AsyncIterator[BlogItem]:
        """The items to yield from the spider, until the run's task ends."""
        visiting.add_done_callback(lambda _: self._ready.put_nowait(None))
        while entry := await self._ready.get():
            await before_each()
            if visiting.done() or visiting.cancelling():
                continue
            try:
                item = entry.item or item_of(entry.visit)
            except Exception as error:
                entry.visit.fail(error)
                self._commit(entry)
            else:
                yield item
                entry.is_yielded = True
                del item  # a parsed blog is large, and the next may be long in coming
            del entry

    def accept(self, item: BlogItem) -> None:
        """Commit the item's row. Raises if a value does not fit its column."""
        if isinstance(item, BlogItem) and (entry := self._open.get(item.seed.text)):
            self._commit(entry, item, self._schema.cast(self._unset | item.features))

    def dropped(self, item: BlogItem, exception: DropItem) -> None:
        # Its frames hold it and the item, until the garbage collector's next rare pass.
        exception.__traceback__ = None
        if isinstance(exception, DropCopy):
            self._reject(item, exception.original.rejection, exception.original.url)
        else:
            self._reject(item, Refusal(Cause.FILTERED, str(exception)))

    def failed(self, item: BlogItem, failure: Failure) -> None:
        self._reject(item, Refusal.of_fault(failure.value))

    def reject_lost(self) -> None:
        """Call when no item is in a pipeline: those that were yielded have never got there."""
        for entry in [entry for entry in self._open.values() if entry.is_yielded]:
            detail = "a spider middleware or a pipeline discarded its item"
            entry.visit.outcome.rejection = Refusal(Cause.FILTERED, detail)
            self._commit(entry)

    def _reject(self, item: BlogItem, rejection: Refusal, original: str | None = None) -> None:
        if isinstance(item, BlogItem) and (entry := self._open.get(item.seed.text)):
            entry.visit.outcome.rejection, entry.visit.outcome.duplicate_of = rejection, original
            row = None
            with suppress(TypeError, ValueError, AttributeError):
                row = self._schema.cast(self._unset | item.features)
            self._commit(entry, item, row)

    def _commit(
        self, entry: _InPipelines, item: BlogItem | None = None, row: dict[str, Value] | None = None
    ) -> None:
        outcome = entry.visit.outcome
        del self._open[outcome.seed.text]
        if item:
            outcome.features, outcome.evidence = row, item.evidence
            outcome.fingerprints = item.fingerprints
        try:
            self._run.commit(entry.visit, len(item.failed_pipelines) if item else 0)
        finally:
            entry.committed.set()
