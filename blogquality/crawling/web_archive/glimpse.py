"""What one capture of a home page, a post or a feed shows of the site at that time."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from enum import Enum, auto

from blogquality.analysis.similarity.look import Look
from blogquality.crawling.recrawl.owner_check import post_on
from blogquality.crawling.visit.config import VisitConfig
from blogquality.crawling.visit.responses import Document
from blogquality.crawling.web_archive.cdx import IndexedCapture
from blogquality.extract import urls
from blogquality.extract.feeds.reader import looks_like_feed
from blogquality.extract.hosts import HostLists
from blogquality.extract.html.page import Page
from blogquality.extract.html.parking import parking_signs
from blogquality.extract.html.zones import Zone
from blogquality.features.writing.vice import has_vice, is_spam, is_spam_page
from blogquality.posts.entries import listed_posts
from blogquality.posts.ownership import SiteView, has_same_author, keeps_writing, names_in
from blogquality.posts.page_kinds import looks_like_post
from blogquality.posts.sketch import words_in
from blogquality.posts.url_kinds import has_post_path, may_be_post
from blogquality.sites.autodiscovery import main_alternate
from blogquality.sites.interstitials import Interstitial, interstitial_of, refresh_target
from blogquality.sites.owners import is_personal

_NOTICE_WORDS, _NOTICE_LINKS = 300, 2
_TITLE_WORDS, _RARE_TITLE_CHARS, _MAX_LINKS, _QUOTED_CHARS = 3, 30, 300, 80
_ACCOUNT = re.compile(r"[^/]+/(?!share|feed|explore|log-?in|sign-?up)[@~]?[\w-]+")
_YEAR = re.compile(r"(?<!\d)(?:199|20[0-4])\d(?!\d)")


class Shows(Enum):
    """What a capture is."""

    BLOG = auto()
    SITE = auto()
    """A page with something of its own, but no posts: a shop, or a blogger's front page."""
    NOTICE = auto()
    """A few words that lead nowhere: "this blog is closed", a server's default page."""
    PARKING = auto()


@dataclass(frozen=True, eq=False)
class Glimpse:
    """What is kept of a capture, to compare it with those of other times."""

    capture: IndexedCapture
    shows: Shows
    view: SiteView = field(default_factory=SiteView)
    look: Look = field(default_factory=Look)
    titles: Mapping[str, str] = field(default_factory=dict)
    """The posts that it links to, or is: the title of each, as plain words, by its URL."""
    is_spam: bool = False
    has_vice_links: bool = False
    """Whether it sends its readers to a casino or the like."""
    feed_url: str | None = None
    title: str = ""
    sends_to: str | None = None
    """The other site that a notice refers its readers to."""

    @property
    def at(self) -> datetime:
        return self.capture.at

    @property
    def is_site(self) -> bool:
        return self.shows in (Shows.BLOG, Shows.SITE)

    def shares_posts(self, other: "Glimpse") -> bool:
        """Whether both have the same writing, or titles that two blogs would hardly share."""
        ours, theirs = (
            {(urls.identity(url), title) for url, title in each.titles.items() if _tells(title)}
            for each in (self, other)
        )
        titles = {title for _, title in ours} & {title for _, title in theirs}
        is_rare = bool(ours & theirs) or sum(map(len, titles)) >= _RARE_TITLE_CHARS
        return is_rare or keeps_writing(self.view, other.view)

    def resembles(self, other: "Glimpse") -> bool:
        """Whether they have a name, a theme or an author in common, which can all be copied."""
        return self.look.resembles(other.look) or has_same_author(self.view, other.view)


