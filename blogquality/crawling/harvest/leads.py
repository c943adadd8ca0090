"""The URLs that a listing or a page gives a harvest, each with a guess at what it leads to."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from blogquality.extract import urls
from blogquality.extract.html.page import Page
from blogquality.platforms.base import Platform
from blogquality.platforms.recognition import Platforms
from blogquality.posts.identity import post_url
from blogquality.posts.listings.html import HtmlListingPage, HtmlListingReader
from blogquality.posts.listings.page import ListingPage
from blogquality.posts.listings.sitemaps import SitemapPage
from blogquality.posts.periods import archive_date
from blogquality.posts.url_kinds import UrlClassifier, UrlKind, has_post_path, page_number
from blogquality.storage.harvests import HarvestLead, LeadKind, LeadSource

_KNOWN_POSTS = 30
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
"""For each kind of HTML listing: the kind of its next page, and the source of its posts."""


def named_leads(page: ListingPage, source: LeadSource, next_kind: LeadKind) -> list[HarvestLead]:
    """The posts in a feed or an API's reply, and its next page if it has any post."""
    leads = [HarvestLead(k.url, LeadKind.NAMED, source, k.version, k) for k in page.posts]
    return [*leads, HarvestLead(page.next_url, next_kind)] if leads and page.next_url else leads


class LeadFinder:
    """Sorts the URLs in one blog's sitemaps and pages, by their likeness to some known posts'."""

    def __init__(self, home_url: str, platform: Platform, platforms: Platforms) -> None:
        self._home_url, self._platform, self._platforms = home_url, platform, platforms
        self.known_posts: list[str] = []
        self.learn([])

    def learn(self, posts: Iterable[str]) -> None:
        """Take note of URLs that are surely posts."""
        known = self.known_posts = list(dict.fromkeys([*posts, *self.known_posts]))[:_KNOWN_POSTS]
        self.classifier = UrlClassifier(self._home_url, known, self._platform)
        self.reader = HtmlListingReader(self.classifier, self._platforms, reads_totals=True)
        self._depths = set(map(_depth, known))

    def in_sitemap(self, sitemap: SitemapPage) -> Iterator[HarvestLead]:
        of_topics = self._platform.topic_sitemap
        for url, version in (sitemap.parts or {}).items():
            if not (of_topics and re.search(of_topics, url)):
                yield HarvestLead(url, LeadKind.SITEMAP, LeadSource.SITEMAP, version)
        is_listed, is_doubted = sitemap.name_says == "posts", sitemap.name_says == "other"
        for post in sitemap.posts:
            if lead := self._lead(post.url, LeadSource.SITEMAP, is_listed=is_listed):
                is_unusual = is_doubted and lead.kind is LeadKind.POSSIBLE
                kind = LeadKind.UNUSUAL if is_unusual else lead.kind
                yield lead._replace(kind=kind, version=post.version)

    def in_captures(self, pages: Sequence[str]) -> Iterator[HarvestLead]:
        """Of the pages in an archive's index. It also has the URLs of a blog's earlier engines."""
        found = [self._lead(url, LeadSource.CAPTURES) for url in pages]
        home = urls.identity(self._home_url)
        numbered = ((*page_number(url), url) for url in pages)
        for _, url in sorted(
            (n, url) for of, n, url in numbered if urls.identity(of) == home and n > 1
        ):
            yield HarvestLead(url, LeadKind.PAGINATION)  # the page that leads to it may be missing
        yield from (lead for lead in found if lead and lead.kind is LeadKind.DATE_ARCHIVE)
        leads = {urls.identity(k.url): k for k in found if k and k.kind.is_candidate}
        for key, lead in leads.items():
            parent = leads.get(key.rpartition("/")[0])
            if lead.kind is not LeadKind.UNUSUAL:
                yield lead
            elif not (
                parent and parent.kind is LeadKind.LIKELY
            ):  # an attachment, or a further part
                yield lead._replace(kind=LeadKind.POSSIBLE) if has_post_path(lead.url) else lead

    def in_listing(self, page: HtmlListingPage, kind: LeadKind) -> Iterator[HarvestLead]:
        """Its next page, for the home page the archives, and every link that may be a post.

        A count takes only sure posts from a page. A harvest can fetch the doubtful ones and see.
        """
        if self._platform.is_listed_by_feed_only:
            return
        next_kind, source = _CHAINS[kind]
        if walk := self._platform.archive_urls:
            further = walk(self._home_url, page.url, page.links)
            yield from (HarvestLead(url, LeadKind.ARCHIVE) for url in further)
        if page.next_url:
            yield HarvestLead(page.next_url, next_kind)
        archives = [*filter(self.classifier.is_within, page.archives)]
        dated = [url for url in archives if archive_date(url)]
        whole = [url for url in archives if url not in dated] if kind is LeadKind.HOME else []
        yield from (HarvestLead(url, LeadKind.ARCHIVE) for url in whole[:_ARCHIVES])
        for url, is_shown in page.links.items():
            if url not in whole and (lead := self._lead(url, source, is_listed=is_shown)):
                is_aside = lead.kind is LeadKind.UNUSUAL and kind is LeadKind.HOME and not is_shown
                yield lead._replace(source=LeadSource.LINK) if is_aside else lead
        yield from (HarvestLead(url, LeadKind.DATE_ARCHIVE) for url in dated)

    def in_post(self, page: Page) -> Iterator[HarvestLead]:
        for link in () if self._platform.is_listed_by_feed_only else page.links:
            if link.is_internal and (lead := self._lead(link.url, LeadSource.LINK)):
                yield lead

    def _lead(self, url: str, source: LeadSource, *, is_listed: bool = False) -> HarvestLead | None:
        url = post_url(url)
        if _is_runaway(url) or (not is_listed and _MISJOINED.search(urls.path_of(url))):
            return None
        match self.classifier.kind_of(url):
            case UrlKind.POST:
                return HarvestLead(url, LeadKind.LISTED if is_listed else LeadKind.LIKELY, source)
            case UrlKind.POSSIBLE if self.classifier.has_telling_shape:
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
