"""One queue of visits for all workers: scrapy-redis's sorted set, with leases and JSON."""

import asyncio
import json
from collections.abc import AsyncIterator, Iterable
from contextlib import suppress
from dataclasses import asdict, replace

from scrapy import Spider
from scrapy_redis.queue import PriorityQueue

from blogquality.crawling.distributed.redis_client import ALIVE, RedisClient
from blogquality.crawling.distributed.redis_findings import SharedFindings
from blogquality.crawling.job import Job, SharedProgress
from blogquality.errors import CrawlFailed
from blogquality.storage.commits import Commit
from blogquality.storage.seed import Seed

FORMAT = 1
_BATCH = 500
_LEASES_AT_ONCE = 16
_IDLE_SECONDS = 0.25
_SETTLE_SECONDS = 3

# Entries are {text, JSON, state}. Pushing a known seed changes nothing, unless it is done here
# or is to be visited again.
_PUSH = """
local queue, prefix = ARGV[1], ARGV[2]
for _, entry in ipairs(cjson.decode(ARGV[3])) do
  local text, state = entry[1], entry[3]
  local is_new = redis.call('HSETNX', prefix .. 'seeds', text, entry[2]) == 1
  if is_new then
    redis.call('HSET', prefix .. 'ranks', text, redis.call('HLEN', prefix .. 'seeds') - 1)
  end
  if state == 'done' or state == 'held' then
    redis.call('ZREM', queue, text)
    if state == 'held' then redis.call('SADD', prefix .. 'leases:' .. ARGV[4], text) end
  elseif is_new or state == 'again' then
    redis.call('ZADD', queue, redis.call('HGET', prefix .. 'ranks', text), text)
  end
end
"""
# Puts back the leases of the dead, and on request our own; acknowledges; then leases.
_POLL = """
local queue, prefix, alive, me = ARGV[1], ARGV[2], ARGV[3], ARGV[4]
local order = cjson.decode(ARGV[5])
redis.call('SET', alive .. me, 1, 'PX', order.life)
redis.call('SADD', prefix .. 'workers', me)
if order.reached then redis.call('SET', prefix .. 'reached', 1) end
local polls = redis.call('HINCRBY', prefix .. 'polls', me, 1)
local open = 0
for _, worker in ipairs(redis.call('SMEMBERS', prefix .. 'workers')) do
  local leases = prefix .. 'leases:' .. worker
  for _, text in ipairs(order.done) do redis.call('SREM', leases, text) end
  local is_dead = redis.call('EXISTS', alive .. worker) == 0
  if is_dead or (worker == me and order.reset) then
    for _, text in ipairs(redis.call('SMEMBERS', leases)) do
      redis.call('ZADD', queue, redis.call('HGET', prefix .. 'ranks', text), text)
    end
    redis.call('DEL', leases)
  end
  if is_dead then
    redis.call('SREM', prefix .. 'workers', worker)
    redis.call('HDEL', prefix .. 'polls', worker)
  end
  open = open + redis.call('SCARD', leases)
end
for _, text in ipairs(order.done) do redis.call('ZREM', queue, text) end
open = open + redis.call('ZCARD', queue)
local leased = {}
if polls == order.expected and order.wanted > 0 then
  local popped = redis.call('ZPOPMIN', queue, order.wanted)
  for n = 1, #popped, 2 do
    redis.call('SADD', prefix .. 'leases:' .. me, popped[n])
    table.insert(leased, {redis.call('HGET', prefix .. 'seeds', popped[n]), popped[n + 1]})
  end
end
local known = redis.call('HLEN', prefix .. 'seeds')
return {polls, open, known, redis.call('EXISTS', prefix .. 'reached'), leased}
"""


def prefix_of(crawl: str) -> str:
    return f"blogquality:{FORMAT}:{crawl}:"


