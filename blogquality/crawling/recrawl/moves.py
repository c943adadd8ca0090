"""Where a blog's URLs have moved for good, by what its visits fetched."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from blogquality.analysis.curation.standing import Move
from blogquality.crawling.visit.responses import PERMANENT_REDIRECTS
from blogquality.errors import Cause
from blogquality.extract import urls
from blogquality.platforms.recognition import PATTERNS
from blogquality.sites.autodiscovery import may_be_feed_url
from blogquality.sites.interstitials import interstitial_at
from blogquality.sites.owners import have_one_owner, is_personal, is_sent_to_platform, names_in
from blogquality.storage.outcome import Outcome

_TEMPORARY_REDIRECTS = (302, 303, 307)
_PLATFORM = re.compile(PATTERNS.blog_host)
FetchEntry = dict[str, Any]


class Landing(NamedTuple):
    """Where a URL's permanent redirects end, and the last fetch of that URL."""

    url: str
    fetch: FetchEntry


class Redirects:
    """What each URL answered to the last of some visits that asked for it. They go oldest first."""

    def __init__(self, outcomes: Iterable[Outcome]) -> None:
        self._last: dict[str, FetchEntry] = {}
        self._feeds: set[str] = set()
        for fetch in (each for outcome in outcomes for each in _with_targets(outcome.fetches)):
            if fetch["role"] not in ("seed", "home", "feed"):
                continue
            url: str = fetch.get("requested") or fetch["url"]
            if fetch.get("is_feed"):
                self._feeds.add(url)
            # That an old host has fallen silent does not take its redirect back.
            if "status" in fetch or url not in self._last:
                self._last[url] = fetch

    @property
    def asked(self) -> list[str]:
        """The URLs that were asked for as a blog's home page or its feed."""
        return list(self._last)

    def follow(self, url: str) -> Landing:
        passed = {url}
        while True:
            fetch = self._last.get(url, {})
            target = fetch.get("leads_to")
            if not target or target in passed or fetch["status"] in _TEMPORARY_REDIRECTS:
                return Landing(url, fetch)
            passed.add(url := target)

    def works(self, url: str) -> bool:
        fetch = self.follow(url).fetch
        return fetch.get("status") in (200, 304, *_TEMPORARY_REDIRECTS) and "failure" not in fetch

    def was_feed(self, url: str) -> bool:
        return url in self._feeds or self.follow(url).url in self._feeds


def _with_targets(fetches: Sequence[FetchEntry]) -> Iterator[FetchEntry]:
    """Before format 3, only the next request in the same role tells where a redirect led."""
    for n, fetch in enumerate(fetches):
        if "leads_to" not in fetch and fetch.get("status") in PERMANENT_REDIRECTS:
            after = next((k for k in fetches[n + 1 :] if k["role"] != "robots"), None)
            if after and after["role"] == fetch["role"]:
                yield fetch | {"leads_to": after["url"]}
                continue
        yield fetch


class BlogUrls(NamedTuple):
    """A living blog's home page and working feed, and the redirects that its visits met."""

    home: str
    feed: str | None
    redirects: Redirects
    listed_feed: str | None
    """The URL that the blog's line gives as its feed's."""

    def moves(self) -> dict[str, Move]:
        """A URL that works as it is, or fails only for now, has none."""
        return {url: move for url in self.redirects.asked if (move := self._move_of(url))}

    def broken(self) -> set[str]:
        """The feeds that are gone, if the blog has no other."""
        asked = () if self.feed else self.redirects.asked
        return {url for url in asked if self._is_feed(url) and self._why_gone(url)}

    def _move_of(self, url: str) -> Move | None:
        is_feed = self._is_feed(url)
        if why := self._why_gone(url):
            new = self.feed if is_feed else self.home
            if new is None or new == url or is_nobodys(url, self.home):
                return None
            named = "the home page names this feed" if is_feed else "the blog's home page is here"
            return Move(new, is_feed, f"it is gone ({why}), and {named}")
        end, works = self.redirects.follow(url).url, self.redirects.works(url)
        is_blogs = is_feed or urls.site_of(end) == urls.site_of(self.home)
        is_move = end != url and works and is_blogs and not is_nobodys(url, end)
        return Move(end, is_feed, "it redirects there for good") if is_move else None

    def _is_feed(self, url: str) -> bool:
        is_like_feed = may_be_feed_url(url) and urls.identity(url) != urls.identity(self.home)
        return url == self.listed_feed or self.redirects.was_feed(url) or is_like_feed

    def _why_gone(self, url: str) -> str | None:
        end, fetch = self.redirects.follow(url)
        status, failure = fetch.get("status"), fetch.get("failure")
        if status in (404, 410):
            return f"HTTP {status}"
        if failure and not status:
            is_lasting = failure["reason"] == Cause.UNREACHABLE and not failure["temporary"]
            return str(failure["detail"]) if is_lasting else None
        is_page = fetch.get("is_feed") is False or end == self.home
        return "it gives no feed" if is_page and self._is_feed(url) else None


def is_nobodys(asked: str, reached: str) -> bool:
    """Whether a blog's URL has led to a wall or a platform's own page, which any may lead to."""
    if interstitial_at(reached) and not interstitial_at(asked):
        return True
    is_platforms = _PLATFORM.fullmatch(urls.site_of(reached).partition(":")[0])
    is_front = is_platforms and not (names_in(reached) or is_personal(reached))
    is_strangers = bool(is_front) and not have_one_owner(asked, reached)
    return is_strangers or is_sent_to_platform(asked, reached)
