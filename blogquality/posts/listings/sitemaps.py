"""Read sitemaps (sitemaps.org), and say where a blog's may lie.

They are scanned and not parsed as XML: real ones have PHP warnings before the root, bare ampersands
and undeclared prefixes, and an XML parser loses entries over each of these.
"""

import re
from collections import Counter
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from w3lib.html import replace_entities

from blogquality.errors import Cause, Refusal
from blogquality.extract import urls
from blogquality.extract.charset import decode
from blogquality.extract.compression import decompress
from blogquality.extract.dates import parse_date
from blogquality.extract.feeds.reader import looks_like_feed, parse_feed
from blogquality.extract.html.page import Page
from blogquality.platforms.base import Platform
from blogquality.posts.listings.page import ListingPage
from blogquality.posts.post import ListedPost
from blogquality.sites.placeholder_hosts import is_placeholder
from blogquality.sites.topics import TOPIC_WORDS

MAX_SITEMAP_BYTES = 50 * 1024 * 1024
"""The protocol's limit, after decompression."""
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.S)
_ROOT = re.compile(r"<(\w{1,30}:|)(urlset|sitemapindex|html|body)(?=[\s>/])", re.I)
_FIELD = re.compile(
    r"<(\w{1,30}:|)(url|sitemap|loc|lastmod)(?:\s[^<>]*)?>\s*(<!\[CDATA\[)?([^<]*)", re.I
)
_ENTITY = re.compile(r"&(?:amp|lt|gt|quot|apos|#\d{1,7}|#x[0-9a-fA-F]{1,6});")
_URL_LINE = re.compile(r"https?://[^\s<>]+")
_POSTS = re.compile(r"\b(?:posts?|blog|articles?|entries)\b")
_OTHER = re.compile(
    rf"\b(?:pages?|{TOPIC_WORDS}|taxonom(?:y|ies)|tax|format|authors?|users?|attachments?|images?"
    r"|videos?|media|products?|news|misc|archives?|local|geo|addl|external)\b"
)
_CUSTOM_TYPE = re.compile(r"\bposts (?!post \d)[a-z][a-z0-9 ]* \d+ xml")
SitemapKind = Literal["posts", "other"] | None
_LIKELIEST_FIRST = ("posts", None, "other")


@dataclass(kw_only=True)
class SitemapPage(ListingPage):
    """A sitemap. Its `posts` are all its URLs, each with its `lastmod` as the version."""

    name_says: SitemapKind
    """The protocol gives a name no meaning, so this is only a hint of what its URLs are."""
    parts: dict[str, str | None] | None
    """For an index: the URL and `lastmod` of each further sitemap, the likeliest first."""
    is_cut: bool
    """Whether the document ends before its closing tag."""

    @property
    def likely_parts(self) -> list[str]:
        """The parts that are named for posts, or else all whose names say nothing."""
        kinds = {url: sitemap_kind(url) for url in self.parts or ()}
        wanted = "posts" if "posts" in kinds.values() else None
        return [url for url, kind in kinds.items() if kind == wanted]


def read_sitemap(url: str, body: bytes, home_url: str) -> SitemapPage:
    """XML, text or a feed, gzipped or not. Raises a Refusal if the body is no sitemap."""
    body = decompress(body, "", MAX_SITEMAP_BYTES)
    if len(body) > MAX_SITEMAP_BYTES:
        raise Refusal(Cause.TOO_LARGE, f"{url} is larger than a sitemap may be (50 MB)")
    if looks_like_feed(body):
        entries = parse_feed(url, body).entries
        links = ((urls.resolve(url, k.link), k.updated or k.date) for k in entries if k.link)
        listed = [ListedPost(link, version=_version(at)) for link, at in links if link]
        return SitemapPage(_own(listed, url, home_url), name_says=None, parts=None, is_cut=False)
    items, is_cut = _items(url, _COMMENT.sub("", decode(body, "application/xml")[0]))
    listed, parts = [], {}
    for item in items:
        if item.get("loc") and (loc := urls.resolve(url, item["loc"])):
            version = _version(parse_date(item["lastmod"]) if item.get("lastmod") else None)
            if item["kind"] == "sitemap":
                parts[urls.moved_to(loc, url) if is_placeholder(loc, url) else loc] = version
            else:
                listed.append(ListedPost(loc, version=version))
    in_order = sorted(parts, key=lambda part: _LIKELIEST_FIRST.index(sitemap_kind(part)))
    return SitemapPage(
        _own(listed, url, home_url),
        name_says=sitemap_kind(url),
        parts={part: parts[part] for part in in_order} or None,
        is_cut=is_cut,
    )


