"""An archive in place of the web: no network, no waiting, and the recorded times."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from datetime import UTC, datetime
from typing import Any, TypeVar

from blogquality.collection.archive import Archive
from blogquality.collection.fetch import Fetch
from blogquality.errors import Cause, Refusal
from blogquality.middlewares.pool import Place
from blogquality.parsing.seeds import Seed
from blogquality.visiting.line import RobotsFetch, SizeLimit

T = TypeVar("T")


class ReplayedWeb:
    def __init__(self, archive: Archive, agent: str) -> None:
        self._archive = archive
        self._agent = agent

    @asynccontextmanager
    async def line(self, seed: Seed, place: Place) -> AsyncIterator["ReplayLine"]:
        yield ReplayLine(self._archive, self._archive.fetch_list(seed), self._agent)

    async def let_responses_in(self) -> None:
        await asyncio.sleep(0)

    def close(self) -> None:
        pass


class ReplayLine:
    """Answers each URL as the recorded visit was answered, failures and retries included."""

    has_been_public = True  # unknown, and so taken as the safer of the two

    def __init__(self, archive: Archive, entries: list[dict[str, Any]], agent: str) -> None:
        self._archive = archive
        self._agent = agent
        self._answers: dict[str, list[dict[str, Any]]] = {}
        for entry in entries:
            self._answers.setdefault(entry["url"], []).append(entry)

    async def fetch(self, url: str, limit: SizeLimit, *, via: str | None) -> Fetch:
        return self._next(url)

    async def robots(self, url: str, *, via: str | None, again: bool) -> RobotsFetch:
        return RobotsFetch.read(self._next(url), self._agent)

    def slow_down(self, url: str, seconds: float) -> None:
        pass

    async def parse(self, work: Callable[[], T], size: int) -> T:
        return work()

    async def hang_up(self) -> None:
        pass

    def _next(self, url: str) -> Fetch:
        if answers := self._answers.get(url):
            return self._archive.load(answers.pop(0) if len(answers) > 1 else answers[0])
        failure = Refusal(Cause.NOT_ARCHIVED, f"the archive lacks {url}", temporary=True)
        return Fetch(url, datetime.now(UTC), failure=failure)
