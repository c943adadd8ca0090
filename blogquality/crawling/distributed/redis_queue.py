"""One queue of visits for all machines: a sorted set in Redis, with leases and JSON."""

import asyncio
import json
from collections.abc import AsyncIterator, Iterable, Mapping, Sequence
from contextlib import suppress

from blogquality.crawling.distributed.redis_client import ALIVE, RedisClient, prefix_of
from blogquality.crawling.distributed.redis_findings import SharedFindings
from blogquality.crawling.sink import Receipt
from blogquality.crawling.sources.base import Progress, VisitSource, VisitSpec
from blogquality.errors import CrawlFailed
from blogquality.storage.commits import Commit
from blogquality.storage.seed import Seed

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
    redis.call('HSET', prefix .. 'seeds', text, entry[2])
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
        self._push, self._poll = client.script(_PUSH), client.script(_POLL)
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

    def done(self, receipt: Receipt) -> None:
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
        if self._polls:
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
