"""What a recovery knows of a blog before it fetches any post: its captures, and its own span."""

from collections.abc import Mapping
from datetime import UTC, datetime, timedelta
from typing import Any, NamedTuple

from blogquality.crawling.sources.base import VisitSpec
from blogquality.crawling.web_archive.endpoints import WebArchive
from blogquality.crawling.web_archive.span import Span
from blogquality.extract import urls
from blogquality.posts.url_kinds import has_post_path, reads_like_post
from blogquality.sites.autodiscovery import may_be_feed_url, site_of_feed
from blogquality.sites.owners import personal_home
from blogquality.storage.commits import Commit
from blogquality.storage.harvests import PAGE_ROLE
from blogquality.storage.outcome import Outcome
from blogquality.storage.seed import Seed
from blogquality.utils.options import option

NEVER_CAPTURED = "the archive has no capture of this site"
_INDEX_LASTS = timedelta(days=30)
"""After this time the index is asked for again, since an archive may have gained captures."""


class Recovery(NamedTuple):
    """The archive that the user wants blogs from, and the last moment that is to count."""

    archive: WebArchive
    until: datetime | None = None


def site_of_seed(url: str) -> str:
    """The URL under which a blog's captures lie, given that of its home page, a post or a feed."""
    if may_be_feed_url(url):
        return site_of_feed(url) or url
    is_post = urls.path_of(url).endswith((".html", ".htm")) or "?" in url
    return personal_home(url) if is_post or has_post_path(url) or reads_like_post(url) else url


class Survey:
    """One blog's survey so far, from its committed outcomes.

    Each page of the archive's index is a visit, and so is the search for the blog's span.
    """

    def __init__(self, recovery: Recovery, blog_url: str) -> None:
        self.recovery, self.blog_url = recovery, blog_url
        self.span: Mapping[str, Any] | None = None
        """The JSON of a `Span`."""
        self.ended_at: datetime | None = None
        """When the survey ended, with a span or with a refusal."""
        self.refusal: list[str] | None = None
        """The cause and the detail, if the archive gave nothing of the site in this run."""
        self.is_cut = False
        self._saved_at: list[datetime] = []
        """When the first and the last capture were made that earlier batches took posts from."""
        self._pages: list[tuple[str, int]] = []
        """The WARC file and the offset of each outcome that has a page of the index."""
        self._first_url = recovery.archive.index_url(blog_url)
        self._next_url: str | None = self._first_url

    def fold(self, commit: Commit, outcome: Outcome) -> None:
        """Take note of an outcome of an earlier run, or of this one."""
        if not (said := outcome.survey):
            times = sorted([*self._saved_at, *_capture_times(outcome)])
            self._saved_at = times[:1] + times[-1:]
            return
        self.span = self.ended_at = None
        if said.get("page") == self._first_url:
            self._pages, self._next_url, self.is_cut = [], self._first_url, False
        is_fresh = datetime.now(UTC) - outcome.at < _INDEX_LASTS
        if "captures" in said and said["page"] == self._next_url and (is_fresh or self._pages):
            self._pages.append((commit.path.name, commit.offset))
            self._next_url, self.is_cut = said["next"], self.is_cut or said["is_cut"]
        is_wanted = (said.get("index"), said.get("until")) == (self._first_url, self._until)
        if "span" in said and is_wanted and not self._next_url:
            self.span, self.ended_at = said["span"], outcome.at

    def add(self, commit: Commit, outcome: Outcome) -> None:
        """Take note of a visit of this run. A later run asks again after a refusal."""
        self.fold(commit, outcome)
        if refusal := outcome.rejection:
            self.refusal, self.ended_at = [refusal.cause.value, refusal.detail], outcome.at

    @property
    def problem(self) -> str | None:
        """Why this run cannot recover the blog."""
        return ": ".join(self.refusal) if self.refusal else self._conflict()

    def _conflict(self) -> str | None:
        """Why the span's posts must not join those that are saved, which may be another blog's."""
        if not (self.span and self._saved_at):
            return None
        span, (first, last) = Span.from_json(dict(self.span)), self._saved_at
        end = span.ended_at - timedelta(seconds=1) if span.ended_at else self.recovery.until
        if first >= (span.began_at or first) and last <= (end or last):
            return None
        at = last if last > (end or last) else first
        return (
            f"the collection has its posts of {at:%Y-%m-%d}, which is outside the time now "
            f"chosen; give another {option('out')}"
        )

    def next_spec(self, seed: Seed) -> VisitSpec | None:
        if self.ended_at:
            return None
        asked = {"page": self._next_url, "index": self._first_url}
        return VisitSpec(seed, "survey", self.details | asked)

    @property
    def details(self) -> dict[str, Any]:
        """What a visit needs to find the blog's own captures, as JSON data."""
        return {
            "archive": self.recovery.archive.name,
            "until": self._until,
            "blog_url": self.blog_url,
            "index_pages": list(self._pages),
            "span": self.span,
            "refusal": self.refusal,
        }

    @property
    def _until(self) -> str | None:
        return self.recovery.until.isoformat() if self.recovery.until else None


def _capture_times(outcome: Outcome) -> list[datetime]:
    """Of the pages and feeds that a batch with posts has stored from an archive."""
    if not (outcome.archive and outcome.harvest and outcome.harvest.posts):
        return []
    stored = (k for k in outcome.fetches if k.get("status") == 200)
    return [datetime.fromisoformat(k["at"]) for k in stored if k["role"] in (PAGE_ROLE, "feed")]
