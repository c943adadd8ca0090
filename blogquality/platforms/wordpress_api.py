"""List a blog's posts through WordPress's REST API."""

import html
import re
from datetime import UTC, datetime, timezone
from typing import Any, Literal
from urllib.parse import urlencode

from blogquality.extract import urls
from blogquality.extract.html.page import Page
from blogquality.extract.text.words import squeeze
from blogquality.platforms.api import ApiReply, PostsApi
from blogquality.platforms.json_values import dict_or_empty, list_or_empty
from blogquality.posts.listings.page import ListingPage
from blogquality.posts.post import ListedPost

_HOSTED = "https://public-api.wordpress.com/wp/v2/sites/"
_PER_PAGE, _PER_SMALL_PAGE = 100, 20
_SIZE = re.compile(r"(?<=[?&]per_page=)\d+(?=&)")
_PAGE = re.compile(r"(?<=&page=)\d+$")
_FIELDS = "id,link,date,date_gmt,modified_gmt,title,excerpt.protected,categories,tags"
_EMBEDDED_TERMS = 10
"""Older versions embed only so many of a post's tags, and of its categories."""
# How Jetpack and the common plug-ins for memberships mark a post that not everyone may read.
_ACCESS = "_jetpack_newsletter_access"
_GATE_FLAG = re.compile(r"_jetpack_memberships_contains_pa\w+_content")
_GATE_CLASS = re.compile(
    r"pmpro-(?:level-required|no-access)|rcp-(?:is-restricted|no-access)|membership-content"
    r"|access-restricted|mepr-unauthorized"
)
_TAG = re.compile(r"<[^<>]*>")


def api_root(page: Page) -> str | None:
    """The API that a page names. A blog at wordpress.com has its API on another host."""
    href = page.attribute('link[rel="https://api.w.org/"]', "href")
    root = page.resolve(href) if href else None
    if root and urls.site_of(root) == urls.site_of(page.url):
        root = urls.moved_to(root, page.url)
        return root if root.endswith("/") else root + "/"
    is_hosted = (page.meta("generator") or "").lower() == "wordpress.com"
    if is_hosted or (root or "").startswith(_HOSTED):
        return f"{_HOSTED}{urls.host_of(page.url)}/"
    return None


def first_url(home: Page, route: str, **parameters: str) -> str | None:
    """The first page of the API's `posts` or `comments`. None if the blog names no API."""
    if not (root := api_root(home)):
        return None
    url = root + (route if root.startswith(_HOSTED) else f"wp/v2/{route}")
    query = urlencode({"per_page": _PER_PAGE, **parameters, "page": 1}, safe=",")
    return f"{url}{'&' if '?' in url else '?'}{query}"


def next_url(reply: ApiReply, pages: int | None, *, seems_full: bool) -> str | None:
    """If the number of `pages` is unknown, a page that seems full is taken to have a next."""
    number = int(match[0]) if (match := _PAGE.search(reply.url)) else 1
    has_next = seems_full if pages is None else number < pages
    return _PAGE.sub(str(number + 1), reply.url) if has_next else None


def _page_of(reply: ApiReply, posts: list[ListedPost]) -> ListingPage:
    """A cache may have dropped the headers."""
    size = int(match[0]) if (match := _SIZE.search(reply.url)) else _PER_PAGE
    pages, total = stated_counts(reply)
    return ListingPage(posts, total, next_url(reply, pages or None, seems_full=len(posts) >= size))


def _smaller_url(url: str) -> str | None:
    size, page = _SIZE.search(url), _PAGE.search(url)
    if not (size and page and int(size[0]) == _PER_PAGE and "_embed=" in url):
        return None
    number = (int(page[0]) - 1) * _PER_PAGE // _PER_SMALL_PAGE + 1
    return _PAGE.sub(str(number), _SIZE.sub(str(_PER_SMALL_PAGE), url))


def stated_counts(reply: ApiReply) -> tuple[int | None, int | None]:
    """How many pages and how many items there are, as far as the headers say."""
    return _count(reply.header("X-WP-TotalPages")), _count(reply.header("X-WP-Total"))


