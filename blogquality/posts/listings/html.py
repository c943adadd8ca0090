"""Read an HTML page of posts: the home page, an archive, a topic's page, or one after those."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import datetime

from blogquality.extract import urls
from blogquality.extract.dates import parse_date
from blogquality.extract.html.page import Page
from blogquality.extract.html.zones import Zone
from blogquality.platforms.recognition import Platforms
from blogquality.posts.dates import date_in_url, is_usable
from blogquality.posts.identity import post_url
from blogquality.posts.listings.archives import archive_pages
from blogquality.posts.listings.page import ListingPage
from blogquality.posts.listings.pagination import highest_linked, last_number, later_pages
from blogquality.posts.listings.totals import stated_total
from blogquality.posts.page_kinds import titled_groups
from blogquality.posts.post import ListedPost
from blogquality.posts.url_kinds import UrlClassifier, UrlKind, reads_like_post

NEARLY_ALL = 0.8
_MAX_TIMES = 5_000


@dataclass(kw_only=True)
class HtmlListingPage(ListingPage):
    """What an HTML page lists. `posts` are those of its main list that are sure enough to count."""

    url: str
    links: dict[str, bool] = field(default_factory=dict)
    """All its links on the site but to later pages, each with whether it is shown as a post."""
    archives: list[str] = field(default_factory=list)
    """The linked pages that list all posts, the likeliest first; then years, then months."""
    last_number: int | None = None
    """The number of the last page, if the pager names one beyond the next or says "2 of 9"."""
    linked_number: int | None = None
    """The highest number among the listing's other pages that it links to, earlier or later."""
    dates: list[datetime] = field(default_factory=list)
    """Of nearly all its posts, in no order; or else empty."""

    @property
    def keys(self) -> set[str]:
        """The identities of its posts."""
        return {urls.identity(post.url) for post in self.posts}


@dataclass
class HtmlListingReader:
    """Reads one blog's pages, and tells its posts by their URLs and by how a page shows them."""

    classifier: UrlClassifier
    platforms: Platforms
    known: Mapping[str, datetime | None] = field(default_factory=dict)
    """The identities of URLs that are surely posts, with their dates."""
    reads_totals: bool = False

    def read(self, page: Page, at: datetime, *, is_archive: bool = False) -> HtmlListingPage:
        """Posts are shown by linked headings; in an archive, also by any link in its body."""
        links, groups = [link for link in page.links if link.is_internal], titled_groups(page)
        in_body = [link.url for link in links if page.zone_of(link) is not Zone.CHROME]
        shown = set(in_body if is_archive else ()).union(*groups)
        own = self._posts_among(in_body)
        lists = [self._posts_among(group, are_titled=True) for group in groups]
        titled = max(lists, key=lambda k: (len(k.keys() & own.keys()), len(k)), default={})
        is_plain_list = not titled or (is_archive and len(own) >= len(titled))
        posts = self.dated(own if is_plain_list else titled)
        later = later_pages(page, self.platforms)
        return HtmlListingPage(
            posts,
            total=stated_total(page) if self.reads_totals else None,
            next_url=later[0] if later else None,
            url=page.url,
            links={link.url: link.url in shown for link in links if link.url not in later},
            archives=archive_pages(page),
            last_number=last_number(page, later),
            linked_number=highest_linked(page),
            dates=_dates_of(posts, page, at),
        )

    def kind_of(self, url: str) -> UrlKind:
        return UrlKind.POST if urls.identity(url) in self.known else self.classifier.kind_of(url)

    def dated(self, posts: Mapping[str, str]) -> list[ListedPost]:
        """Given URLs by their identities: each with its known date, or else that in its URL."""
        return [
            ListedPost(url, published_at=self.known.get(key) or _date_in(url))
            for key, url in posts.items()
        ]

    def _posts_among(self, links: Iterable[str], *, are_titled: bool = False) -> dict[str, str]:
        """The URLs that are posts, by their identities."""

        def is_post(url: str) -> bool:
            if (kind := self.kind_of(url)) is not UrlKind.POSSIBLE:
                return kind is UrlKind.POST
            return self.classifier.has_usual_shape(url) or (are_titled and reads_like_post(url))

        return {urls.identity(url): url for url in map(post_url, links) if is_post(url)}


def _dates_of(posts: list[ListedPost], page: Page, at: datetime) -> list[datetime]:
    """Their own dates, or else the times on the page; none unless nearly all posts have one."""
    times = page.css("time[datetime]")[:_MAX_TIMES]
    on_page = (parse_date(node.attributes["datetime"] or "") for node in times)
    for found in ((post.published_at for post in posts), on_page):
        dates = [date for date in found if date and is_usable(date, at)]
        if len(dates) >= NEARLY_ALL * len(posts):
            return dates
    return []


def _date_in(url: str) -> datetime | None:
    return named.estimate if (named := date_in_url(url)) else None