class VisitQueue(PriorityQueue):  # type: ignore[misc]
    """A visit is leased, and acknowledged only once it is committed.

    Each poll is counted in Redis. If the count is not the expected one, then an answer was lost,
    or Redis lost data, or we were taken for dead; and we tell it again all that we know.
    """

    def __init__(self, link: RedisClient, spider: Spider, job: Job) -> None:
        self._prefix = prefix_of(job.crawl_name)
        super().__init__(link.server, spider, self._prefix.replace("%", "%%") + "queue", json)
        self._link, self._job = link, job
        self._push, self._poll = link.script(_PUSH), link.script(_POLL)
        self._held: dict[str, Seed] = {}
        self._done: list[str] = []
        self._findings = SharedFindings(link, self._prefix)
        self._discovered: dict[str, Seed] = {}
        self._polls = 0
        self._has_reached = job.has_reached_any()
        self._changed = asyncio.Event()
        job.rank_by_position()
        job.on_commit.append(self._acknowledge)

    def _acknowledge(self, commit: Commit) -> None:
        self._held.pop(commit.seed.text, None)
        self._done.append(commit.seed.text)
        self._has_reached |= commit.was_reached
        self._changed.set()

    async def leases(self) -> AsyncIterator[Seed]:
        """Ends when no visit is waiting or leased, to anyone, and none is left to discover."""
        await self._announce(retry=True)
        exploring = asyncio.create_task(self._explore())
        try:
            async for seed in self._leases(exploring):
                yield seed
        finally:
            exploring.cancel()

    async def _explore(self) -> None:
        if explorer := self._job.explorer:
            async for seed in explorer.visits(self._job.seeds, self._findings.wait_for):
                self._discovered[seed.text] = seed
                await self._push_all([(seed, "new")])
                self._changed.set()

    async def _leases(self, exploring: "asyncio.Task[None]") -> AsyncIterator[Seed]:
        options = self._job.options
        # Visits that queue for a host take no place in the pool, so hold some more than fit there.
        most = 2 * options.visits * options.workers
        while True:
            self._changed.clear()
            if is_explored := exploring.done():
                exploring.result()
            leased, is_open = await self._exchange(min(_LEASES_AT_ONCE, most - len(self._held)))
            self._held |= {seed.text: seed for seed in leased}
            for seed in leased:
                yield seed
            if is_explored and not is_open and not self._held:
                return
            if not leased:
                with suppress(TimeoutError):
                    await asyncio.wait_for(self._changed.wait(), _IDLE_SECONDS)

    async def leave(self) -> None:
        """Acknowledge the last commits of a crawl that is stopped."""
        with suppress(TimeoutError, CrawlFailed):
            await asyncio.wait_for(self._ask(0), 2)

    async def _ask(self, wanted: int, *, reset: bool = False) -> tuple[bool, bool, list[Seed]]:
        done = list(self._done)
        await self._tell(done)
        order = {
            "wanted": wanted,
            "done": done,
            "reset": reset,
            "expected": self._polls + 1,
            "reached": self._has_reached,
            "life": int(1000 * self._link.lease_seconds),
        }
        answer = await self._poll(self.key, self._prefix, ALIVE, self._link.id, json.dumps(order))
        polls, still_open, known, reached, leased = answer
        del self._done[: len(done)]
        is_in_step, self._polls = polls == order["expected"], polls
        self._job.shared_progress = SharedProgress(known - still_open, known, bool(reached))
        seeds = [
            replace(Seed(**self.serializer.loads(data)), position=int(rank))
            for data, rank in leased
        ]
        # With no seed known, this is a worker without a list that came before the others.
        return (
            is_in_step,
            bool(still_open) or not known,
            [s for s in seeds if s.text not in self._held],
        )

    async def _exchange(self, wanted: int) -> tuple[list[Seed], bool]:
        is_in_step, is_open, leased = await self._ask(wanted)
        if is_in_step:
            return leased, is_open
        await self._ask(0, reset=True)
        await self._announce(retry=False)
        await asyncio.sleep(_SETTLE_SECONDS)  # for the others to tell what they have done
        return [], True

    async def _announce(self, *, retry: bool) -> None:
        commits = self._job.collection.commits
        again = {seed.text for seed in self._job.pending} if retry else set()
        await self._tell(list(commits))
        seeds = {seed.text: seed for seed in self._job.seeds} | self._discovered
        seeds = seeds | {t: c.seed for t, c in commits.items() if t not in seeds} | self._held

        def state(text: str) -> str:
            if text in self._held:
                return "held"
            return "new" if text not in commits else "again" if text in again else "done"

        listed = list(seeds.values())
        for start in range(0, len(listed), _BATCH):
            await self._push_all((s, state(s.text)) for s in listed[start : start + _BATCH])

    async def _push_all(self, states: Iterable[tuple[Seed, str]]) -> None:
        batch = [(seed.text, self.serializer.dumps(asdict(seed)), state) for seed, state in states]
        await self._push(self.key, self._prefix, json.dumps(batch), self._link.id)

    async def _tell(self, texts: list[str]) -> None:
        """Before a visit is acknowledged, or a death in between would leave all others waiting."""
        if self._job.explorer:
            await self._findings.tell(self._job.collection.commits[text] for text in texts)
