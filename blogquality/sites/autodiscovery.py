"""Find the feeds that a page names, and guess which holds the posts and which the comments."""

import re
from collections.abc import Collection
from dataclasses import dataclass, replace
from enum import IntEnum
from urllib.parse import unquote

from blogquality.extract import urls
from blogquality.extract.html.page import Link, Page
from blogquality.platforms.recognition import PATTERNS
from blogquality.sites.placeholder_hosts import is_local_placeholder, is_placeholder, on_own_host
from blogquality.sites.topics import TOPIC_WORDS

_FEED_TYPE = re.compile(r"(?:application|text)/(?:(?:x[.-])?(?:rss|atom)\b.*|feed\+json)")
# These are also the types of APIs, search indexes and metadata, so only their content can tell.
_VAGUE_TYPES = frozenset(("application/json", "application/xml", "text/xml", "application/rdf+xml"))
_NEVER_FEEDS = re.compile(rf"{PATTERNS.api_url}|oembed|sitemap", re.I)
_COMMENT_WORDS = (
    r"comment|kommentar|comentari|comentári|komentar|reacties"
    r"|коммент|نظرات|دیدگاه|评论|評論|コメント"
)
_COMMENTS_URL = re.compile(
    r"(?:^|[/=._-])(?:comments?|kommentare)(?:[/._-]?(?:feed|rss2?|atom|default|xml|index)|/?$)"
    rf"|(?:feed|rss|atom)[/._-]?comments?\b|{PATTERNS.comments_feed_url}",
    re.I,
)
_COMMENTS_TITLE = re.compile(_COMMENT_WORDS, re.I)
_TOPIC_URL = re.compile(
    rf"/(?:{TOPIC_WORDS}|authors?)/[^/]|[?&](?:cat|tag|category)=|{PATTERNS.topic_feed_url}", re.I
)
_TOPIC_TITLE = re.compile(r"\b(?:categor|kategorie|tag\b|schlagwort)|рубрик|метк", re.I)
_MAIN_NAME = re.compile(
    rf"(?:feeds?/)?(?:{PATTERNS.feed_name}|(?:all|index|feed|rss2?|atom|posts|blog|main)\b[\w.]*)?"
    "/?",
    re.I,
)
_USUAL_NAME = re.compile(r"[/=.](?:index|feed|rss2?|atom|default)(?:\.\w+|/)?$", re.I)
_FEED_FOLDER = re.compile(rf"/(?:feeds?|rss2?|atom|xml|comments|{TOPIC_WORDS})(?:/|$)", re.I)
_FEED_URL = re.compile(
    r"/(?:feed|rss2?|atom)(?:/(?:rss2?|atom))?/?(?:\?|$)|\.(?:rss|atom|rdf)(?:\?|$)"
    r"|(?:feed|rss2?|atom|index)[\w.-]{0,20}\.xml(?:\?|$)|/feed\.json|/(?:rss|feed|atom)\.php"
    r"|[?&](?:feed|format|alt)=(?:comments-)?(?:rss|atom)"
    rf"|{PATTERNS.feed_url}",
    re.I,
)
_FEED_QUERY = re.compile(r"[?&](?:feed|format|alt|type|output)=(?:rss|atom|feed)", re.I)
_FEED_FILE = re.compile(
    r"\.xml$|/(?:feeds?|rss2?|atom)(?:\.\w+|/@[^/]+/?|/)?$|^/(?:feed|rss)/[^/]+$", re.I
)
_FEED_LABEL = re.compile(r"\W*(?:rss|atom|feed)(?:[\s-](?:feed|2\.0))?\W*", re.I)
_FEED_SCHEME = re.compile(r"^feed:(?://(?!http)|(?=http))")
_FEED_HOST = re.compile(rf"(?:feeds?\d?|rss|{PATTERNS.feed_subdomain})\.")
_FEED_SERVICE = re.compile(PATTERNS.subscription_host)
_MAX_LINKS = 500
_USUAL_FILES = ("index.xml", "atom.xml", "feed.xml", "rss.xml")
_FIRST_GUESSES = ("feed/", "index.xml", "atom.xml")


