"""The further addresses that a feed, a sitemap, an API's answer or a page gives a harvest."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import datetime

from blogquality.extract import urls
from blogquality.extract.feeds.feed import Feed
from blogquality.extract.html.navigation import ABOUT
from blogquality.extract.html.page import Page
from blogquality.extract.html.zones import Zone
from blogquality.posts.dates import archive_date, is_usable
from blogquality.posts.entries import entry_address, is_post_entry, newest_first
from blogquality.posts.identity import post_url
from blogquality.posts.listings.archives import archive_pages, next_pages
from blogquality.posts.listings.sitemaps import Sitemap, sitemap_kind
from blogquality.posts.marks import marks_of
from blogquality.posts.page_kinds import titled_links
from blogquality.posts.url_kinds import UrlClassifier, UrlKind, page_number
from blogquality.storage.harvests import HarvestLead, LeadKind, LeadSource

_MAX_DEPTH, _MAX_REPEATS = 12, 2
_ARCHIVES = 3
_MISJOINED = re.compile(r"/www\.|\.(?:com|org|net|edu|gov)/.|/page/\d+/(?!index\.).")
"""What becomes of a link without its scheme, or of a post's relative link in a list of posts."""
_CHAINS = {
    LeadKind.HOME: (LeadKind.PAGINATION, LeadSource.PAGINATION),
    LeadKind.PAGINATION: (LeadKind.PAGINATION, LeadSource.PAGINATION),
    LeadKind.ARCHIVE: (LeadKind.ARCHIVE, LeadSource.ARCHIVE),
    LeadKind.DATE_ARCHIVE: (LeadKind.DATE_ARCHIVE, LeadSource.ARCHIVE),
    LeadKind.TOPIC: (LeadKind.TOPIC, LeadSource.LINK),
}


def feed_leads(feed: Feed, home_url: str, at: datetime) -> Iterator[HarvestLead]:
    marks = {id(entry): mark for entry, mark in zip(feed.entries, marks_of(feed), strict=True)}
    seen = {urls.identity(home_url)}  # of entries that share a page, the newest speaks for it
    for entry in newest_first(feed, at):
        url = entry_address(entry, feed, home_url)
        if url and urls.identity(url) not in seen and is_post_entry(entry, url, home_url):
            seen.add(urls.identity(url))
            date = entry.date.isoformat() if entry.date and is_usable(entry.date, at) else None
            said = {"title": entry.title, "published_at": date, "author": entry.author}
            listed = {k: v for k, v in (said | {"tags": list(entry.categories)}).items() if v}
            mark = marks[id(entry)]
            version = f"{mark.title}{mark.text}"
            yield HarvestLead(post_url(url), LeadKind.NAMED, LeadSource.FEED, version, listed)


class LeadFinder:
    """Finds leads on one blog, by the addresses of some of its posts."""

    def __init__(self, home_url: str, known_posts: Sequence[str], engine: str | None) -> None:
        self._home_url = home_url
        self._addresses = UrlClassifier(home_url, known_posts, engine)
        self._depths = {_depth(url) for url in known_posts}

    def in_sitemap(self, sitemap: Sitemap, url: str) -> Iterator[HarvestLead]:
        for part, at in sitemap.post_sitemaps:
            yield HarvestLead(
                part, LeadKind.SITEMAP, LeadSource.SITEMAP, at.isoformat() if at else None
            )
        is_listed = sitemap_kind(url) == "posts"
        for page, at in sitemap.pages:
            if lead := self._lead(
                self._on_site(page, url), LeadSource.SITEMAP, is_listed=is_listed
            ):
                yield lead._replace(version=at.isoformat() if at else None)

    def _on_site(self, url: str, sitemap_url: str) -> str:
        """A generated sitemap may name `localhost`, or a host that the blog has left."""
        is_ours = urls.site_of(sitemap_url) == urls.site_of(self._home_url)
        return urls.moved_to(url, self._home_url) if is_ours else url

    def in_listing(self, page: Page, kind: LeadKind) -> Iterator[HarvestLead]:
        """Its posts, its further pages, and for the home page the archives."""
        further, source = _CHAINS.get(kind, (LeadKind.TOPIC, LeadSource.LINK))
        following = next_pages(page)
        yield from (HarvestLead(url, further) for url in following[:1])
        if kind is LeadKind.HOME:
            whole = [url for url in archive_pages(page) if not archive_date(url)]
            yield from (HarvestLead(url, LeadKind.ARCHIVE) for url in whole[:_ARCHIVES])
            following += whole
        titled, is_archive = titled_links(page), source is LeadSource.ARCHIVE
        for link in page.links:
            if link.is_internal and link.url not in following:
                is_content = page.zone_of(link) is not Zone.CHROME
                is_listed = link.url in titled or (is_archive and is_content)
                if lead := self._lead(link.url, source, is_listed=is_listed):
                    yield lead
        dated = (url for url in archive_pages(page) if archive_date(url))
        yield from (HarvestLead(url, LeadKind.DATE_ARCHIVE) for url in dated)

    def in_post(self, page: Page) -> Iterator[HarvestLead]:
        for link in page.links:
            if link.is_internal and (lead := self._lead(link.url, LeadSource.LINK)):
                yield lead

    def about(self, home: Page) -> Iterator[HarvestLead]:
        if url := ABOUT.link_from(home):
            yield HarvestLead(url, LeadKind.ABOUT)

    def may_be_post(self, url: str) -> bool:
        return self._addresses.may_be_post(url)

    def _lead(self, url: str, source: LeadSource, *, is_listed: bool = False) -> HarvestLead | None:
        url = post_url(url)
        if _is_runaway(url) or (not is_listed and _MISJOINED.search(urls.path_of(url))):
            return None
        match self._addresses.kind_of(url):
            case UrlKind.POST:
                return HarvestLead(url, LeadKind.LISTED if is_listed else LeadKind.LIKELY, source)
            case UrlKind.POSSIBLE if self._addresses.has_telling_shape:
                return HarvestLead(url, LeadKind.UNUSUAL, source)
            case UrlKind.POSSIBLE if is_listed:
                return HarvestLead(url, LeadKind.LISTED, source)
            case UrlKind.POSSIBLE:
                is_usual = _depth(url) in self._depths or not self._depths
                return HarvestLead(url, LeadKind.POSSIBLE if is_usual else LeadKind.UNUSUAL, source)
            case UrlKind.ARCHIVE if archive_date(url):
                return HarvestLead(url, LeadKind.DATE_ARCHIVE)
            case UrlKind.ARCHIVE if source is LeadSource.SITEMAP:
                return HarvestLead(url, LeadKind.ARCHIVE)
            case UrlKind.TOPIC if page_number(url)[1] == 1:
                return HarvestLead(url, LeadKind.TOPIC)
        return None


def _depth(url: str) -> int:
    return urls.path_of(url).rstrip("/").count("/")


def _is_runaway(url: str) -> bool:
    """A relative link on a server that answers any path leads ever deeper."""
    parts = Counter(part for part in urls.path_of(url).split("/") if part and not part.isdigit())
    return parts.total() > _MAX_DEPTH or max(parts.values(), default=0) > _MAX_REPEATS
