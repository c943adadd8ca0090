"""One queue of visits for all machines: a sorted set in Redis, with leases and JSON."""

import asyncio
import json
import logging
from collections.abc import AsyncIterator, Iterable, Mapping, Sequence
from contextlib import suppress
from itertools import islice
from time import monotonic

from blogquality.crawling.distributed.redis_client import ALIVE, RedisClient, prefix_of
from blogquality.crawling.distributed.redis_findings import SharedFindings
from blogquality.crawling.distributed.redis_scripts import CHECK, POLL, PUSH
from blogquality.crawling.distributed.redis_start_urls import StartUrls
from blogquality.crawling.sink import CommittedVisit
from blogquality.crawling.sources.base import Progress, VisitSource, VisitSpec
from blogquality.crawling.sources.discovery import DiscoverySource
from blogquality.errors import CrawlFailed
from blogquality.storage.commits import Commit
from blogquality.utils.options import option

logger = logging.getLogger(__name__)
_BATCH = 500
_LEASES_AT_ONCE = 16
_IDLE_SECONDS = 0.25
_SETTLE_SECONDS = 3


class RedisQueue(VisitSource):
    """A source that puts another source's visits into Redis, and gives those that it leases there.

    A visit is acknowledged only once it is committed. Each poll is counted in Redis. If the count
    is not the expected one, then an answer was lost, or Redis lost data, or we were taken for dead;
    and we tell it again all that we know.

    `listed` are the visits known at the start, done or not, in the order that is to be their rank.
    `commits` are this machine's, by seed. At most `capacity` leases are held at once. A visit
    that the source gives is made again if its seed is in `commits` or in `again`.
    What is pushed to `start_urls` is taken when there is room and nothing else to lease.
    """

    def __init__(
        self,
        client: RedisClient,
        name: str,
        source: VisitSource,
        listed: Sequence[VisitSpec],
        commits: Mapping[str, Commit],
        capacity: int,
        start_urls: StartUrls | None = None,
        again: Iterable[str] = (),
    ) -> None:
        self._client, self._prefix = client, prefix_of(name)
        self._source, self._commits, self._capacity = source, commits, capacity
        self._start_urls, self._again = start_urls, set(again)
        self._findings = None
        if isinstance(source, DiscoverySource):
            self._findings = SharedFindings(client, name)
            source.finding_of = self._findings.wait_for
        self.is_listed = bool(listed)
        """Whether any machine has brought a list. The crawl ends when all lists are done."""
        self._push, self._poll = client.script(CHECK, PUSH), client.script(CHECK, POLL)
        self._specs = {spec.seed.text: spec for spec in listed}
        self._held: dict[str, VisitSpec] = {}
        self._done: list[str] = []
        self._polls = 0
        self._progress: Progress | None = None
        self._changed = asyncio.Event()
        self.has_reached_any = any(commits[k].was_reached for k in self._specs if k in commits)
        """Whether any site has answered, on any machine."""

    async def __aiter__(self) -> AsyncIterator[VisitSpec]:
        """Ends when no visit is waiting or leased, to anyone, and no more are to be expected."""
        visited_before = {*self._commits, *self._again}
        await self._announce()
        feeding = asyncio.create_task(self._feed(visited_before))
        busy_at = monotonic()
        try:
            while True:
                self._changed.clear()
                if is_fed := feeding.done():
                    feeding.result()
                wanted = min(_LEASES_AT_ONCE, self._capacity - len(self._held))
                leased, is_open = await self._exchange(wanted)
                self._held |= {spec.seed.text: spec for spec in leased}
                for spec in leased:
                    yield spec
                if len(leased) < wanted and await self._take_start_urls(wanted - len(leased)):
                    is_open = True
                if is_open or self._held or not is_fed:
                    busy_at = monotonic()
                elif self.is_listed or monotonic() - busy_at >= self._client.idle_seconds:
                    break
                if not leased:
                    with suppress(TimeoutError):
                        await asyncio.wait_for(self._changed.wait(), _IDLE_SECONDS)
        finally:
            feeding.cancel()
        if self._specs and not self._commits:
            logger.warning(
                "Redis says that other runs have done all these seeds. To visit them anew, add %s",
                option("REDIS_CRAWL", "NEW_NAME"),
            )

    async def _feed(self, visited_before: set[str]) -> None:
        async for spec in self._source:
            text = spec.seed.text
            if text in visited_before or text not in self._specs:
                self._specs[text] = spec
                await self._push_all([_entry(spec, "again" if text in visited_before else "new")])
                self._changed.set()

    async def _take_start_urls(self, count: int) -> bool:
        """Whether there were any. As in scrapy-redis, one that is done is visited again."""
        if not (self._start_urls and (first := await self._start_urls.first(count))):
            return False
        entries = [seed and _entry(VisitSpec(seed), "again") for _, seed in first]
        await self._push_all(entries, self._start_urls.key, *(message for message, _ in first))
        self._changed.set()
        return True

    def done(self, receipt: CommittedVisit) -> None:
        text = receipt.commit.seed.text
        self._held.pop(text, None)
        self._done.append(text)
        self.has_reached_any |= receipt.commit.was_reached
        self._source.done(receipt)
        self._changed.set()

    def progress(self) -> Progress:
        """The progress of all machines, once Redis has been asked."""
        return self._progress or self._source.progress()

    async def close(self) -> None:
        """Acknowledge the last commits of a run that is stopped."""
        if self._progress:
            with suppress(TimeoutError, CrawlFailed):
                await asyncio.wait_for(self._ask(0), 2)
        await self._source.close()

    async def _ask(self, wanted: int, *, reset: bool = False) -> tuple[bool, bool, list[VisitSpec]]:
        """Whether Redis and we are in step, whether any visit is open, and the new leases."""
        done = list(self._done)
        await self._tell(done)
        order = {
            "wanted": wanted,
            "done": done,
            "reset": reset,
            "known": self._progress.total if self._progress else 0,
            "expected": self._polls + 1,
            "reached": self.has_reached_any,
            "listed": self.is_listed,
            "life": int(1000 * self._client.lease_seconds),
        }
        answer = await self._poll(self._prefix, self._client.id, ALIVE, json.dumps(order))
        polls, still_open, known, reached, listed, leased = answer
        del self._done[: len(done)]
        is_in_step, self._polls = polls == order["expected"], polls
        self._progress = Progress(known - still_open, known)
        self.has_reached_any |= bool(reached)
        self.is_listed |= bool(listed)
        specs = [VisitSpec.from_json(json.loads(data)).ranked(int(rank)) for data, rank in leased]
        return is_in_step, still_open > 0, [k for k in specs if k.seed.text not in self._held]

    async def _exchange(self, wanted: int) -> tuple[list[VisitSpec], bool]:
        is_in_step, is_open, leased = await self._ask(wanted)
        if is_in_step:
            if self._findings and await self._findings.are_lost():
                await self._tell(list(self._commits))
            return leased, is_open
        await self._ask(0, reset=True)
        await self._announce()
        await asyncio.sleep(_SETTLE_SECONDS)  # for the others to tell what they have done
        return [], True

    async def _announce(self) -> None:
        await self._tell(list(self._commits))
        others = {k: VisitSpec(c.seed) for k, c in self._commits.items() if k not in self._specs}
        entries = (
            _entry(spec, "held" if k in self._held else "done" if k in self._commits else "new")
            for k, spec in (self._specs | others | self._held).items()
        )
        while batch := list(islice(entries, _BATCH)):
            await self._push_all(batch)

    async def _push_all(self, entries: Sequence[object], *taken: bytes) -> None:
        await self._push(self._prefix, self._client.id, json.dumps(entries), *taken)

    async def _tell(self, texts: list[str]) -> None:
        """Before a visit is acknowledged, or a death in between would leave all others waiting."""
        if self._findings:
            await self._findings.tell(self._commits[text] for text in texts)


def _entry(spec: VisitSpec, state: str) -> tuple[str, str, str]:
    return spec.seed.text, json.dumps(spec.to_json()), state