class FeedRole(IntEnum):
    """What a feed seems to hold. The lower, the likelier it is the main feed."""

    MAIN = 0
    MAYBE_COMMENTS = 1
    TOPIC = 2
    POST_COMMENTS = 3
    COMMENTS = 4


@dataclass(frozen=True)
class FeedLink:
    """A candidate for a blog's feed: its URL, how it was found and what it seems to hold."""

    url: str
    source: str
    """`alternate`, `anchor`, `guess` or `seed`."""
    role: FeedRole = FeedRole.MAIN
    is_certain: bool = False
    """Whether the link alone makes the page a blog, even if the feed cannot be had."""
    other_urls: tuple[str, ...] = ()
    """Where else the feed may be, if the link names a placeholder host such as `localhost`."""
    local_url: str | None = None
    """The URL as it was written, if that host is a local one."""

    @property
    def has_usual_name(self) -> bool:
        return bool(_USUAL_NAME.search(self.url))


def alternate_feeds(page: Page) -> list[FeedLink]:
    """The feeds of the page's `<link rel="alternate">` elements, in document order."""
    found: dict[str, tuple[str, bool]] = {}
    for node in page.css('link[rel~="alternate" i][href][type]')[:_MAX_LINKS]:
        attributes = node.attributes
        kind = (attributes["type"] or "").partition(";")[0].strip().lower()
        href = _FEED_SCHEME.sub(_unfeed, (attributes["href"] or "").strip())
        url = page.resolve(href) if href else None
        is_certain = bool(_FEED_TYPE.fullmatch(kind))
        if url and (is_certain or (kind in _VAGUE_TYPES and not _NEVER_FEEDS.search(url))):
            found.setdefault(url, (attributes.get("title") or "", is_certain))
    links = [_link(page, url, "alternate", is_certain=sure) for url, (_, sure) in found.items()]
    siblings = [link.url for link in links]
    return [
        replace(link, role=_role(page, link.url, title, siblings))
        for link, (title, _) in zip(links, found.values(), strict=True)
    ]


def _link(page: Page, url: str, source: str, *, is_certain: bool = False) -> FeedLink:
    if not is_placeholder(url, page.url):
        return FeedLink(url, source, is_certain=is_certain)
    own, *others = on_own_host(url, page)
    local_url = url if is_local_placeholder(url, page.url) else None
    return FeedLink(own, source, FeedRole.MAIN, is_certain, tuple(others), local_url)


def _unfeed(match: re.Match[str]) -> str:
    return "http://" if match[0].endswith("/") else ""


def role_by_url(url: str, folder: str = "/") -> FeedRole:
    """What a feed seems to hold by its URL alone, below the folder of the page naming it."""
    target = unquote(url[len(urls.origin_of(url)) :]).removeprefix(folder[:-1])
    if _COMMENTS_URL.search(target):
        is_of_post = re.search(PATTERNS.post_comments_feed_url, target)
        return FeedRole.POST_COMMENTS if is_of_post else FeedRole.COMMENTS
    return FeedRole.TOPIC if _TOPIC_URL.search(target) else FeedRole.MAIN


def site_of_feed(url: str) -> str | None:
    """The site in whose folder a feed lies; None on a host that only serves others' feeds."""
    if _FEED_HOST.match(urls.host_of(url)):
        return None
    path = urls.path_of(url)
    found = _FEED_FOLDER.search(path)
    return urls.origin_of(url) + (path[: found.start()] if found else path.rpartition("/")[0]) + "/"


def page_of_feed(url: str) -> str | None:
    """The page whose feed this is by its URL: `/blog` for `/blog?format=rss`, or else its site."""
    site, path = site_of_feed(url), urls.path_of(url)
    is_page = not _FEED_FOLDER.search(path) and "." not in path.rpartition("/")[2]
    return urls.origin_of(url) + path if site and is_page and _FEED_QUERY.search(url) else site


