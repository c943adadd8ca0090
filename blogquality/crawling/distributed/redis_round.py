"""A round of `watch` that several machines share: one budget, and each blog checked by one."""

import json
import socket
from pathlib import Path
from typing import Literal

from blogquality.crawling.config import WatchConfig
from blogquality.crawling.distributed.redis_client import ALIVE, RedisClient, prefix_of

# One hash has the whole round, so that it is kept or lost as one. A new round begins when nobody is
# left in the old one, and that is older than the interval or has had this folder already.
_JOIN = """
local round, alive, me, folder = ARGV[1], ARGV[2], ARGV[3], 'folder ' .. ARGV[4]
local now, members = tonumber(redis.call('TIME')[1]), {}
local living = redis.call('HGET', round, 'members')
for member in string.gmatch(living or '', '%S+') do
  if member ~= me and redis.call('EXISTS', alive .. member) == 1 then
    table.insert(members, member)
  end
end
local is_over = now >= tonumber(redis.call('HGET', round, 'ends') or 0)
if #members == 0 and (is_over or redis.call('HEXISTS', round, folder) == 1) then
  redis.call('DEL', round)
  redis.call('HSET', round, 'budget', ARGV[5], 'ends', now + ARGV[6])
end
table.insert(members, me)
redis.call('HSET', round, 'members', table.concat(members, ' '), folder, 1)
"""
_TAKE = """
local taken = math.min(tonumber(redis.call('HGET', ARGV[1], 'budget') or 0), tonumber(ARGV[2]))
if taken > 0 then redis.call('HINCRBY', ARGV[1], 'budget', -taken) end
return taken
"""
_NOTE_DONE = """
local round, me = ARGV[1], ARGV[2]
for _, done in ipairs(cjson.decode(ARGV[3])) do
  redis.call('HSET', round, 'blog ' .. done, 'done')
end
"""
_CLAIM = """
local alive, blog = ARGV[4], 'blog ' .. ARGV[5]
local holder = redis.call('HGET', round, blog)
if holder == 'done' then return 'done' end
if holder and holder ~= me and redis.call('EXISTS', alive .. holder) == 1 then return 'busy' end
redis.call('HSET', round, blog, me)
return 'ours'
"""
_LEAVE = """
local members = string.gsub(redis.call('HGET', round, 'members') or '', me, '')
redis.call('HSET', round, 'members', members)
redis.call('HINCRBY', round, 'budget', ARGV[4])
"""


class SharedRound:
    """This machine's part in the rounds of all that watch under one name."""

    def __init__(self, client: RedisClient, name: str, folder: Path, config: WatchConfig) -> None:
        self._key, self._me, self._config = prefix_of(name) + "round", client.id, config
        self._folder = f"{socket.gethostname()}:{folder.resolve()}".encode(errors="replace")
        self._join, self._take = client.script(_JOIN), client.script(_TAKE)
        self._claim = client.script(_NOTE_DONE, _CLAIM)
        self._leave = client.script(_NOTE_DONE, _LEAVE)
        self._done: list[str] = []

    async def join(self) -> None:
        config = self._config
        await self._join(
            self._key, ALIVE, self._me, self._folder, config.budget, int(config.interval)
        )

    async def take(self, requests: int) -> int:
        """So many of the budget's requests, or what it has left."""
        return int(await self._take(self._key, requests))

    async def claim(self, blog: str) -> Literal["ours", "busy", "done"]:
        """A blog is `busy` while a machine that is alive checks it."""
        answer = await self._claim(self._key, self._me, self._take_done(), ALIVE, blog)
        return "ours" if answer == b"ours" else "busy" if answer == b"busy" else "done"

    def note_done(self, blog: str) -> None:
        """The others are told with the next claim, or on leaving."""
        self._done.append(blog)

    async def leave(self, unused: int) -> None:
        await self._leave(self._key, self._me, self._take_done(), unused)

    def _take_done(self) -> str:
        done, self._done = self._done, []
        return json.dumps(done)
