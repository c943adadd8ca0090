"""Change where the links and images of a post's Markdown lead, and nothing else in it."""

import re
from collections.abc import Callable
from functools import cache

from markdown_it import MarkdownIt
from mdit_py_plugins.footnote import footnote_plugin

_DESTINATION = r"\((?P<{}>[^\s()<>]++)\)"
_PIECE = re.compile(
    r"\\.|(?P<ticks>`++).*?(?<!`)(?P=ticks)(?!`)|`+"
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
    lines, is_in_link = markdown.split("\n"), False

    def replaced(piece: re.Match[str]) -> str:
        nonlocal is_in_link
        if piece["source"]:
            return image(_url(piece["source"]), piece["alt"], is_in_link)
        if piece["target"]:
            is_in_link = False
            return f"]({link(_url(piece['target']))})"
        is_in_link |= piece[0] == "[" and not piece.string.startswith("^", piece.end())
        return piece[0]

    listings = (k.map for k in _parser().parse(markdown) if k.type in ("fence", "code_block"))
    of_code = {n for span in listings if span for n in range(*span)}
    for n, line in enumerate(lines):
        if n not in of_code and "](" in line:
            is_in_link = False
            lines[n] = _PIECE.sub(replaced, line)
    return "\n".join(lines)


@cache
def _parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"maxNesting": 100, "html": False}).enable("table")
    return parser.use(footnote_plugin, inline=False, move_to_end=False).disable("inline")


def _url(destination: str) -> str:
    return destination.replace("&amp;", "&")
