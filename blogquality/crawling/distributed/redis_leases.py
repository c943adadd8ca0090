"""Politeness among machines. It spans all crawls on one Redis, since they share the hosts."""

from blogquality.crawling.distributed.redis_client import ALIVE, RedisClient
from blogquality.crawling.fetching.politeness import BUSY

_NOW = """
local clock = redis.call('TIME')
local now = clock[1] * 1000 + math.floor(clock[2] / 1000)
local host, address, me = 'blogquality:host:' .. ARGV[1], 'blogquality:address:' .. ARGV[2], ARGV[3]
"""
# Returns the milliseconds to wait, 0 if the lease is taken, or -1 if someone else has it.
_TAKE = """
local alive, crawl_delay, width = ARGV[4], tonumber(ARGV[5]), tonumber(ARGV[6])
local state = redis.call('HMGET', host, 'owner', 'answered', 'ready')
if state[1] and state[1] ~= me and redis.call('EXISTS', alive .. state[1]) == 1 then return -1 end
local wait = math.max((tonumber(state[2]) or 0) + crawl_delay, tonumber(state[3]) or 0) - now
if wait > 0 then return wait end
redis.call('HDEL', address, ARGV[1])
local lanes, busy = redis.call('HGETALL', address), 0
for n = 1, #lanes, 2 do
  if redis.call('EXISTS', alive .. lanes[n + 1]) == 1 then busy = busy + 1
  else redis.call('HDEL', address, lanes[n]) end
end
if busy >= width then return -1 end
redis.call('HSET', address, ARGV[1], me)
redis.call('HSET', host, 'owner', me)
redis.call('EXPIRE', address, 3600)
redis.call('EXPIRE', host, 3600)
return 0
"""
_GIVE_BACK = """
if redis.call('HGET', host, 'owner') == me then
  redis.call('HDEL', host, 'owner')
  redis.call('HDEL', address, ARGV[1])
end
local wait = tonumber(ARGV[4])
redis.call('HSET', host, 'answered', now, 'ready', now + wait)
redis.call('EXPIRE', host, 3600 + math.floor(wait / 1000))
"""


class RedisHostLeases:
    """Leases on hosts, kept in Redis. Times are the server's, so no machines' clocks need agree."""

    def __init__(self, client: RedisClient, requests_per_address: int) -> None:
        self._id, self._width = client.id, requests_per_address
        self._take, self._give_back = client.script(_NOW, _TAKE), client.script(_NOW, _GIVE_BACK)

    async def take(self, host: str, address: str, crawl_delay: float) -> float:
        delay = _milliseconds(crawl_delay)
        wait: int = await self._take(host, address, self._id, ALIVE, delay, self._width)
        return BUSY if wait < 0 else wait / 1000

    async def give_back(self, host: str, address: str, wait: float) -> None:
        await self._give_back(host, address, self._id, _milliseconds(wait))


def _milliseconds(seconds: float) -> int:
    """With two to spare for the rounding of the clock."""
    return int(1000 * seconds) + 2 if seconds > 0 else 0
