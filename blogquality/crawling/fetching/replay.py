"""An archive in place of the web: no network, no waiting, and the recorded times."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any, TypeVar

from blogquality.crawling.fetching.pool import Slot
from blogquality.crawling.visit.fetcher import FetchRequest, RobotsFetch
from blogquality.errors import Cause, Refusal
from blogquality.extract import urls
from blogquality.storage.archive import Archive
from blogquality.storage.fetch import Fetch
from blogquality.storage.seed import Seed

if TYPE_CHECKING:
    from blogquality.storage.index.imported import ImportedWeb

T = TypeVar("T")


@dataclass
class ReplayedWeb:
    """The web as an archive has it. Visits run one at a time, since none of them waits."""

    archive: Archive
    agent: str
    imported: "ImportedWeb | None" = None
    capacity = 1

    @asynccontextmanager
    async def fetcher(self, seed: Seed, slot: Slot) -> AsyncIterator["ReplayFetcher"]:
        yield ReplayFetcher(self, seed)

    async def let_responses_in(self) -> None:
        await asyncio.sleep(0)

    def close(self) -> None:
        pass


class ReplayFetcher:
    """A fetcher that answers as the recorded visit was answered, failures and retries included.

    What that did not ask for comes from the imported captures nearest in time to the first page.
    """

    has_been_public = True  # unknown, and so taken as the safer of the two

    def __init__(self, web: ReplayedWeb, seed: Seed) -> None:
        self._web = web
        self._began: datetime | None = None
        self._answers: dict[str, list[dict[str, Any]]] = {}
        self._exhausted: set[str] = set()
        for entry in web.archive.fetch_list(seed):
            self._answers.setdefault(entry.get("requested", entry["url"]), []).append(entry)

    async def fetch(self, request: FetchRequest) -> Fetch:
        return self._next(request.url)

    async def robots(self, request: FetchRequest, *, again: bool) -> RobotsFetch:
        return RobotsFetch.read(self._next(request.url), self._web.agent)

    def may_repeat(self, url: str) -> bool:
        return url not in self._exhausted and url in self._answers

    def share_delay(self, url: str, group: str, seconds: float) -> None:
        pass

    def slow_down(self, url: str, seconds: float) -> None:
        pass

    async def parse(self, work: Callable[[], T], size: int) -> T:
        return work()

    async def finish(self) -> list[Fetch]:
        return []

    def _next(self, url: str) -> Fetch:
        imported = self._web.imported
        fetch = self._recorded(url) or (imported and imported.fetch(url, self._began))
        if not fetch:
            failure = Refusal(Cause.NOT_ARCHIVED, f"the archive lacks {url}", temporary=True)
            return Fetch(url, self._began or datetime.now(UTC), failure=failure)
        if fetch.response and fetch.response.status == 200 and not url.endswith("/robots.txt"):
            self._began = self._began or fetch.at
        return fetch

    def _recorded(self, url: str) -> Fetch | None:
        """A visit to imported captures may have been given another spelling of the URL."""
        alike = (v for k, v in self._answers.items() if urls.identity(k) == urls.identity(url))
        pages = (answers for answers in alike if answers[0].get("status") == 200)
        if answers := self._answers.get(url) or next(pages, None):
            if len(answers) == 1:
                self._exhausted.add(url)
            return self._web.archive.load(answers.pop(0) if len(answers) > 1 else answers[0])
        return None
