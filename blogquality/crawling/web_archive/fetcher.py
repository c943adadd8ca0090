"""A web archive's replay as a visit's fetcher. It contacts no server but the archive's."""

from collections.abc import AsyncIterator, Callable
from contextlib import aclosing, asynccontextmanager
from datetime import UTC, datetime
from typing import TypeVar
from urllib.parse import unquote

from blogquality.crawling.fetching.live import LiveWeb, failed
from blogquality.crawling.fetching.pool import KeyedSemaphore, Slot
from blogquality.crawling.visit.fetcher import FetchRequest, RobotsFetch
from blogquality.crawling.visit.responses import redirect_target
from blogquality.crawling.visit.revisits import note_revisit
from blogquality.crawling.visit.session import Session
from blogquality.crawling.web_archive import cdx
from blogquality.crawling.web_archive.cdx import INDEX_LIMIT, IndexedCapture, IndexPage, read_index
from blogquality.crawling.web_archive.client import ArchiveClient, ArchiveState, refusal_of
from blogquality.crawling.web_archive.digests import KnownDigests
from blogquality.crawling.web_archive.endpoints import ReplayTarget, WebArchive, as_pywb_query
from blogquality.crawling.web_archive.mementos import memento_of
from blogquality.errors import Cause, CrawlFailed, Refusal, Stopped
from blogquality.extract import urls
from blogquality.storage.capture import mime_of
from blogquality.storage.fetch import Fetch, Retrieval

T = TypeVar("T")
Choice = IndexedCapture | datetime | None
"""A capture, or the time that one should be nearest to, or None if the URL has none."""
INDEX_ROLE = "index"
_INDEX_SECONDS = 180
_REDIRECTS = 5
_VISITS_AT_ONCE = 4
"""An archive answers one request at a time, so more visits would only put off their commits."""


class ArchivedWeb:
    """The web as an archive has it, for the visits of one process."""

    def __init__(self, live: LiveWeb, archive: WebArchive) -> None:
        self._live, self._archive = live, archive
        self._state, self._digests = ArchiveState(), KnownDigests()
        self._visits = KeyedSemaphore(_VISITS_AT_ONCE)

    @asynccontextmanager
    async def fetcher(self, slot: Slot) -> AsyncIterator["ArchiveFetcher"]:
        live, archive = self._live, self._archive
        self._visits.refuse_if_crowded(archive.base, slot)
        async with self._visits.hold(archive.base, slot):
            client = ArchiveClient(live, slot, archive, self._state)
            async with aclosing(client):
                yield ArchiveFetcher(client, archive, self._digests)


