"""Keep Hugo from acting on a post's shortcodes and on `<!--more-->`.

Hugo looks for both before it reads the Markdown, so also in code. A whole shortcode gets Hugo's
own escape, `{{</* … */>}}`. That cannot hold any other, such as one that is never closed, which is
instead split by a shortcode of the site that prints nothing.
"""

import re
from functools import partial

from blogquality.exports.rendering.links import LITERAL, outside_listings

_SPLIT = "{{% nothing %}}"
_WITHIN = r"(?:(?!\*/|\{\{).)+?"
_LIVE = re.compile(
    rf"(?P<whole>\{{\{{<{_WITHIN}>\}}\}}|\{{\{{%{_WITHIN}%\}}\}})|\{{\{{(?=[<%])|<!--(?=more-->)"
)
_BACKSLASH = re.compile(rf"(?P<doubled>\\\\(?=\\))|{LITERAL}")
"""Hugo shows an escaped backslash twice if a line break or an escaped `|` follows it."""


def for_hugo(markdown: str) -> str:
    """Markdown that Hugo shows exactly as a viewer shows `markdown`."""
    if "\\" * 3 in markdown:
        markdown = outside_listings(markdown, partial(_BACKSLASH.sub, _as_entity))
    # Hugo stops at a text that looks like its own placeholder, so a word joiner goes into that.
    return _LIVE.sub(_escaped, markdown).replace("HAHAHUGOSHORTCODE", "HAHA\u2060HUGOSHORTCODE")


def _as_entity(found: re.Match[str]) -> str:
    return "&#92;" if found["doubled"] else found[0]


def _escaped(found: re.Match[str]) -> str:
    if whole := found["whole"]:
        return f"{whole[:3]}/*{whole[3:-3]}*/{whole[-3:]}"
    return found[0] + _SPLIT