def _count(header: str) -> int | None:
    return int(header) if header.isascii() and header.isdigit() and len(header) < 10 else None


def _posts_url(home: Page, fields: str = _FIELDS) -> str | None:
    return first_url(home, "posts", _embed="author,wp:term", _fields=f"{fields},_links,_embedded")


def _text_url(home: Page) -> str | None:
    return _posts_url(home, f"{_FIELDS},content,meta,class_list")


def _read_posts(reply: ApiReply) -> ListingPage:
    return _page_of(reply, [_post(item) for item in reply.json()])


def _post(item: dict[str, Any]) -> ListedPost:
    embedded = dict_or_empty(item.get("_embedded"))
    title = _text(dict_or_empty(item.get("title")).get("rendered"))
    if (gate := _gate(item)) == "protected":
        title = title.removeprefix("Protected: ")
    terms = [
        term for group in list_or_empty(embedded.get("wp:term")) for term in list_or_empty(group)
    ]
    topics, has_more_tags = [], False
    for taxonomy, ids in (("category", "categories"), ("post_tag", "tags")):
        topics += (named := [k for k in terms if dict_or_empty(k).get("taxonomy") == taxonomy])
        has_more_tags |= _EMBEDDED_TERMS <= len(named) < len(list_or_empty(item.get(ids)))
    authors = _names(list_or_empty(embedded.get("author")))
    return ListedPost(
        url=item["link"],
        title=title or None,
        published_at=published_at(item),
        author=authors[0] if authors else None,
        co_authors=authors[1:],
        tags=_names(topics) or None,
        version=_text(item.get("modified_gmt")) or None,
        id=item.get("id"),
        html=dict_or_empty(item.get("content")).get("rendered"),
        gate=gate,
        has_more_tags=has_more_tags,
    )


def _gate(item: dict[str, Any]) -> Literal["teaser", "protected"] | None:
    if any(dict_or_empty(item.get(part)).get("protected") for part in ("excerpt", "content")):
        return "protected"
    meta, classes = dict_or_empty(item.get("meta")), item.get("class_list")
    classes = list_or_empty(classes) or list(
        dict_or_empty(classes).values()
    )  # PHP makes a sparse list an object
    is_gated = (
        meta.get(_ACCESS) not in (None, "", "everybody")
        or any(value and _GATE_FLAG.fullmatch(name) for name, value in meta.items())
        or any(_GATE_CLASS.fullmatch(str(name)) for name in classes)
    )
    return "teaser" if is_gated else None


def _counting_url(home: Page) -> str | None:
    return first_url(home, "posts", order="asc", _fields="date_gmt,author,categories,tags")


def _read_for_count(reply: ApiReply) -> ListingPage:
    """The posts have no URLs, and their authors and topics are numbers."""
    posts = [
        ListedPost(
            url="",
            published_at=datetime.fromisoformat(item["date_gmt"]).replace(tzinfo=UTC),
            author=str(item.get("author") or ""),
            tags=[
                str(k)
                for k in list_or_empty(item.get("categories")) + list_or_empty(item.get("tags"))
            ],
        )
        for item in reply.json()
    ]
    if (page := _page_of(reply, posts)).total is None:
        raise ValueError("a cache has dropped X-WP-Total, and perhaps the parameters too")
    return page


POSTS_API = PostsApi(
    _posts_url, _read_posts, is_linked=True, text_url=_text_url, smaller_url=_smaller_url
)
COUNTING_API = PostsApi(_counting_url, _read_for_count, is_linked=True)


def published_at(item: dict[str, Any]) -> datetime | None:
    """The API gives the blog's time and UTC, both without an offset."""
    try:
        local, utc = (datetime.fromisoformat(item[name]) for name in ("date", "date_gmt"))
        return local.replace(tzinfo=timezone(local - utc))
    except (ValueError, TypeError, KeyError):
        return None


def _names(things: list[Any]) -> list[str]:
    """The API puts an error, which has no name, in place of an author or term that it withholds."""
    return list(dict.fromkeys(filter(None, (_text(dict_or_empty(k).get("name")) for k in things))))


def _text(value: object) -> str:
    return squeeze(html.unescape(_TAG.sub("", value))) if isinstance(value, str) else ""
