"""The findings of discovery, for every machine to make the same choices from."""

import asyncio
from collections.abc import Iterable

from blogquality.crawling.discovery.finding import Finding
from blogquality.crawling.distributed.redis_client import RedisClient
from blogquality.storage.commits import Commit
from blogquality.storage.seed import Seed

_POLL_SECONDS = 0.05


class SharedFindings:
    """Of two visits to one seed, the first to be told holds."""

    def __init__(self, link: RedisClient, prefix: str) -> None:
        self._key = prefix + "findings"
        self._set = link.script("return redis.call('HSETNX', ARGV[1], ARGV[2], ARGV[3])")
        self._get = link.script("return redis.call('HGET', ARGV[1], ARGV[2])")

    async def tell(self, commits: Iterable[Commit]) -> None:
        for commit in commits:
            await self._set(self._key, _field(commit.seed), Finding.of(commit).to_json())

    async def wait_for(self, seed: Seed) -> Finding:
        while not (text := await self._get(self._key, _field(seed))):
            await asyncio.sleep(_POLL_SECONDS)
        return Finding.from_json(text)


def _field(seed: Seed) -> bytes:
    return seed.text.encode(errors="replace")
