"""Recognise links to a blog's tags and categories, and to the pages that list them."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from urllib.parse import unquote, unquote_plus

from blogquality.extract import urls
from blogquality.extract.html.page import Page
from blogquality.platforms.recognition import PATTERNS

_TAGS = (
    "tags?|tagged|labels?|keywords?|schlagworte?|schlagwoerter|stichworte?|etiquetas?|[eé]tiquettes?"
    "|mot-cle|etichett[ae]|etiket|tagi|metk[ai]|tegi?|метк[аи]|теги?|برچسب|标签|標籤|タグ"
)
_CATEGORIES = (
    "category|categories|cat|topics?|kategorien?|thema|themen|rubrik(?:en|a|i)?|categor[ií]as?"
    "|cat[eé]gorie|kategori(?:a|er|ya)?|temas?|рубрик[аи]|категори[яи]|دسته(?:[-\u200c]بندی)?"
    "|موضوع|分类|分類|カテゴリー?"
)
TOPIC_WORDS = f"{_TAGS}|{_CATEGORIES}"
_IS_TAG = re.compile(_TAGS, re.I)
_MAY_BE_TOPIC = re.compile(rf"(?:^|[/?&])(?:{TOPIC_WORDS}|all-|%[de])")
_IN_PATH = re.compile(
    rf"(.*?/)(?:{PATTERNS.topic_prefix})?({TOPIC_WORDS})/(.+?)(?:\.html?|/)?", re.I
)
_IN_QUERY = re.compile(rf"(?:^|&)({TOPIC_WORDS}|{PATTERNS.topic_parameter})=([^&]+)", re.I)
_INDEX = re.compile(rf"(.*/)(?:all-)?({TOPIC_WORDS})(?:\.html?|/)?", re.I)
_NO_TOPIC = re.compile(
    r"(?:^|/)(?:page/[\d.]+|feed|rss|atom)$|/(?:page|index)[-_]?\d+$|^index\d+$"
    r"|\.(?:xml|json|rss|atom|png|jpe?g)$"
)
_RELATIVE = re.compile(r"(?!https?:|www\.)[^/#]")
# A topic's page has posts' text, where a link that lacks its `https://` is relative too.
_RELATIVE_PAGE = re.compile(_RELATIVE.pattern + r".*(?:/|\.html?)$")
_LATER_PAGE = re.compile(rf"[?&](?:paged?=(?!1(?:&|$))\d|{PATTERNS.older_posts_query})")
_PAGE_NUMBER = re.compile(r"[-_/]?\d{1,3}")
_NO_LETTER = re.compile(r"[\W_]+")


@dataclass(frozen=True)
class Topic:
    """A tag or a category of a blog, as one link names it."""

    kind: str
    """`tag` or `category`."""
    name: str
    url: str | None
    """None where the topic is only an anchor on a shared page."""


def topic_links(page: Page, home_url: str) -> list[Topic]:
    """One Topic for each link to a tag or category of the blog at `home_url`, repeats included."""
    topics = []
    own = _topic(page.url, "", home_url, is_marked=False)
    # On a page such as /tags/, a relative link need not repeat the word.
    is_among_topics = _MAY_BE_TOPIC.search(urls.path_of(page.resolve("") or page.url).lower())
    for anchor in page.outline.anchors:
        href = anchor.href.lower()
        is_marked = "tag" in anchor.rel or "category" in anchor.rel
        is_near = is_among_topics and (_RELATIVE_PAGE if own else _RELATIVE).match(href)
        if not (is_marked or is_near or _MAY_BE_TOPIC.search(href)):
            continue
        url = page.resolve(anchor.href)
        if url is None or urls.site_of(url) != urls.site_of(home_url) or _LATER_PAGE.search(url):
            continue
        topic = _topic(url, unquote(anchor.href.partition("#")[2]), home_url, is_marked)
        if topic is None and is_marked and anchor.label and "#" not in anchor.href:
            topic = Topic("category" if "category" in anchor.rel else "tag", anchor.label, url)
        if topic and not (own and _turns_the_page(own, topic, anchor.label)):
            topics.append(topic)
    return topics


def _turns_the_page(own: Topic, linked: Topic, label: str) -> bool:
    """On `/tag/web.html`, `web2.html` is the second page, unless its link says "Web 2"."""
    if own.name.isdigit() or not linked.name.startswith(own.name):
        return False
    is_numbered = _PAGE_NUMBER.fullmatch(linked.name, len(own.name))
    is_named = _NO_LETTER.sub("", linked.name) in _NO_LETTER.sub("", label.lower())
    return bool(is_numbered) and not is_named


def _topic(url: str, fragment: str, home_url: str, is_marked: bool) -> Topic | None:
    path = urls.decoded_path(url)
    if match := _IN_QUERY.search(url.partition("?")[2]):
        if _is_in_blog(path, home_url) and "feed=" not in url:
            return _named(match[1], unquote_plus(match[2]), url)
    elif match := _IN_PATH.fullmatch(path):
        # Categories nest, but deeper below a topic's URL lie its posts.
        is_shallow = is_marked or match[3].count("/") <= (0 if _IS_TAG.fullmatch(match[2]) else 2)
        if _is_in_blog(match[1], home_url) and is_shallow and not _NO_TOPIC.search(match[3]):
            return _named(match[2], match[3], url)
    elif fragment and (match := _INDEX.fullmatch(path)) and _is_in_blog(match[1], home_url):
        return _named(match[2], fragment, None)
    return None


def _named(word: str, name: str, url: str | None) -> Topic:
    return Topic("tag" if _IS_TAG.fullmatch(word) else "category", name.lower(), url)


def _is_in_blog(path: str, home_url: str) -> bool:
    """`/bob/tags/` is not part of the blog at `/alice/`; `/tags/` may be."""
    folder = unquote(urls.folder_of(home_url))
    return path.startswith(folder) or folder.startswith(path)


def topic_indexes(home: Page) -> list[str]:
    """The pages that list all tags or all categories, tags first."""
    found: dict[bool, str] = {}
    for link in home.links:
        match = _INDEX.fullmatch(urls.decoded_path(link.url)) if link.is_internal else None
        if match and _is_in_blog(match[1], home.url):
            found.setdefault(not _IS_TAG.fullmatch(match[2]), link.url)
    return [found[key] for key in sorted(found)]


def topic_urls(topics: Iterable[Topic]) -> list[str]:
    """The distinct topic pages: the most linked first, then by URL."""
    spelling: dict[str, str] = {}
    counts: Counter[str] = Counter()
    for topic in topics:
        if topic.url:
            key = urls.identity(topic.url)
            spelling.setdefault(key, topic.url)
            counts[key] += 1
    return [spelling[key] for key in sorted(counts, key=lambda key: (-counts[key], key))]
