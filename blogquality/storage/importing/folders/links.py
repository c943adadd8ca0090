"""Find and replace the links in a page, a feed or a style sheet, and touch nothing else.

A text here has one character for each byte, so that its encoding need not be known.
"""

import html
import os
import re
from collections.abc import Callable, Iterator
from urllib.parse import quote, unquote_to_bytes

from blogquality.extract.html.tokens import tokens

Restore = Callable[[str], str | None]
"""Gives a link's new URL, or None if it stays."""
_ATTRIBUTE = re.compile(
    r"""([^\s/>=]++)(?:\s*+=\s*+(?:"([^"]*+)|'([^']*+)|([^\s>]*+))["']?)?""", re.A
)
_OF_ONE_URL = re.compile(
    r"(?:xlink:)?href|(?:data-(?:lazy-)?|low)?src|action|background|poster|data|data-original|xml:base"
)
_CANDIDATE = re.compile(r"([^\s,](?:\S*[^\s,])?)([^,]*)", re.A)
_QUOTE = r"""(?:["']|&quot;|&#0?39;)"""
_IN_STYLE = re.compile(
    rf"""((?:url\(\s*|@import\s+(?={_QUOTE}))({_QUOTE})?+)"""
    r"""((?(2)[^\n]{1,2000}?(?=\2)|[^\s)]{1,2000}))""",
    re.I | re.A,
)
_REFRESH = re.compile(r"(\s*\d+\s*;\s*url=)(.+)", re.I)
_ENTITY = re.compile(r"&#?\w{1,8};", re.A)
_CDATA = "<![CDATA["
_PRINTABLE = "".join(map(chr, range(33, 127)))


def as_path(link: str) -> str:
    """The file name that a link's characters stand for."""
    return os.fsdecode(unquote_to_bytes(link.encode("latin-1")))


def as_ascii(link: str) -> str:
    """A link with escapes for its bytes beyond ASCII."""
    return quote(link, _PRINTABLE, "latin-1")


def unescaped(value: str) -> str:
    return _ENTITY.sub(lambda k: html.unescape(k[0]).encode().decode("latin-1"), value).strip(
        " \t\r\n"
    )


def tags_in(text: str, *names: str) -> Iterator[dict[str, str]]:
    """The attributes of each tag that has one of these names."""
    for tag in tokens(text, lambda: False):
        if tag[2] and tag[2].lower() in names:
            found = _ATTRIBUTE.findall(tag[3])
            yield {name.lower(): unescaped("".join(values)) for name, *values in found}


def with_links_in_markup(text: str, restore: Restore) -> str:
    """Tools also convert the links in a feed's CDATA sections, as if it were a page."""
    is_xml = text.lstrip("\xef\xbb\xbf \r\n").startswith(("<?xml", "<rss", "<feed"))
    parts = text.split(_CDATA) if is_xml and "</body>" not in text else [text]
    return _CDATA.join(_with_links_in_tags(part, restore) for part in parts)


def _with_links_in_tags(text: str, restore: Restore) -> str:
    def in_attribute(found: re.Match[str]) -> str:
        if not (group := found.lastindex) or group == 1:
            return found[0]
        start, end = (at - found.start() for at in found.span(group))
        return (
            found[0][:start] + _in_value(found[1].lower(), found[group], restore) + found[0][end:]
        )

    pieces, done, is_style = [], 0, False
    for tag in tokens(text, lambda: False):
        between = text[done : tag.start()]
        pieces.append(with_links_in_style(between, restore) if is_style else between)
        done, is_style = tag.start(), bool(tag[2]) and not tag[1] and tag[2].lower() == "style"
        if tag[3]:
            pieces += text[done : tag.start(3)], _ATTRIBUTE.sub(in_attribute, tag[3])
            done = tag.end(3)
    return "".join(pieces) + text[done:]


def with_links_in_style(text: str, restore: Restore) -> str:
    def in_link(found: re.Match[str]) -> str:
        url = restore(unescaped(found[3]))
        return found[1] + re.sub(r"['()\\]", r"\\\g<0>", url) if url else found[0]

    return _IN_STYLE.sub(in_link, text)


def _in_value(name: str, value: str, restore: Restore) -> str:
    def new(link: str) -> str:
        return html.escape(url) if (url := restore(unescaped(link))) else link

    if _OF_ONE_URL.fullmatch(name):
        return new(value)
    if name.endswith("srcset"):
        return _CANDIDATE.sub(lambda k: new(k[1]) + k[2], value)
    if name == "content" and (refresh := _REFRESH.fullmatch(value)):
        return refresh[1] + new(refresh[2])
    return with_links_in_style(value, restore) if name == "style" else value
