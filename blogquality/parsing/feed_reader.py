"""Read RSS, Atom and JSON Feed by their content, whatever type they were served as."""

import html
import json
import re
import warnings
from collections.abc import Iterable
from datetime import datetime
from io import BytesIO
from typing import Any

import feedparser

from blogquality.errors import Cause, Refusal
from blogquality.parsing import urls
from blogquality.parsing.charset import decode
from blogquality.parsing.dates import parse_date
from blogquality.parsing.feed import Entry, Feed
from blogquality.parsing.words import squeeze

MAX_ENTRIES = 50_000
_MAX_TAGS = 2_000_000
_SNIFF_BYTES = 32_768
_ROOT = re.compile(r"<!--.*?(?:-->|\Z)|<(?:\w+:)?(rss|feed|RDF|html|head|body)[\s>/]", re.S | re.I)
_ENTRY_TAG = re.compile(r"<(?:\w+:)?(?:item|entry)[\s>/]")
_ENTITY = re.compile(r"""<!ENTITY\s+(\w+)\s+["']((?:&#\w+;|[^"'&<%]){0,100})["']\s*>""")
_ODD_AMPERSAND = re.compile(
    r"&(?!(?:amp|lt|gt|quot|apos|#\d{1,7}|#x[0-9a-fA-F]{1,6});)(?:(\w{1,40});)?"
)
_TAG = re.compile(r"</?[a-zA-Z][^<>]*>")


def looks_like_feed(body: bytes) -> bool:
    start = decode(body[:_SNIFF_BYTES]).text.lstrip()
    if start.startswith("{"):
        return b"jsonfeed.org" in body
    return _root_position(start) is not None


def parse_feed(url: str, body: bytes, content_type: str = "") -> Feed:
    """Raises a Refusal if the body is no feed, or is too large a one."""
    if not looks_like_feed(body):
        raise _not_a_feed(url)
    text = decode(body, content_type).text
    read = _read_json if text.lstrip().startswith("{") else _read_xml
    return read(url, text, len(body))


def _not_a_feed(url: str) -> Refusal:
    return Refusal(Cause.NOT_A_FEED, f"{url} is no RSS, Atom or JSON feed")


def _too_large(url: str) -> Refusal:
    return Refusal(
        Cause.TOO_LARGE, f"{url} has over {MAX_ENTRIES:,} entries or {_MAX_TAGS:,} elements"
    )


def _root_position(text: str) -> int | None:
    """Where the feed's root element starts, after any prolog or stray server warning."""
    for match in _ROOT.finditer(text, 0, _SNIFF_BYTES):
        if name := match[1]:
            is_feed = name.lower() in ("rss", "feed") or (name == "RDF" and "channel" in text)
            return match.start() if is_feed else None
    return None


def _read_xml(url: str, text: str, size: int) -> Feed:
    start = _root_position(text)
    if start is None:
        raise _not_a_feed(url)
    if text.count("<") > _MAX_TAGS or len(_ENTRY_TAG.findall(text)) > MAX_ENTRIES:
        raise _too_large(url)
    # The prolog never reaches a parser, so no DTD is fetched and no entity can expand.
    prolog, text = text[:start], text[start:]
    misplaced = prolog.find("<?xml ") > 0 or not prolog.lstrip().startswith(("<?", "<!"))
    text, mended = _mend_ampersands(text, dict(_ENTITY.findall(prolog)))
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
        raise _not_a_feed(url) from error
    channel = parsed.feed
    links = {link.get("rel"): link.get("href") for link in channel.get("links", ())}
    return Feed(
        url=url,
        format=_format(parsed.get("version") or "", text),
        size=size,
        is_malformed=bool(parsed.bozo) or mended or (misplaced and bool(prolog.strip())),
        entries=[_xml_entry(url, entry) for entry in parsed.entries],
        title=_plain(channel.get("title_detail")),
        description=_plain(channel.get("subtitle_detail")),
        home_url=_absolute(url, links.get("alternate") and channel.get("link")),
        self_url=_absolute(url, links.get("self")),
        generator=squeeze(channel.get("generator") or ""),
    )


def _mend_ampersands(text: str, entities: dict[str, str]) -> tuple[str, bool]:
    """Escape bare ampersands and spell out the entities that XML does not know."""
    mended = False

    def mend(match: re.Match[str]) -> str:
        nonlocal mended
        mended |= match[1] not in entities
        return entities.get(match[1]) or html.escape(html.unescape(match[0]))

    if not _ODD_AMPERSAND.search(text):
        return text, False
    parts, position = [], 0
    while position < len(text):
        start = found if (found := text.find("<![CDATA[", position)) >= 0 else len(text)
        end = found if (found := text.find("]]>", start)) >= 0 else len(text)
        parts += [_ODD_AMPERSAND.sub(mend, text[position:start]), text[start:end]]
        position = end
    return "".join(parts), mended