def _version(changed: datetime | None) -> str | None:
    return changed.isoformat() if changed else None


def _own(listed: list[ListedPost], sitemap_url: str, home_url: str) -> list[ListedPost]:
    """Those of the blog's site, in the home page's spelling of it.

    A sitemap on that site that names none was made for `localhost`, or a host that it has left.
    """
    site, sites = urls.site_of(home_url), Counter(urls.site_of(k.url) for k in listed)
    if sites and site not in sites and urls.site_of(sitemap_url) == site:
        site = max(sites, key=sites.__getitem__)
    own = (k for k in listed if urls.site_of(k.url) == site)
    return [k._replace(url=urls.moved_to(k.url, home_url)) for k in own]


def _items(url: str, text: str) -> tuple[list[dict[str, str]], bool]:
    """Each whole item's `kind`, `loc` and `lastmod`; and whether the text is cut short."""
    root = _ROOT.search(text)
    if root and root[2].lower() in ("urlset", "sitemapindex"):
        return _xml_items(text, root[1], root[2])
    lines = [line for line in map(str.strip, text.splitlines()) if line]
    listed = [{"kind": "url", "loc": line} for line in lines if _URL_LINE.fullmatch(line)]
    if root or 2 * len(listed) <= len(lines):
        raise Refusal(Cause.NOT_FOUND, f"{url} is no sitemap")
    return listed, False


def _xml_items(text: str, prefix: str, root: str) -> tuple[list[dict[str, str]], bool]:
    items: list[dict[str, str]] = []
    for match in _FIELD.finditer(text):
        name, value = match[2].lower(), match[4]
        if match[1] != prefix:  # such as an image's URL
            continue
        if name in ("url", "sitemap"):
            items.append({"kind": "sitemap" if root.lower() == "sitemapindex" else name})
        elif items:
            value = value.partition("]]>")[0] if match[3] else _unescaped(value)
            items[-1].setdefault(name, value.strip())
    is_cut = bool(items) and f"</{prefix}{root}" not in text
    return items[:-1] if is_cut else items, is_cut


def _unescaped(text: str) -> str:
    """Only XML's entities, since a bare `&copy=1` is a parameter."""
    return _ENTITY.sub(lambda match: replace_entities(match[0]), text)


def sitemap_kind(url: str) -> SitemapKind:
    """What a sitemap's name says that it lists: posts alone, or none. None if it does not say."""
    path, _, query = url.lower().partition("?")
    name = path.rstrip("/").rpartition("/")[2] if "/" in path.partition("//")[2] else ""
    if "sitemap=" in query:  # as in ?sitemap=posts&sitemap-subtype=post&paged=1
        name = re.sub(r"paged=|sitemap(?:-subtype)?=", "", query) + ".xml"
    name = " ".join(re.findall(r"[^\W\d_]+|\d+", name[:200]))
    if _OTHER.search(name) or _CUSTOM_TYPE.search(name):
        return "other"
    return "posts" if _POSTS.search(name) else None


def sitemaps_of(home: Page, platform: Platform, named: list[str]) -> list[str]:
    """All that robots.txt has `named`. If none is on the blog's site, two guesses come first."""
    named = [urls.moved_to(k, home.url) if is_placeholder(k, home.url) else k for k in named]
    named = usable_sitemaps(named, home, platform)
    has_own = any(urls.site_of(url) == urls.site_of(home.url) for url in named)
    return list(dict.fromkeys([*([] if has_own else sitemap_guesses(home, platform)[:2]), *named]))


def sitemap_guesses(home: Page, platform: Platform) -> list[str]:
    """Where the blog's sitemap may be if robots.txt names none, the likeliest first."""
    guesses = home.urls_at("link[rel~=sitemap i][href]")
    guesses += [k.url for k in home.links if k.is_internal and k.url.endswith("/sitemap.xml")]
    if platform.sitemap_urls:
        guesses += platform.sitemap_urls(home)
    else:
        origin, folders = urls.origin_of(home.url), (urls.folder_of(home.url), "/")
        guesses += [origin + folder + name for folder in folders for name in platform.sitemaps]
    return usable_sitemaps(list(dict.fromkeys(filter(None, guesses))), home, platform)


def usable_sitemaps(sitemaps: list[str], home: Page, platform: Platform) -> list[str]:
    """Less those of a whole host on which the blog is one of many, and none if the terms say so."""
    if platform.is_listed_by_feed_only:
        return []
    folder = urls.folder_of(home.url) if platform.has_blog_in_each_folder else "/"
    return [url for url in sitemaps if urls.path_of(url).startswith(folder)]
