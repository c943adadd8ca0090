"""Change where the links and images of a post's Markdown lead, and nothing else in it."""

import re
from collections.abc import Callable
from functools import cache

from markdown_it import MarkdownIt
from mdit_py_plugins.footnote import footnote_plugin

_DESTINATION = r"\((?P<{}>[^\s()<>]++)\)"
LITERAL = r"\\.|(?P<ticks>`++).*?(?<!`)(?P=ticks)(?!`)|`+"
"""An escaped character, or code within a line."""
_PIECE = re.compile(
    rf"{LITERAL}"
    rf"|!\[(?P<alt>(?:\\.|[^]\\\n]){{0,2000}}+)\]{_DESTINATION.format('source')}"
    rf"|\]{_DESTINATION.format('target')}|\["
)


def relinked(
    markdown: str, link: Callable[[str], str], image: Callable[[str, str, bool], str]
) -> str:
    """`link` gives a link's new destination. `image` gives the Markdown for an image, from its
    URL, its alternative text as Markdown, and whether it stands within a link. Code stays as it is.
    """
    if "](" not in markdown:
        return markdown
    is_in_link = False

    def replaced(piece: re.Match[str]) -> str:
        nonlocal is_in_link
        if piece["source"]:
            return image(_url(piece["source"]), piece["alt"], is_in_link)
        if piece["target"]:
            is_in_link = False
            return f"]({link(_url(piece['target']))})"
        is_in_link |= piece[0] == "[" and not piece.string.startswith("^", piece.end())
        return piece[0]

    def relinked_line(line: str) -> str:
        nonlocal is_in_link
        is_in_link = False
        return _PIECE.sub(replaced, line) if "](" in line else line

    return outside_listings(markdown, relinked_line)


def outside_listings(markdown: str, change: Callable[[str], str]) -> str:
    """Change each line that is not in a block of code."""
    listings = (k.map for k in _parser().parse(markdown) if k.type in ("fence", "code_block"))
    of_code = {n for span in listings if span for n in range(*span)}
    return "\n".join(k if n in of_code else change(k) for n, k in enumerate(markdown.split("\n")))


@cache
def _parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"maxNesting": 100, "html": False}).enable("table")
    return parser.use(footnote_plugin, inline=False, move_to_end=False).disable("inline")


def _url(destination: str) -> str:
    return destination.replace("&amp;", "&")
