"""Read JSON Feed (versions 1 and 1.1), also when it is cut off."""

import json
import re
from typing import Any

from blogquality.extract.feeds.feed import Entry, Feed
from blogquality.extract.feeds.fields import (
    MAX_ENTRIES,
    MAX_TAGS,
    absolute,
    as_html,
    distinct_names,
    entry_link,
    first_date,
    not_a_feed,
    too_large,
)
from blogquality.extract.text.names import MAX_AUTHORS, distinct
from blogquality.extract.text.words import squeeze


def read_json_feed(url: str, text: str, size: int) -> Feed:
    """The feed in this text, which took `size` bytes. Raises a Refusal for other JSON."""
    if text.count("{") + text.count("[") > MAX_TAGS:
        raise too_large(url)
    try:
        data = json.loads(text, strict=False)
        is_malformed = False
    except (ValueError, RecursionError):
        data, is_malformed = _salvage_json(text), True
    if "jsonfeed.org" not in _string(data, "version") or not isinstance(data.get("items"), list):
        raise not_a_feed(url)
    if len(data["items"]) > MAX_ENTRIES:
        raise too_large(url)
    return Feed(
        url=url,
        format="json",
        size=size,
        is_malformed=is_malformed,
        entries=[_json_entry(url, item, data) for item in data["items"] if isinstance(item, dict)],
        title=squeeze(_string(data, "title")),
        description=squeeze(_string(data, "description")),
        home_url=absolute(url, _string(data, "home_page_url")),
        next_url=absolute(url, _string(data, "next_url")),
        is_cut=is_malformed and not re.search(r"][^]{]*}\s*$", text[-2_000:]),
    )


def _salvage_json(text: str) -> dict[str, Any]:
    """The header and the whole items of a feed that is cut off or has stray commas."""
    found = re.search(r'"items"\s*:\s*\[', text)
    if not found:
        return {}
    decoder, gap = json.JSONDecoder(strict=False), re.compile(r"[\s,]*")
    data: dict[str, Any] = {}
    try:
        data = decoder.decode(text[: found.end()] + "]}")
        position = found.end()
        while skipped := gap.match(text, position):
            item, position = decoder.raw_decode(text, skipped.end())
            data["items"].append(item)
    except (ValueError, RecursionError):
        pass  # the first thing that is no item ends the list
    return data


def _json_entry(url: str, item: dict[str, Any], feed: dict[str, Any]) -> Entry:
    tags = item.get("tags")
    plain = _string(item, "content_text") or _string(item, "summary")
    author, *co_authors = _json_authors(item) or _json_authors(feed) or [""]
    return Entry(
        title=squeeze(_string(item, "title")),
        link=entry_link(url, _string(item, "url")),
        date=first_date(_string(item, key) for key in ("date_published", "date_modified")),
        author=author,
        co_authors=tuple(co_authors),
        categories=distinct_names(tags if isinstance(tags, list) else ()),
        html=_string(item, "content_html") or as_html(plain),
        has_content=bool(_string(item, "content_html") or _string(item, "content_text")),
        has_enclosure=bool(item.get("attachments")),
        id=str(item["id"]) if isinstance(item.get("id"), int) else _string(item, "id"),
        updated=first_date([_string(item, "date_modified")]),
    )


def _json_authors(owner: dict[str, Any]) -> list[str]:
    authors = owner.get("authors")
    given = authors if isinstance(authors, list) and authors else [owner.get("author")]
    return distinct(squeeze(_string(each, "name")) for each in given[:MAX_AUTHORS])


def _string(data: object, key: str) -> str:
    value = data.get(key) if isinstance(data, dict) else None
    return value.encode("utf-8", "replace").decode() if isinstance(value, str) else ""
