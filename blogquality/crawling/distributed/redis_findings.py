"""The findings of discovery, for every machine to make the same choices from."""

import asyncio
from collections.abc import Iterable

from blogquality.crawling.discovery.finding import DiscoveryResult
from blogquality.crawling.distributed.redis_client import RedisClient, prefix_of
from blogquality.storage.commits import Commit
from blogquality.storage.seed import Seed

_POLL_SECONDS = 0.05


class SharedFindings:
    """Each visit's finding, kept in Redis. Of two visits to one seed, the first told holds."""

    def __init__(self, client: RedisClient, crawl: str) -> None:
        self._key = prefix_of(crawl) + "findings"
        self._set = client.script("return redis.call('HSETNX', ARGV[1], ARGV[2], ARGV[3])")
        self._get = client.script("return redis.call('HGET', ARGV[1], ARGV[2])")
        self._first: bytes | None = None

    async def are_lost(self) -> bool:
        """Whether Redis has dropped them. The first that we told is then missing."""
        return self._first is not None and not await self._get(self._key, self._first)

    async def tell(self, commits: Iterable[Commit]) -> None:
        for commit in commits:
            await self._set(self._key, _field(commit.seed), DiscoveryResult.of(commit).to_json())
            self._first = self._first or _field(commit.seed)

    async def wait_for(self, seed: Seed) -> DiscoveryResult:
        while not (text := await self._get(self._key, _field(seed))):
            await asyncio.sleep(_POLL_SECONDS)
        return DiscoveryResult.from_json(text)


def _field(seed: Seed) -> bytes:
    return seed.text.encode(errors="replace")
