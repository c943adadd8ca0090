"""The visits that come before a recovery's batches: the survey, and the one that makes the row."""

from collections.abc import Callable
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from blogquality.crawling.harvest.recovery.fetcher import (
    PROBE_ROLE,
    OwnCaptures,
    fetch_capture,
    unstored,
)
from blogquality.crawling.harvest.recovery.site import ArchivedSite, index_in
from blogquality.crawling.harvest.recovery.survey import NEVER_CAPTURED
from blogquality.crawling.sources.base import VisitSpec
from blogquality.crawling.visit.config import VisitConfig
from blogquality.crawling.visit.fetcher import FetchRequest, SizeLimit
from blogquality.crawling.visit.home import SeedSearch
from blogquality.crawling.visit.responses import Document, as_captured, document_of, redirect_target
from blogquality.crawling.visit.session import Moved
from blogquality.crawling.visit.visit import Visit
from blogquality.crawling.web_archive.cdx import IndexedCapture
from blogquality.crawling.web_archive.fetcher import ArchiveFetcher, fetch_index_page
from blogquality.crawling.web_archive.span import find_span
from blogquality.errors import Cause, Refusal
from blogquality.features.sampling import SampleKind
from blogquality.features.status import SITE_STATUS
from blogquality.storage.harvests import HarvestBatch


class SurveyVisit(Visit):
    """Reads one page of an archive's index or, after the last, finds the blog's span."""

    def __init__(
        self, spec: VisitSpec, archive: ArchiveFetcher, config: VisitConfig, folder: Path
    ) -> None:
        super().__init__(spec.seed, archive, config)
        self._archive, self._details, self._folder = archive, spec.details, folder
        outcome = self.outcome
        outcome.kind, outcome.harvest = "harvest", HarvestBatch(sweep=0)
        outcome.url, outcome.archive = spec.details["blog_url"], spec.details["archive"]

    async def _make(self, is_known: Callable[[str], bool]) -> None:
        fetches = self._session.fetches
        try:
            await (self._read_index if self._details["page"] else self._find_span)()
        finally:
            fetches[:] = [(role, unstored(fetch)) for role, fetch in fetches]

    async def _read_index(self) -> None:
        url = self._details["page"]
        self.outcome.survey = {"page": url}
        page = await fetch_index_page(self._session, url)
        rows = [each.to_json() for each in page.captures]
        self.outcome.survey |= {"captures": rows, "next": page.next_url, "is_cut": page.is_cut}

    async def _find_span(self) -> None:
        details, outcome = self._details, self.outcome
        index = index_in(self._folder, details)
        until = datetime.fromisoformat(details["until"]) if details["until"] else None
        outcome.survey = {"index": details["index"], "until": details["until"]}
        if not index:
            outcome.survey["page"] = details["index"]  # so that the next run asks again
            raise Refusal(Cause.NOT_ARCHIVED, NEVER_CAPTURED)
        if until and all(index.of(url)[0].at > until for url in index.urls()):
            raise Refusal(Cause.NOT_ARCHIVED, f"{NEVER_CAPTURED} up to {until:%Y-%m-%d}")
        span = await find_span(index, details["blog_url"], self._probe, self._config, until)
        outcome.survey["span"] = span.to_json()
        if span.ended_at and span.status:
            outcome.survey["ending"] = [span.ended_at.isoformat(), span.status]

    async def _probe(self, capture: IndexedCapture) -> Document:
        config = self._config
        limit = SizeLimit(config.page_bytes, config.feed_bytes, config.size_settings)
        request = FetchRequest(capture.url, PROBE_ROLE, limit)
        fetch = await fetch_capture(self._archive, request, capture)
        self._session.fetches.append((PROBE_ROLE, unstored(fetch)))
        if target := redirect_target(fetch):
            raise Moved(target)
        try:
            return document_of(fetch, limit)
        except Refusal as refusal:
            raise (as_captured(refusal) if fetch.provenance else refusal) from None

    def _reject(self, refusal: Refusal) -> None:
        self.outcome.rejection = refusal.copy()


class ArchivedVisit(Visit):
    """Makes a blog's row from its last own home page and feed. It samples no other page."""

    def __init__(
        self, spec: VisitSpec, archive: ArchiveFetcher, config: VisitConfig, folder: Path
    ) -> None:
        details = spec.details
        config = replace(config, samples=SampleKind.NONE, assets=0, obey_robots=False)
        site = None if details["refusal"] else ArchivedSite.of(folder, details)
        own = OwnCaptures(archive, site, config) if site else None
        super().__init__(spec.seed, own or archive, config)
        self._refusal: list[str] | None = details["refusal"]
        self._home_url: str = site.span.home_url if site else details["blog_url"]
        self.outcome.archive = details["archive"]

    async def _make(self, is_known: Callable[[str], bool]) -> None:
        outcome = self.outcome
        outcome.url = self._home_url
        if self._refusal:
            outcome.rejection = Refusal(Cause(self._refusal[0]), self._refusal[1], temporary=True)
            return
        seed = replace(outcome.seed, url=self._home_url, feed_url=None)
        self._home = await SeedSearch(self._session, seed, is_known, None).run()
        outcome.url = self._home.page.url
        await self._explore(self._home)

    def _reject(self, refusal: Refusal) -> None:
        """Without a home page or a feed there is no row, but there may well be posts."""
        is_of_home = refusal.cause not in (Cause.NOT_A_BLOG, Cause.NOT_A_FEED)
        detail = f"its home page: {refusal.detail}" if is_of_home else refusal.detail
        cause = refusal.cause if refusal.temporary else Cause.NOT_A_BLOG
        self.outcome.rejection = Refusal(cause, detail, temporary=refusal.temporary)

    def conclude(self) -> None:
        """An old capture does not show that the site is live."""
        if self.outcome.features:
            self.outcome.features[SITE_STATUS.name] = None
