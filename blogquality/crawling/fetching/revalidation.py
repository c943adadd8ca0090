"""A live line that asks only for what has changed."""

from collections.abc import Callable
from typing import TypeVar

from blogquality.crawling.fetching.live import LiveFetcher
from blogquality.crawling.recrawl.revisits import RevisitCache, note_revisit
from blogquality.crawling.visit.fetcher import RobotsFetch, SizeLimit
from blogquality.storage.fetch import Fetch

T = TypeVar("T")


class RevalidatingLine:
    """A visit never sees a 304: it gets the archived response, and the WARC a revisit record."""

    def __init__(self, line: LiveFetcher, memory: RevisitCache) -> None:
        self._line, self._memory = line, memory

    @property
    def has_been_public(self) -> bool:
        return self._line.has_been_public

    async def fetch(self, url: str, limit: SizeLimit, *, via: str | None) -> Fetch:
        last = self._memory.last(url)
        fetch = await self._line.fetch(url, limit, via=via, headers=self._memory.conditions(last))
        note_revisit(fetch, last)
        return fetch

    async def robots(self, url: str, *, via: str | None, again: bool) -> RobotsFetch:
        answer = await self._line.robots(url, via=via, again=again)
        note_revisit(answer.fetch, self._memory.last(url))
        return answer

    def slow_down(self, url: str, seconds: float) -> None:
        self._line.slow_down(url, seconds)

    async def parse(self, work: Callable[[], T], size: int) -> T:
        return await self._line.parse(work, size)