def _role(page: Page, url: str, title: str, siblings: Collection[str] = ()) -> FeedRole:
    if role := role_by_url(url, urls.folder_of(page.url)):
        return role
    titled_comments = bool(_COMMENTS_TITLE.search(title))
    # A feed just below the page, beside one that lies higher, may be that of a post's comments.
    is_own = urls.identity(url) == urls.identity(page.url) + "/feed"
    if (
        is_own
        and any(len(other) < len(url) for other in siblings)
        and (titled_comments or FeedRole.COMMENTS in map(role_by_url, siblings))
    ):
        return FeedRole.POST_COMMENTS
    if titled_comments:
        return FeedRole.MAYBE_COMMENTS
    return FeedRole.TOPIC if _TOPIC_TITLE.search(title) else FeedRole.MAIN


def by_preference(page: Page, links: list[FeedLink]) -> list[FeedLink]:
    """The likeliest main feed first: by role, then beside the page, then by a usual name."""
    folder = urls.folder_of(page.url)

    def rank(link: FeedLink) -> tuple[FeedRole, bool, bool, bool]:
        path = urls.path_of(link.url)
        is_beside = path.startswith(folder) and _MAIN_NAME.fullmatch(path[len(folder) :])
        is_usual = _MAIN_NAME.fullmatch(path[1:])
        return link.role, not link.is_certain, not is_beside, not is_usual

    return sorted(links, key=rank)


def main_alternate(page: Page) -> FeedLink | None:
    """The feed that the page itself puts forward for its posts."""
    links = by_preference(page, alternate_feeds(page))
    return next((k for k in links if k.is_certain and k.role <= FeedRole.MAYBE_COMMENTS), None)


def has_main_feed(page: Page, feed_url: str) -> bool:
    """Whether this is the feed that the page puts forward for its posts."""
    link = main_alternate(page)
    return link is not None and urls.identity(link.url) == urls.identity(feed_url)


def is_feed_url(url: str) -> bool:
    return bool(_FEED_URL.search(url))


def may_be_feed_url(url: str) -> bool:
    """Like `is_feed_url`, for a URL that a user gave: any XML file but a sitemap counts."""
    is_likely = _FEED_QUERY.search(url) or _FEED_FILE.search(urls.path_of(url))
    return is_feed_url(url) or bool(is_likely and not _NEVER_FEEDS.search(url))


def is_feed_link(link: Link) -> bool:
    """Whether a visible link seems to lead to a feed, by its URL or its text."""
    return bool(_FEED_URL.search(link.url) or _FEED_LABEL.fullmatch(link.label))


def anchor_feeds(page: Page) -> list[FeedLink]:
    """Visible links that look like the page's own feeds, and not like a blogroll's."""
    found: dict[str, FeedLink] = {}
    for link in page.links:
        if (link.is_internal or _is_own_elsewhere(link, page)) and is_feed_link(link):
            own = _link(page, link.url, "anchor")
            found.setdefault(own.url, replace(own, role=_role(page, own.url, link.label)))
    return list(found.values())


def _is_own_elsewhere(link: Link, page: Page) -> bool:
    """Whether it is a plain "RSS" link to a feed service, or to a placeholder host."""
    if not _FEED_LABEL.fullmatch(link.label or "rss"):
        return False
    return bool(_FEED_SERVICE.search(urls.host_of(link.url))) or is_placeholder(link.url, page.url)


def guessed_feeds(page: Page, own_path: str, *, has_engine: bool) -> list[FeedLink]:
    """Usual URLs of a feed below the page: three, or four if a blog engine has made it.

    `own_path` is where that engine keeps its feed, if this is known.
    """
    paths = [*dict.fromkeys(filter(None, (own_path, *_USUAL_FILES)))][:4]
    base = urls.origin_of(page.url) + (folder := urls.folder_of(page.url))
    from_root = urls.origin_of(page.url) + own_path.replace("{folder}", folder.rstrip("/"))
    guesses = paths if has_engine else _FIRST_GUESSES
    return [FeedLink(from_root if path[0] == "/" else base + path, "guess") for path in guesses]
