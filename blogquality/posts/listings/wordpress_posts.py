"""Read the list of posts that WordPress's REST API gives."""

import html
import json
import re
from datetime import UTC, datetime, timezone
from typing import Any, NamedTuple

from blogquality.errors import Cause, Refusal
from blogquality.extract import urls
from blogquality.extract.text.words import squeeze
from blogquality.posts.listings.wordpress_api import api_url

PER_PAGE = 100
_FIELDS = "link,date,date_gmt,modified_gmt,title,excerpt.protected,_links,_embedded"
_PAGE = re.compile(r"(?<=&page=)\d+$")
_TAG = re.compile(r"<[^<>]*>")


class ApiPost(NamedTuple):
    """A post as the API lists it."""

    url: str
    modified: str | None
    listed: dict[str, Any]
    """Those of `title`, `published_at`, `author` and `tags` that it gives."""


def first_page_url(root: str) -> str:
    embed = "author,wp:term"
    return api_url(root, "posts", per_page=PER_PAGE, _embed=embed, _fields=_FIELDS, page=1)


def census_url(root: str, page: int) -> str:
    """For the dates, authors and topics of a hundred posts, from the oldest on."""
    fields = "date_gmt,author,categories,tags"
    return api_url(root, "posts", per_page=PER_PAGE, order="asc", _fields=fields, page=page)


def read_census(body: bytes) -> list[tuple[datetime, str, list[str]]]:
    """Each post's date, author and topics. Raises a Refusal for anything but a list of posts."""
    try:
        return [
            (
                datetime.fromisoformat(item["date_gmt"]).replace(tzinfo=UTC),
                str(item.get("author") or ""),
                [str(k) for k in _list(item.get("categories")) + _list(item.get("tags"))],
            )
            for item in json.loads(body)
        ]
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
        raise Refusal(Cause.NOT_FOUND, "no list of posts") from None


def count_in(header: str) -> int | None:
    """The number in `X-WP-Total` or `X-WP-TotalPages`."""
    return int(header) if header.isascii() and header.isdigit() and len(header) < 10 else None


def page_number_of(url: str) -> int:
    return int(match[0]) if (match := _PAGE.search(url)) else 1


def next_page_url(url: str) -> str:
    return _PAGE.sub(str(page_number_of(url) + 1), url)


def read_posts(url: str, body: bytes) -> list[ApiPost]:
    """Raises a Refusal for anything but a list of posts."""
    try:
        items = json.loads(body)
        if isinstance(items, list):
            return [
                ApiPost(link, _text(item.get("modified_gmt")) or None, _listed(item))
                for item in items
                if (link := urls.resolve(url, item["link"]))
            ]
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
        pass
    raise Refusal(Cause.NOT_FOUND, "no list of posts")


def _listed(item: dict[str, Any]) -> dict[str, Any]:
    embedded = _object(item.get("_embedded"))
    title = _text(_object(item.get("title")).get("rendered"))
    if _object(item.get("excerpt")).get("protected"):
        title = title.removeprefix("Protected: ")
    terms = (term for group in _list(embedded.get("wp:term")) for term in _list(group))
    known = {
        "title": title,
        "published_at": _published_at(item),
        "author": ", ".join(_names(_list(embedded.get("author")))),
        "tags": _names(
            [k for k in terms if _object(k).get("taxonomy") in ("category", "post_tag")]
        ),
    }
    return {name: value for name, value in known.items() if value}


def _published_at(item: dict[str, Any]) -> str | None:
    """The API gives the blog's time and UTC, both without an offset."""
    try:
        local, utc = (datetime.fromisoformat(item[name]) for name in ("date", "date_gmt"))
        return local.replace(tzinfo=timezone(local - utc)).isoformat()
    except (ValueError, TypeError, KeyError):
        return None


def _names(things: list[Any]) -> list[str]:
    """One that the API withholds is an error, which has no name."""
    return list(dict.fromkeys(filter(None, (_text(_object(k).get("name")) for k in things))))


def _text(value: object) -> str:
    return squeeze(html.unescape(_TAG.sub("", value))) if isinstance(value, str) else ""


def _object(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _list(value: object) -> list[Any]:
    return value if isinstance(value, list) else []
