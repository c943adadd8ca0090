"""The visits of `tend`, which bring a collection up to date with a list that somebody keeps."""

import asyncio
from collections.abc import AsyncIterator, Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime, timedelta

from blogquality.crawling.recrawl.history import histories_of
from blogquality.crawling.recrawl.listed_blogs import ListedBlogs
from blogquality.crawling.recrawl.quarantine import Quarantine
from blogquality.crawling.sink import CollectionSink, CommittedVisit
from blogquality.crawling.sources.base import Progress, VisitSource, VisitSpec
from blogquality.crawling.sources.schedule import recrawl_specs
from blogquality.crawling.summary import RoundSummary
from blogquality.crawling.visit.visit import Visit
from blogquality.errors import CrawlFailed
from blogquality.features.status import LIVE
from blogquality.storage import warc
from blogquality.storage.commits import Commit
from blogquality.storage.index.store import Index
from blogquality.storage.seed import Seed
from blogquality.storage.state import LIST_RUN, StateFile

_JUST_CHECKED = timedelta(days=2)
"""For so long, what a stopped run has visited is not visited again."""
_AT_ONCE, _MAX_OPEN, _MAX_HELD = 2_000, 5_000, 500


class KeptListSource(VisitSource):
    """One check of each listed blog that has been measured, and a first visit for each other line.

    No blog that has left the list is asked for anything. A visit that went badly is committed only
    once a blog has answered after it, and the run fails if none does.
    """

    def __init__(
        self,
        seeds: Sequence[Seed],
        sink: CollectionSink,
        visit_requests: int,
        on_round: Callable[[RoundSummary], object],
    ) -> None:
        self._sink, self._visit_requests, self._on_round = sink, visit_requests, on_round
        self._round = RoundSummary(str(sink.folder), 0, 0)
        self._run_file = StateFile(sink.folder / LIST_RUN)
        self._quarantine = Quarantine(len(seeds))
        self._statuses = sink.collection.commits.statuses()
        self._open = 0
        self._ended = asyncio.Event()
        self._checks: dict[str, Seed] = {}
        """By the text of each listed blog's holder: the line's seed, under that text."""
        self._edited: set[str] = set()
        """Those of them whose lines have a URL that only a full visit would try."""
        self._visited: set[str] = set()
        self._resumes: datetime | None = None
        if began := self._run_file.read().get("began"):
            self._resumes = max(datetime.fromisoformat(began), datetime.now(UTC) - _JUST_CHECKED)
        self._unknown = self._match(seeds)
        sink.seeds = self._in_order(seeds)

    def _match(self, seeds: Iterable[Seed]) -> list[Seed]:
        """Add the checks for these seeds' blogs. Gives the seeds that need a visit of their own.

        Those have no measured blog, or have led to another line's and may no longer do so.
        """
        blogs, unknown = ListedBlogs(self._sink.collection), []
        for seed in seeds:
            if not (holder := blogs.holder(seed)) or blogs.is_alias(seed, holder):
                unknown.append(seed)
            if holder and ((text := holder.seed.text) not in self._checks or text == seed.text):
                self._checks[text] = replace(holder.seed, url=seed.url, feed_url=seed.feed_url)
                if blogs.has_untried_url(seed, holder):
                    self._edited.add(text)
            text = holder.seed.text if holder else seed.text
            if self._resumes and any(visit.at >= self._resumes for visit in blogs.visits(text)):
                self._visited.add(text)
                if holder and blogs.visits(text)[-1].rejection is None:
                    self._note_witness(holder, blogs)
        return unknown

    def _note_witness(self, holder: Commit, blogs: ListedBlogs) -> None:
        """A resumed run may have only dead blogs left."""
        if holder.identity not in self._statuses and (url := blogs.feeds.get(holder.seed.text)):
            self._quarantine.witnesses.append(replace(holder.seed, url=url, feed_url=None))

    def _in_order(self, seeds: Sequence[Seed]) -> list[Seed]:
        """The collection's next seed list, in which a listed blog is no copy of an unlisted one.

        New lines come after the known, whose histories they must not displace.
        """
        labels = self._sink.collection.labels
        listed = {seed.text: seed for seed in seeds if seed.text in labels}
        known = [listed.get(text) or Seed(text, None, "", 0, 0) for text in labels]
        new = [seed for seed in self._unknown if seed.text not in labels]
        kept = [seed for seed in known if seed.text in listed or seed.text in self._checks]
        left = [seed for seed in known if not (seed.text in listed or seed.text in self._checks)]
        return [*kept, *left, *new]

    async def __aiter__(self) -> AsyncIterator[VisitSpec]:
        if not self._resumes:
            self._run_file.update({"began": warc.format_time(datetime.now(UTC))})
        with Index(self._sink.folder) as index:
            if self._sink.collection.commits:
                index.update_captures()
            async for spec in self._visits(index):
                yield spec
                while len(self._quarantine.held) >= _MAX_HELD or self._open >= _MAX_OPEN:
                    if self._open:
                        await self._next_end()
                    else:
                        async for probe in self._probes():
                            yield probe
        async for probe in self._probes():
            yield probe
        self._reorder()
        self._run_file.update({"began": None})
        self._on_round(self._round)

    async def _visits(self, index: Index) -> AsyncIterator[VisitSpec]:
        """One live blog waits for the end, where its answer vouches for the failures before it."""
        commits = self._sink.collection.commits
        due = [text for text in self._checks if text not in self._visited]
        due.sort(key=lambda text: commits[text].identity in self._statuses)
        new = [seed for seed in self._unknown if seed.text not in self._visited]
        self._round.blogs = len(self._checks) + len(self._unknown)
        self._round.due = len(due) + len(new)
        for spec in self._recrawls(index, due[1:]):
            yield self._begin(spec)
        for seed in new:
            yield self._begin(VisitSpec(seed))
        await self._all_ended()
        self._visited.update(due)
        # A new line may have turned out to be another URL of a blog that had left the list.
        if self._unknown:
            self._match(self._unknown)
        found = [text for text in self._checks if text not in self._visited]
        self._round.due += len(found)
        for spec in self._recrawls(index, [*found, *due[:1]]):
            yield self._begin(spec)

    def _recrawls(self, index: Index, texts: Sequence[str]) -> Iterator[VisitSpec]:
        """A few thousand histories at a time, since they grow with every month."""
        commits = self._sink.collection.commits
        for start in range(0, len(texts), _AT_ONCE):
            some = [commits[text] for text in texts[start : start + _AT_ONCE]]
            histories = list(histories_of(index, some, self._statuses, is_frugal=True))
            for spec in recrawl_specs(index, histories):
                details = {**spec.details, "requests": self._visit_requests}
                details["state"]["is_stale"] |= spec.seed.text in self._edited
                yield VisitSpec(self._checks[spec.seed.text], spec.kind, details)

    async def _probes(self) -> AsyncIterator[VisitSpec]:
        """Raises CrawlFailed unless a blog answers, and so frees all the visits that are held."""
        quarantine = self._quarantine
        await self._all_ended()
        for seed in reversed([*quarantine.witnesses]):
            if quarantine.held:
                yield self._begin(VisitSpec(seed, "probe"))
                await self._all_ended()
        if quarantine.held:
            outcome = quarantine.held[0][1].outcome
            why = outcome.rejection.detail if outcome.rejection else "it is not as it was"
            raise CrawlFailed(
                f"no site answers as a blog does ({outcome.seed.url}: {why}), so none is blamed; "
                "check the network, and run the same command again (a list needs one live blog)"
            )

    def _reorder(self) -> None:
        """New lines had to come last until it was known which blogs they are."""
        collection = self._sink.collection
        listed = self._checks.keys() | {seed.text for seed in self._unknown}
        labels = dict(sorted(collection.labels.items(), key=lambda pair: pair[0] not in listed))
        if [*labels] != [*collection.labels]:
            self._sink.reorder(labels)

    def _begin(self, spec: VisitSpec) -> VisitSpec:
        self._open += 1
        self._visited.add(spec.seed.text)
        return spec

    async def _next_end(self) -> None:
        self._ended.clear()
        await self._ended.wait()

    async def _all_ended(self) -> None:
        while self._open:
            await self._next_end()

    def admit(self, visit: Visit) -> Sequence[Visit]:
        self._open -= 1
        self._ended.set()
        known = self._sink.collection.commits.get(visit.outcome.seed.text)
        blog = known.identity if known else None
        return self._quarantine.admit(visit, self._statuses.get(blog or "", LIVE))

    def done(self, receipt: CommittedVisit) -> None:
        self._round.add(receipt)

    def progress(self) -> Progress:
        return Progress(self._round.checked, self._round.due)
