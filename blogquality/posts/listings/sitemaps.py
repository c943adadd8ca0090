"""Read sitemaps (sitemaps.org), and say where a blog's may lie.

They are scanned and not parsed as XML: real ones have PHP warnings before the root, bare ampersands
and undeclared prefixes, and an XML parser loses entries over each of these.
"""

import re
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from w3lib.html import replace_entities

from blogquality.errors import Cause, Refusal
from blogquality.extract import urls
from blogquality.extract.charset import decode
from blogquality.extract.compression import decompress
from blogquality.extract.dates import parse_date
from blogquality.extract.html.page import Page
from blogquality.extract.html.topics import TOPIC_WORDS
from blogquality.extract.placeholder_hosts import is_placeholder
from blogquality.posts.listings.wordpress_api import api_root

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
_NAMES = {
    "wordpress": ("wp-sitemap.xml", "sitemap_index.xml", "sitemap.xml"),
    "ghost": ("sitemap-posts.xml", "sitemap.xml"),
    "astro": ("sitemap-index.xml", "sitemap.xml"),
    "gatsby": ("sitemap-index.xml", "sitemap.xml"),
}

SitemapEntry = tuple[str, datetime | None]
"""An address, and when it last changed if the sitemap says so."""


@dataclass
class Sitemap:
    """The pages that a sitemap lists, or the further sitemaps if it is an index."""

    pages: list[SitemapEntry] = field(default_factory=list)
    sitemaps: list[SitemapEntry] = field(default_factory=list)
    is_cut: bool = False
    """Whether the document ends before its closing tag."""

    @property
    def post_sitemaps(self) -> list[SitemapEntry]:
        """The further sitemaps that are named for posts, or else all that may list some."""
        named = [(url, at) for url, at in self.sitemaps if sitemap_kind(url) == "posts"]
        return named or [(url, at) for url, at in self.sitemaps if sitemap_kind(url) is None]


def read_sitemap(url: str, body: bytes) -> Sitemap:
    """A sitemap in XML or text, gzipped or not. Raises a Refusal if the body is none."""
    body = decompress(body, "", MAX_SITEMAP_BYTES)
    if len(body) > MAX_SITEMAP_BYTES:
        raise Refusal(Cause.TOO_LARGE, f"{url} is larger than a sitemap may be (50 MB)")
    text = _COMMENT.sub("", decode(body, "application/xml")[0])
    root = _ROOT.search(text)
    if root and root[2].lower() in ("urlset", "sitemapindex"):
        return _read_xml(url, text, root[1], root[2])
    lines = [line for line in map(str.strip, text.splitlines()) if line]
    listed = [line for line in lines if _URL_LINE.fullmatch(line)]
    if root or 2 * len(listed) <= len(lines):
        raise Refusal(Cause.NOT_FOUND, f"{url} is no sitemap")
    return Sitemap([(page, None) for line in listed if (page := urls.resolve(url, line))])


def _read_xml(url: str, text: str, prefix: str, root: str) -> Sitemap:
    items: list[dict[str, str]] = []
    for match in _FIELD.finditer(text):
        name, value = match[2].lower(), match[4]
        if match[1] != prefix:  # such as an image's address
            continue
        if name in ("url", "sitemap"):
            items.append({"kind": name})
        elif items:
            value = value.partition("]]>")[0] if match[3] else _unescaped(value)
            items[-1].setdefault(name, value.strip())
    sitemap = Sitemap(is_cut=bool(items) and f"</{prefix}{root}" not in text)
    for item in items[:-1] if sitemap.is_cut else items:
        if item.get("loc") and (address := urls.resolve(url, item["loc"])):
            changed = parse_date(item["lastmod"]) if item.get("lastmod") else None
            is_sitemap = item["kind"] == "sitemap" or root.lower() == "sitemapindex"
            if is_sitemap and is_placeholder(address, url):
                address = urls.moved_to(address, url)
            (sitemap.sitemaps if is_sitemap else sitemap.pages).append((address, changed))
    return sitemap


def _unescaped(text: str) -> str:
    """Only XML's entities, since a bare `&copy=1` is a parameter."""
    return _ENTITY.sub(lambda match: replace_entities(match[0]), text)


def sitemap_kind(url: str) -> Literal["posts", "other"] | None:
    """What a sitemap's name says that it lists: posts alone, or none. None if it does not say."""
    address, _, query = url.lower().partition("?")
    name = address.rstrip("/").rpartition("/")[2] if "/" in address.partition("//")[2] else ""
    if "sitemap=" in query:  # WordPress with plain permalinks
        name = re.sub(r"paged=|sitemap(?:-subtype)?=", "", query) + ".xml"
    name = " ".join(re.findall(r"[^\W\d_]+|\d+", name[:200]))
    if _OTHER.search(name) or _CUSTOM_TYPE.search(name):
        return "other"
    return "posts" if _POSTS.search(name) else None


def sitemap_guesses(home: Page, engine: str | None) -> list[str]:
    """Where the blog's sitemap may be if robots.txt names none, the likeliest first."""
    links = home.css("link[rel~=sitemap i][href]")
    named = [home.resolve(link.attributes["href"] or "") for link in links]
    named += [k.url for k in home.links if k.is_internal and k.url.endswith("/sitemap.xml")]
    origin, names = urls.origin_of(home.url), _NAMES.get(engine or "", ("sitemap.xml",))
    folders = [origin + urls.folder_of(home.url), origin + "/"]
    if (root := api_root(home)) and urls.site_of(root) == urls.site_of(home.url):
        folders = [origin + re.sub(r"(?:index\.php/)?wp-json/$", "", urls.path_of(root))]
    if engine == "wordpress" and _has_plain_permalinks(home, root):
        names = ("?sitemap=index", "sitemap.xml")
    guesses = [folder + name for folder in folders for name in names]
    return list(dict.fromkeys(url for url in (*named, *guesses) if url))


def _has_plain_permalinks(home: Page, root: str | None) -> bool:
    return "rest_route=" in root if root else home.has('link[rel=alternate][href*="?feed="]')
