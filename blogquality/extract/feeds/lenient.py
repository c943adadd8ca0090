"""RSS and Atom of any version and in any state, read by feedparser."""

import re
import warnings
from io import BytesIO
from typing import Any

import feedparser

from blogquality.extract.feeds.feed import Entry, Feed
from blogquality.extract.feeds.fields import (
    absolute,
    as_html,
    distinct_names,
    entry_link,
    first_date,
    not_a_feed,
    plain_text,
    whole_number,
)
from blogquality.extract.rights.licences import licence_of_fields
from blogquality.extract.text.names import distinct
from blogquality.extract.text.words import squeeze

_LINKED_AUTHOR = re.compile(r"mailto:\S+ \((.+)\)")
_MEDIA = re.compile(
    r"<(media:content|media:group|image)(?:\s[^<>]*)?(?<!/)>(?:(?!<\1).){0,5000}?</\1>", re.S
)
_RIGHTS = re.compile(
    r"<((?:creativeCommons|cc|dc|dcterms):(?:license|rights))\b[^<>]*(?:/>|>[^<]*</\1>)"
)


def read_leniently(url: str, text: str, size: int) -> Feed:
    """The feed in this XML, however broken. `size` is the number of bytes that it took."""
    if ":license" in text or ":rights" in text:  # feedparser would give a picture's to its entry
        text = _MEDIA.sub(lambda media: _RIGHTS.sub("", media[0]), text)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            parsed = feedparser.parse(
                BytesIO(text.encode("utf-8", "replace")),  # bare bytes could name a local file
                response_headers={"content-type": "application/xml; charset=utf-8"},
                sanitize_html=False,
                resolve_relative_uris=False,
            )
    except Exception as error:  # feedparser lets all kinds escape on bad input
        raise not_a_feed(url) from error
    channel = parsed.feed
    links, kind = _links_by_relation(channel), _format(parsed.get("version") or "", text)
    authors = _authors(channel) if kind == "atom" else []  # RFC 4287, 4.2.1
    return Feed(
        url=url,
        format=kind,
        size=size,
        is_malformed=bool(parsed.bozo),
        entries=[_xml_entry(url, entry, authors) for entry in parsed.entries],
        title=_text(channel.get("title_detail")),
        description=_text(channel.get("subtitle_detail")),
        home_url=absolute(url, links.get("alternate") and channel.get("link")),
        next_url=absolute(url, links.get("next") or links.get("prev-archive")),
        generator=squeeze(channel.get("generator") or ""),
        licence=_licence(url, channel) or None,
        author="" if kind == "atom" else _author(channel),
    )


def _format(version: str, text: str) -> str:
    if version.startswith("atom") or (not version and "feed" in text[:20].lower()):
        return "atom"
    return "rss09" if version.startswith("rss09") else "rss10" if version == "rss10" else "rss20"


def _xml_entry(url: str, entry: Any, feed_authors: list[str]) -> Entry:
    bodies = [*entry.get("content", ()), entry.get("summary_detail") or {}]
    body = next((b for b in bodies if b.get("value", "").strip()), {})
    content = body.get("value", "")
    count = entry.get("slash_comments") or entry.get("thr_total") or ""
    # Where the link is a redirector, an `origLink` of any namespace has the post's URL.
    original = next((v for k, v in entry.items() if k.endswith("_origlink")), None)
    authors = _authors(entry) or _authors(entry.get("source") or {}) or feed_authors or [""]
    return Entry(
        title=_text(entry.get("title_detail")),
        link=entry_link(url, original if isinstance(original, str) else None)
        or entry_link(url, entry.get("link")),
        date=first_date(dict.get(entry, key) for key in ("published", "created", "updated")),
        author=authors[0],
        co_authors=tuple(authors[1:]),
        categories=distinct_names(
            tag.get("term") or tag.get("label") for tag in entry.get("tags", ())
        ),
        html=as_html(content) if body.get("type") == "text/plain" else content,
        has_content=any(k.get("value", "").strip() for k in entry.get("content", ())),
        comment_count=whole_number(count),
        has_enclosure=any(link.get("rel") == "enclosure" for link in entry.get("links", ())),
        is_reply="thr_in-reply-to" in entry,
        id=entry.get("id") or "",
        updated=first_date([dict.get(entry, "updated")]),
        related_link=entry_link(url, _links_by_relation(entry).get("related")),
        licence=_licence(url, entry),
    )


def _licence(url: str, element: Any) -> str | None:
    """feedparser makes a link of the licence in either of RSS's modules for Creative Commons."""
    links = [k.get("href") for k in element.get("links", ()) if k.get("rel") == "license"]
    texts = (dict.get(element, name) for name in ("rights", "dcterms_license"))
    return licence_of_fields(url, links, [text for text in texts if isinstance(text, str)])


def _links_by_relation(element: Any) -> dict[str, str]:
    return {link.get("rel"): link.get("href") for link in element.get("links", ())}


def _authors(element: Any) -> list[str]:
    """feedparser's `author` is the last of several."""
    several = distinct(squeeze(each.get("name") or "") for each in element.get("authors", ()))
    return several if len(several) > 1 else distinct([_author(element)])


def _author(element: Any) -> str:
    """feedparser takes the address out of `address (Name)`, but trips over a `mailto:`."""
    if linked := _LINKED_AUTHOR.fullmatch(element.get("author") or ""):
        return squeeze(linked[1]).strip(", ")
    return squeeze(element.get("author_detail", {}).get("name") or element.get("author") or "")


def _text(detail: dict[str, str] | None) -> str:
    detail = detail or {}
    return plain_text(detail.get("value", ""), is_html="html" in detail.get("type", ""))