def _format(version: str, text: str) -> str:
    if version.startswith("atom") or (not version and "feed" in text[:20].lower()):
        return "atom"
    return "rss09" if version.startswith("rss09") else "rss10" if version == "rss10" else "rss20"


def _xml_entry(url: str, entry: Any) -> Entry:
    bodies = [*entry.get("content", ()), entry.get("summary_detail") or {}]
    body = next((b for b in bodies if b.get("value", "").strip()), {})
    content = body.get("value", "")
    count = entry.get("slash_comments") or entry.get("thr_total") or ""
    author = entry.get("author_detail", {}).get("name") or entry.get("author") or ""
    return Entry(
        title=_plain(entry.get("title_detail")),
        link=_entry_link(url, entry.get("link")),
        date=_first_date(dict.get(entry, key) for key in ("published", "created", "updated")),
        author=squeeze(author),
        categories=_names(tag.get("term") or tag.get("label") for tag in entry.get("tags", ())),
        html=_as_html(content) if body.get("type") == "text/plain" else content,
        comment_count=int(count) if re.fullmatch(r"[0-9]{1,9}", str(count)) else None,
        has_enclosure=any(link.get("rel") == "enclosure" for link in entry.get("links", ())),
        is_reply="thr_in-reply-to" in entry,
    )


def _read_json(url: str, text: str, size: int) -> Feed:
    if text.count("{") + text.count("[") > _MAX_TAGS:
        raise _too_large(url)
    try:
        data = json.loads(text, strict=False)
        is_malformed = False
    except (ValueError, RecursionError):
        data, is_malformed = _salvage_json(text), True
    if "jsonfeed.org" not in _string(data, "version") or not isinstance(data.get("items"), list):
        raise _not_a_feed(url)
    if len(data["items"]) > MAX_ENTRIES:
        raise _too_large(url)
    return Feed(
        url=url,
        format="json",
        size=size,
        is_malformed=is_malformed,
        entries=[_json_entry(url, item, data) for item in data["items"] if isinstance(item, dict)],
        title=squeeze(_string(data, "title")),
        description=squeeze(_string(data, "description")),
        home_url=_absolute(url, _string(data, "home_page_url")),
        self_url=_absolute(url, _string(data, "feed_url")),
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
    return Entry(
        title=squeeze(_string(item, "title")),
        link=_entry_link(url, _string(item, "url")),
        date=_first_date(_string(item, key) for key in ("date_published", "date_modified")),
        author=_json_author(item) or _json_author(feed),
        categories=_names(tags if isinstance(tags, list) else ()),
        html=_string(item, "content_html") or _as_html(plain),
        has_enclosure=bool(item.get("attachments")),
    )


def _json_author(owner: dict[str, Any]) -> str:
    authors = owner.get("authors")
    first = authors[0] if isinstance(authors, list) and authors else owner.get("author")
    return squeeze(_string(first, "name"))


def _string(data: object, key: str) -> str:
    value = data.get(key) if isinstance(data, dict) else None
    return value.encode("utf-8", "replace").decode() if isinstance(value, str) else ""


def _as_html(plain: str) -> str:
    return html.escape(plain).replace("\n\n", "<p>")


def _plain(detail: dict[str, str] | None) -> str:
    if not detail:
        return ""
    value = detail.get("value", "")[:10_000]
    return squeeze(
        html.unescape(_TAG.sub("", value)) if "html" in detail.get("type", "") else value
    )


def _names(values: Iterable[object]) -> tuple[str, ...]:
    # Blogger files every post under a schema URL.
    names = (
        squeeze(v) for v in values if isinstance(v, str) and not v.startswith("http://schemas")
    )
    return tuple(dict.fromkeys(name for name in names if name))


def _first_date(texts: Iterable[str | None]) -> datetime | None:
    return next((date for text in texts if text and (date := parse_date(text))), None)


def _absolute(base: str, href: str | None) -> str | None:
    return urls.resolve(base, href.strip()) if href else None


def _entry_link(base: str, href: str | None) -> str:
    """Keeps the fragment, which marks a link to a comment."""
    url = _absolute(base, href)
    return url + "".join((href or "").strip().partition("#")[1:]) if url else ""
