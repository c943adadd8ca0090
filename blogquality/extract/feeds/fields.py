"""Clean the fields of a feed: text, dates and links. The readers of all formats share these."""

import html
import re
from collections.abc import Iterable
from datetime import datetime

from blogquality.errors import Cause, Refusal
from blogquality.extract import urls
from blogquality.extract.dates import parse_local_date
from blogquality.extract.text.words import squeeze

MAX_ENTRIES = 50_000
MAX_TAGS = 2_000_000
_TAG = re.compile(r"</?[a-zA-Z][^<>]*>")
# Prose about HTML has tags too, but seldom starts with one or spells out a whole link.
_HTML_START = r"\s*{0}(?:p|div|h[1-6]|blockquote|figure|[ou]l|img|a)(?:{1}(?!\s)|\s+[\w-]+=)"
_IS_HTML = re.compile(_HTML_START.format("<", ">") + r'|.*?<a href="http[^<]*</a>', re.S)
_IS_ESCAPED_HTML = re.compile(_HTML_START.format("&lt;", "&gt;") + r".*&lt;/\w+&gt;", re.S)
_PUNCTUATION = r"(?:[lr][sda]quo|[mn]dash|hellip|quot|apos|amp|#\d{2,5}|#x[0-9a-fA-F]{2,4});"
_ESCAPED_TWICE = re.compile(f"&amp;(?={_PUNCTUATION})")
_LEFT_ESCAPED = re.compile(f"&{_PUNCTUATION}")


def not_a_feed(url: str) -> Refusal:
    return Refusal(Cause.NOT_A_FEED, f"{url} is no RSS, Atom or JSON feed")


def too_large(url: str) -> Refusal:
    return Refusal(
        Cause.TOO_LARGE, f"{url} has over {MAX_ENTRIES:,} entries or {MAX_TAGS:,} elements"
    )


def as_html(plain: str) -> str:
    """Plain text as HTML, with a paragraph for each blank line.

    Some generators put HTML where the format says text. That stays as it is.
    """
    return plain if _IS_HTML.match(plain) else html.escape(plain).replace("\n\n", "<p>")


def escaped_once(markup: str) -> str:
    """An entry's HTML, mended if its feed has escaped it twice. What has real tags is trusted."""
    if "&" not in markup or "<" in markup.replace("<p>", ""):
        return markup
    if _IS_ESCAPED_HTML.match(markup):
        return html.unescape(markup)
    return _ESCAPED_TWICE.sub("&", markup)


def plain_text(value: str, *, is_html: bool) -> str:
    """A title or a description as one line of text without tags."""
    value = value[:10_000]
    value = html.unescape(_TAG.sub("", value)) if is_html else value
    return squeeze(_LEFT_ESCAPED.sub(lambda entity: html.unescape(entity[0]), value))


def whole_number(text: object) -> int | None:
    return int(str(text)) if re.fullmatch(r"[0-9]{1,9}", str(text)) else None


def distinct_names(values: Iterable[object]) -> tuple[str, ...]:
    """An entry's categories, each once and in their order. A URL is for programs, and no name."""
    names = (squeeze(v) for v in values if isinstance(v, str) and not re.match("https?://", v))
    return tuple(dict.fromkeys(name for name in names if name))


def first_date(texts: Iterable[str | None]) -> datetime | None:
    """The first of these texts that can be read as a date, with the feed's own offset."""
    return next((date for text in texts if text and (date := parse_local_date(text))), None)


def absolute(base: str, href: str | None) -> str | None:
    return urls.resolve(base, href.strip()) if href else None


def entry_link(base: str, href: str | None) -> str:
    """An entry's link, made absolute. It keeps the fragment, which marks a link to a comment."""
    url = absolute(base, href)
    return url + "".join((href or "").strip().partition("#")[1:]) if url else ""
