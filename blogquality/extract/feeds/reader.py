"""Read RSS, Atom and JSON Feed by their content, whatever type they were served as."""

import html
import re
from datetime import datetime

from blogquality.extract.charset import decode
from blogquality.extract.feeds.feed import Feed
from blogquality.extract.feeds.fields import (
    MAX_ENTRIES,
    MAX_TAGS,
    escaped_once,
    not_a_feed,
    too_large,
)
from blogquality.extract.feeds.json_feed import read_json_feed
from blogquality.extract.feeds.strict import read_strictly

_SNIFF_BYTES = 32_768
_ROOT = re.compile(r"<!--.*?(?:-->|\Z)|<(?:\w+:)?(rss|feed|RDF|html|head|body)[\s>/]", re.S | re.I)
_ENTRY_TAG = re.compile(r"<(?:\w+:)?(?:item|entry)[\s>/]")
_ENTITY = re.compile(r"""<!ENTITY\s+(\w+)\s+["']((?:&#\w+;|[^"'&<%]){0,100})["']\s*>""")
_ODD_AMPERSAND = re.compile(
    r"&(?!(?:amp|lt|gt|quot|apos|#\d{1,7}|#x[0-9a-fA-F]{1,6});)(?:(\w{1,40});)?"
)
_ROOT_END = re.compile(r"</(?:\w+:)?(?:rss|feed|RDF|channel)\s*>", re.I)
_ONE_MOMENT_SECONDS, _CLOCK_ERROR_SECONDS, _WIDEST_ZONE_HOURS = 2, 120, 14
_TOTAL = re.compile(r"<openSearch:totalResults[^<>]{0,200}>\s*([0-9]{1,8})\s*<", re.I)


def looks_like_feed(body: bytes) -> bool:
    """Whether the body starts as a feed does. This is cheap, and parses nothing."""
    start = decode(body[:_SNIFF_BYTES]).text.lstrip()
    if start.startswith("{"):
        return b"jsonfeed.org" in body
    return _root_position(start) is not None


def parse_feed(
    url: str, body: bytes, content_type: str = "", requested_at: datetime | None = None
) -> Feed:
    """The feed in a response's body. Raises a Refusal if it is no feed, or too large a one."""
    if not looks_like_feed(body):
        raise not_a_feed(url)
    text = decode(body, content_type).text
    read = read_json_feed if text.lstrip().startswith("{") else _read_xml
    feed = read(url, text, len(body))
    for entry in feed.entries:
        entry.html = escaped_once(entry.html)
    untitled = [entry for entry in feed.entries if entry.title == feed.title]
    for entry in untitled if len(untitled) > 1 else ():  # one post may be named after its blog
        entry.title = ""
    if requested_at and _is_stamped_on_request(feed, requested_at):
        for entry in feed.entries:
            entry.date = entry.updated = None
    return feed


def _is_stamped_on_request(feed: Feed, requested_at: datetime) -> bool:
    """Whether all dates are the moment of the request, if need be in a misnamed time zone."""
    offsets = [(k.date - requested_at).total_seconds() for k in feed.entries if k.date]
    if len(offsets) < 2 or max(offsets) - min(offsets) > _ONE_MOMENT_SECONDS:
        return False
    hours = round(offsets[0] / 3600)
    return (
        abs(hours) <= _WIDEST_ZONE_HOURS and abs(offsets[0] - 3600 * hours) <= _CLOCK_ERROR_SECONDS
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
        raise not_a_feed(url)
    if text.count("<") > MAX_TAGS or len(_ENTRY_TAG.findall(text)) > MAX_ENTRIES:
        raise too_large(url)
    # The prolog never reaches a parser, so no DTD is fetched and no entity can expand.
    prolog, text = text[:start], text[start:]
    misplaced = prolog.find("<?xml ") > 0 or not prolog.lstrip().startswith(("<?", "<!"))
    text, mended = _mend_ampersands(text, dict(_ENTITY.findall(prolog)))
    feed = read_strictly(url, text, size)
    if feed is None:
        from blogquality.extract.feeds.lenient import read_leniently

        feed = read_leniently(url, text, size)
        feed.is_cut = feed.is_malformed and not _ROOT_END.search(text)
    if total := _TOTAL.search(text, 0, _SNIFF_BYTES):
        feed.total = int(total[1])
    feed.is_malformed |= mended or (misplaced and bool(prolog.strip()))
    return feed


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