class ArchiveFetcher:
    """Answers one visit's requests with captures, each under its original URL and time."""

    has_been_public = True  # so that what an archived page names is never taken for the user's own

    def __init__(self, client: ArchiveClient, archive: WebArchive, digests: KnownDigests) -> None:
        self.archive = archive
        self.until: datetime | None = None
        """No later capture is given."""
        self.choose: Callable[[str], Choice] = lambda _: datetime.now(UTC)
        """Which capture of a URL the visit wants."""
        self._client, self._digests = client, digests

    async def fetch(self, request: FetchRequest) -> Fetch:
        before = self._client.requests
        try:
            if request.role == INDEX_ROLE:
                fetch, page = await self._query(request.url)
                if not page.captures and fetch.url.startswith(self.archive.base):
                    await self._check_collection()
            else:
                fetch = await self._capture(request)
        except Refusal as refusal:
            fetch = failed(request.url, refusal)
        fetch.archive_requests = self._client.requests - before
        fetch.requested = request.url if fetch.url != request.url else None
        return fetch

    async def robots(self, request: FetchRequest, *, again: bool) -> RobotsFetch:
        """An archived robots.txt bars nothing: it may be a later owner's, and we ask no site."""
        refusal = Refusal(Cause.NOT_ARCHIVED, "an archived robots.txt does not count")
        return RobotsFetch(failed(request.url, refusal), None)

    def may_repeat(self, url: str) -> bool:
        return False  # the client has done that

    def slow_down(self, url: str, seconds: float) -> None:
        pass

    def share_delay(self, url: str, group: str, seconds: float) -> None:
        pass

    async def parse(self, work: Callable[[], T], size: int) -> T:
        return await self._client.parse(work, size)

    async def finish(self) -> list[Fetch]:
        return await self._client.finish()

    async def _capture(self, request: FetchRequest) -> Fetch:
        choice = self.choose(request.url)
        if choice is None:
            raise _missing(request.url)
        if isinstance(choice, IndexedCapture) and not self._is_late(choice.at):
            return await self._indexed(request, choice)
        at = choice.at if isinstance(choice, IndexedCapture) else choice
        return await self._nearest(request, ReplayTarget(request.url, min(at, self.until or at)))

    async def _indexed(self, request: FetchRequest, capture: IndexedCapture) -> Fetch:
        source = self.archive.replay_url(capture.url, capture.at)
        if known := self._digests.fetch(capture, source, request.archived):
            return known
        fetch = await self._nearest(request, ReplayTarget(capture.url, capture.at))
        if fetch.response and (fetch.url, fetch.at) == (capture.url, capture.at):
            mime = mime_of(fetch.response.header("Content-Type"))
            if (capture.mime, mime) == ("text/html", "application/json"):
                # A crawler's notes on the page, which pywb has indexed under the same second.
                raise _missing(request.url, " that it can replay")
            if capture.digest and mime == (capture.mime or mime):
                self._digests.add(capture.digest, fetch)
        return fetch

    async def _nearest(self, request: FetchRequest, wanted: ReplayTarget) -> Fetch:
        """If the nearest capture is too late, or an image's is an error, look for another."""
        fetch = await self._replay(request, wanted)
        is_error = fetch and fetch.response and fetch.response.status >= 400
        if fetch is None or (is_error and request.role == "asset"):
            until = self.until or datetime.now(UTC)
            _, page = await self._query(self.archive.last_capture_url(wanted.url, until))
            good = [k for k in page.captures if (k.status or 0) < 400]  # pywb may drop the filter
            earlier = [ReplayTarget(k.url, k.at) for k in good if not self._is_late(k.at)]
            if earlier and (last := max(earlier, key=lambda each: each.at)) != wanted:
                fetch = await self._replay(request, last)
        if fetch is None:
            raise _missing(request.url, f" up to {self.until:%Y-%m-%d}")
        if urls.identity(fetch.url) != urls.identity(wanted.url):
            # An archive ignores case and the order of parameters, and pywb guesses beyond that.
            if request.role != "asset" and _loose_key(fetch.url) != _loose_key(wanted.url):
                raise _missing(request.url)
            fetch.url = wanted.url
        note_revisit(fetch, request.archived)
        return fetch

    async def _replay(self, request: FetchRequest, wanted: ReplayTarget) -> Fetch | None:
        """Follow the archive to the capture that it offers. None if that is too late."""
        for _ in range(1 + _REDIRECTS):
            url = self.archive.replay_url(*wanted)
            asked = FetchRequest(url, request.role, request.limit, attempts=request.attempts)
            answer = await self._client.ask(asked, self._read_replay)
            if self._is_late(answer.at):
                return None
            if isinstance(answer, Fetch):
                return answer
            wanted = answer
        raise _missing(request.url, " that it can replay")

    def _read_replay(self, reply: Fetch) -> Fetch | ReplayTarget:
        """The capture, or the one that the archive redirects to."""
        response, asked = reply.response, self.archive.replay_of(reply.url)
        if not (response and asked) or (reply.failure and reply.failure.temporary):
            raise refusal_of(reply)
        if memento := memento_of(reply, self.archive):
            source = Retrieval(self.archive.replay_url(memento.url, memento.at), reply.at)
            url, at, original = memento
            return Fetch(url, at, response=original, failure=reply.failure, provenance=source)
        if target := redirect_target(reply):
            if other := self.archive.replay_of(target):
                return other
            raise _missing(asked.url, ", and redirects elsewhere")
        if response.status >= 400 and cdx.is_exclusion(response):
            raise cdx.excluded()
        if response.status in (400, 404, 410, 414):
            raise _missing(asked.url)
        raise refusal_of(reply)

    async def _query(self, url: str) -> tuple[Fetch, IndexPage]:
        for _ in range(1 + _REDIRECTS):
            request = FetchRequest(url, INDEX_ROLE, INDEX_LIMIT, attempts=9, seconds=_INDEX_SECONDS)
            answer = await self._client.ask(request, self._read_query)
            if not isinstance(answer, str):
                return answer
            url = answer
        raise self._no_index("redirects in a circle")

    def _read_query(self, reply: Fetch) -> tuple[Fetch, IndexPage] | str:
        """The reply and its rows, or the URL to ask instead."""
        if target := redirect_target(reply):
            if not self.archive.holds(target):
                raise self._no_index(f"redirects to {target[:200]}")
            return target
        try:
            return reply, read_index(reply)
        except Refusal as refusal:
            if refusal.detail == cdx.EXCLUDED or reply.failure:
                raise
            if refusal.cause is not Cause.NOT_FOUND:
                raise Refusal(refusal.cause, refusal.detail, temporary=True) from None
            if other := as_pywb_query(reply.url):
                return other
            raise self._no_index(f"answers {refusal.detail}") from None

    async def _check_collection(self) -> None:
        """pywb gives an empty index for a collection that it does not have."""

        def read(reply: Fetch) -> None:
            if reply.response and b"Collection not found" in cdx.start_of(reply.response):
                raise self._no_index("belongs to no collection")

        await self._client.ask(FetchRequest(self.archive.base, INDEX_ROLE, INDEX_LIMIT), read)

    def _no_index(self, problem: str) -> Stopped:
        remedy = "give the URL of a collection, such as http://localhost:8080/old/"
        return Stopped(CrawlFailed(f"the CDX index of {self.archive.base} {problem}; {remedy}"))

    def _is_late(self, at: datetime) -> bool:
        return self.until is not None and at > self.until


async def fetch_index_page(session: Session, url: str) -> IndexPage:
    """One page of an archive's index, for a visit that has an ArchiveFetcher. May refuse."""
    fetch = await session.requester.fetch(url, INDEX_ROLE, INDEX_LIMIT, None, wants_feed=False)
    size = len(fetch.response.body) if fetch.response else 0
    return await session.compute(lambda: read_index(fetch), size)


def _missing(url: str, which: str = "") -> Refusal:
    return Refusal(Cause.NOT_ARCHIVED, f"the archive has no capture of {url}{which}")


def _loose_key(url: str) -> tuple[str, list[str]]:
    path, _, query = unquote(urls.identity(url)).lower().partition("?")
    return path, sorted(query.split("&"))
