"""One queue of visits for all machines: a sorted set in Redis, with leases and JSON."""

import asyncio
import json
from collections.abc import AsyncIterator, Iterable, Mapping, Sequence
from contextlib import suppress

from blogquality.crawling.distributed.redis_client import ALIVE, RedisClient, prefix_of
from blogquality.crawling.distributed.redis_findings import SharedFindings
from blogquality.crawling.distributed.redis_scripts import POLL, PUSH
from blogquality.crawling.sink import CommittedVisit
from blogquality.crawling.sources.base import Progress, VisitSource, VisitSpec
from blogquality.errors import CrawlFailed
from blogquality.storage.commits import Commit
from blogquality.storage.seed import Seed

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
    """

    def __init__(
        self,
        client: RedisClient,
        name: str,
        source: VisitSource,
        listed: Sequence[VisitSpec],
        commits: Mapping[str, Commit],
        capacity: int,
        findings: SharedFindings | None = None,
        again: Iterable[str] = (),
    ) -> None:
        self._client, self._prefix = client, prefix_of(name)
        self._source, self._commits, self._capacity = source, commits, capacity
        self._findings, self._again = findings, set(again)
        self._push, self._poll = client.script(PUSH), client.script(POLL)
        self._specs = {spec.seed.text: spec for spec in listed}
        self._held: dict[str, VisitSpec] = {}
        self._done: list[str] = []
        self._polls = 0
        self._progress: Progress | None = None
        self._changed = asyncio.Event()
        self.has_reached_any = any(commits[k].was_reached for k in self._specs if k in commits)
        """Whether any site has answered, on any machine."""

    async def __aiter__(self) -> AsyncIterator[VisitSpec]:
        """Ends when no visit is waiting or leased, to anyone, and the source has no more."""
        visited_before = {*self._commits, *self._again}
        await self._announce()
        feeding = asyncio.create_task(self._feed(visited_before))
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
                if is_fed and not is_open and not self._held:
                    return
                if not leased:
                    with suppress(TimeoutError):
                        await asyncio.wait_for(self._changed.wait(), _IDLE_SECONDS)
        finally:
            feeding.cancel()

    async def _feed(self, visited_before: set[str]) -> None:
        async for spec in self._source:
            text = spec.seed.text
            if text in visited_before or text not in self._specs:
                self._specs[text] = spec
                await self._push_all([(spec, "again" if text in visited_before else "new")])
                self._changed.set()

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

    async def grant(self, seed: Seed, requests: int) -> int:
        return await self._source.grant(seed, requests)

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
            "life": int(1000 * self._client.lease_seconds),
        }
        queue, me = self._prefix + "queue", self._client.id
        answer = await self._poll(queue, self._prefix, ALIVE, me, json.dumps(order))
        polls, still_open, known, reached, leased = answer
        del self._done[: len(done)]
        is_in_step, self._polls = polls == order["expected"], polls
        self._progress = Progress(known - still_open, known)
        self.has_reached_any |= bool(reached)
        specs = [VisitSpec.from_json(json.loads(data)).ranked(int(rank)) for data, rank in leased]
        # With no seed known, this is a machine without a list that came before the others.
        is_open = bool(still_open) or not known
        return is_in_step, is_open, [spec for spec in specs if spec.seed.text not in self._held]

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
        specs = list((self._specs | others | self._held).values())

        def state(text: str) -> str:
            return "held" if text in self._held else "done" if text in self._commits else "new"

        for start in range(0, len(specs), _BATCH):
            await self._push_all((k, state(k.seed.text)) for k in specs[start : start + _BATCH])

    async def _push_all(self, states: Iterable[tuple[VisitSpec, str]]) -> None:
        batch = [(spec.seed.text, json.dumps(spec.to_json()), state) for spec, state in states]
        await self._push(self._prefix + "queue", self._prefix, json.dumps(batch), self._client.id)

    async def _tell(self, texts: list[str]) -> None:
        """Before a visit is acknowledged, or a death in between would leave all others waiting."""
        if self._findings:
            await self._findings.tell(self._commits[text] for text in texts)