def read_glimpse(
    capture: IndexedCapture, document: Document, home_url: str, config: VisitConfig
) -> Glimpse | None:
    """None for a wall or a file, which says nothing of the site. May raise a Refusal."""
    if looks_like_feed(body := document.body()):
        return _of_feed(capture, document)
    if not document.is_html:
        return None
    marks = config.platforms.extra_marks
    page = Page(document.url, body, document.content_type, config.markup, marks)
    blank = Glimpse(capture, Shows.NOTICE, title=(page.title or "")[:_QUOTED_CHARS])
    if parking_signs(page, config.hosts):
        return replace(blank, shows=Shows.PARKING)
    if wall := interstitial_of(page):
        return blank if wall in (Interstitial.MAINTENANCE, Interstitial.SIGN_IN) else None

    is_home = urls.identity(page.url) == urls.identity(home_url)
    posts = [] if is_home else post_on(page, body, page.url)
    posts = [each for each in posts if looks_like_post(page, each.post) or has_post_path(page.url)]
    titles = {page.url: _plain(posts[0].post.title)} if posts else _linked(page, home_url)
    feed, spam = main_alternate(page), is_spam_page(page)
    if not (posts or feed or spam) and _is_notice(page, home_url):
        return replace(blank, sends_to=_sends_to(page))
    look, view = Look.of(page), SiteView.of(page, None, capture.at, posts)
    if is_home:
        look = look.joined(Look(tuple(sorted(names_in(page.title)))))
    is_blog = posts or (titles and (feed or _has_dates(page, titles)))
    outgoing = [link for link in page.links if not link.is_internal]
    return replace(
        blank,
        shows=Shows.BLOG if is_blog else Shows.SITE,
        view=replace(
            view,
            names=frozenset(look.names),
            profiles=view.profiles | _accounts(page, config.hosts),
        ),
        look=look,
        titles=titles,
        is_spam=spam,
        has_vice_links=has_vice("\n".join(f"{k.label} {urls.host_of(k.url)}" for k in outgoing)),
        feed_url=feed.url if feed else None,
    )


def _of_feed(capture: IndexedCapture, document: Document) -> Glimpse | None:
    feed = document.as_feed()
    if feed.holds_comments or not feed.entries:
        return None
    view = SiteView.of(None, feed, capture.at)
    return Glimpse(
        capture,
        Shows.BLOG,
        view,
        Look(tuple(sorted(view.names))),
        {each.post.url: _plain(each.post.title) for each in view.posts},
        is_spam(view),
        feed_url=capture.url,
        title=(feed.title or "")[:_QUOTED_CHARS],
    )


def _linked(page: Page, home_url: str) -> dict[str, str]:
    """The longest label of the links to each post, unless others have it too, like "Read more"."""
    inner = [link for link in page.links if link.is_internal and may_be_post(link.url, home_url)]
    listed = set(listed_posts(page, home_url))
    labels = {(link.url, _plain(link.label)) for link in inner}
    uses = Counter(label for _, label in labels)
    titles = dict.fromkeys(sorted(listed), "") | {
        url: label
        for url, label in sorted(labels, key=lambda each: (len(each[1]), each))
        if uses[label] == 1 and (url in listed if listed else _tells(label))
    }
    return dict(list(titles.items())[:_MAX_LINKS])


def _accounts(page: Page, hosts: HostLists) -> set[str]:
    """The links around the posts to someone's page on a platform, such as `github.com/ada`."""
    around = (link.url for link in page.links if page.zone_of(link) is not Zone.CONTENT)
    others = (url for url in around if urls.site_of(url) != urls.site_of(page.url))
    keys = {urls.identity(url) for url in others if hosts.is_platform(url) or is_personal(url)}
    return {key for key in keys if _ACCOUNT.fullmatch(key)}


def _is_notice(page: Page, home_url: str) -> bool:
    if len(page.text) > 20 * _NOTICE_WORDS or len(page.words) > _NOTICE_WORDS:
        return False
    inner = list(urls.distinct((k.url for k in page.links if k.is_internal), besides=page.url))
    return len(inner) <= _NOTICE_LINKS and not listed_posts(page, home_url)


def _sends_to(page: Page) -> str | None:
    target = refresh_target(page)
    return target if target and urls.site_of(target) != urls.site_of(page.url) else None


def _has_dates(page: Page, post_urls: Iterable[str]) -> bool:
    years = _YEAR.findall(page.text)
    return any(map(has_post_path, post_urls)) or page.has("time") or len(years) > 2


def _tells(title: str) -> bool:
    """A short title, such as "Hello world", may be any blog's."""
    return title.count(" ") + 1 >= _TITLE_WORDS


def _plain(text: str | None) -> str:
    return " ".join(words_in((text or "")[:300]))
