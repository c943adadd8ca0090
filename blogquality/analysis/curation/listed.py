"""Find a blog in a list by the URLs that a visit to it has met, without crawling the list."""

import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from blogquality.extract import urls
from blogquality.extract.typed_urls import typed_url
from blogquality.sites.autodiscovery import FeedLink, is_feed_url, page_of_feed
from blogquality.storage.outcome import Outcome
from blogquality.tables.list_file import ListFile

_PLAIN_SITE = re.compile(r"https?://(?:www\.)?([a-z0-9.-]+\.[a-z]+)(?:/|$)")


class ListedLine(NamedTuple):
    """A line of a list, and the URL on it as it is written."""

    line: int
    url: str


class ListIndex:
    """The lines of a list by their sites, so that only a blog's own site has its URLs compared."""

    def __init__(self, path: Path) -> None:
        self.name = path.name
        self._by_site = defaultdict[str, list[ListedLine]](list)
        for entry in ListFile(path).entries:
            for text in entry.urls:
                self._by_site[_site_of(text)].append(ListedLine(entry.line, text))

    def lines_with(self, blog_urls: Sequence[str]) -> list[ListedLine]:
        """The lines that have one of these URLs, in the list's order."""
        keys, sites = set(map(urls.identity, blog_urls)), set(map(urls.site_of, blog_urls))
        near = (each for site in sites for each in self._by_site.get(site, ()))
        return sorted({k.line: k for k in near if keys & _keys_of(k.url)}.values())


def _site_of(text: str) -> str:
    if plain := _PLAIN_SITE.match(text):  # as most are, and this spares parsing them
        return plain[1]
    return urls.site_of(url) if (url := typed_url(text)) else ""


def _keys_of(text: str) -> set[str]:
    """A feed at a usual path, such as `/rss.xml`, also stands for the page above it."""
    if not (url := typed_url(text)):
        return set()
    is_usual = is_feed_url(url) and FeedLink(url, "seed").has_usual_name
    page = page_of_feed(url) if is_usual else None
    return {urls.identity(each) for each in (url, page) if each}


def urls_of_blog(outcome: Outcome) -> list[str]:
    """The given URL, the home page, the feeds, and the URLs that redirected to any of them."""
    own = [outcome.seed.url] if outcome.seed.url else []
    if outcome.features is None:
        return own
    own += [str(url) for url in (outcome.url, outcome.features["feed_url"]) if url]
    keys = set(map(urls.identity, own))
    for route in _routes(outcome):
        if not keys.isdisjoint(map(urls.identity, route)):
            own += route
    return own + outcome.evidence.get("feed_url", [])


def _routes(outcome: Outcome) -> list[list[str]]:
    """The URLs of each chain of redirects that brought a home page or a feed."""
    routes, route, role = [], list[str](), ""
    for fetch in outcome.fetches:
        if fetch["role"] in ("seed", "home", "feed"):
            if fetch["role"] != role:  # the last redirect led to a page that was at hand
                route, role = [], fetch["role"]
            route += [fetch.get("requested", fetch["url"]), fetch["url"]]
            if not 300 <= (status := fetch.get("status", 0)) < 400:
                routes += [route] if status == 200 else []
                route = []
    return routes
