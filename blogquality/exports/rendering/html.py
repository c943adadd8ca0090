"""A post's Markdown as markup that is both HTML and XHTML, and that loads nothing from outside."""

import re

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup
from mdit_py_plugins.footnote import footnote_plugin

MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
MARKDOWN.use(footnote_plugin, inline=False)
OF_TEXT = ("paragraph_open", "heading_open", "bullet_list_open", "ordered_list_open")
_ELSEWHERE = re.compile(r"[a-z][a-z0-9+.-]*:|[/\\]", re.I)


def html_of(markdown: str, *, top_heading: int = 2, prefix: str = "") -> Markup:
    """Markup within it stays text. `prefix` keeps its footnotes' ids apart from others'."""
    env = {"docId": prefix} if prefix else {}
    tokens = MARKDOWN.parse(markdown, env)
    levels = [int(token.tag[1]) for token in tokens if token.type == "heading_open"]
    shift = top_heading - min(levels, default=top_heading)
    for token in tokens:
        if token.type in OF_TEXT:
            token.attrSet("dir", "auto")
        if token.type.startswith("heading"):
            token.tag = f"h{min(6, int(token.tag[1]) + shift)}"
        token.children = token.children and list(map(_local, token.children))
    return Markup(MARKDOWN.renderer.render(tokens, MARKDOWN.options, env))


def _local(token: Token) -> Token:
    """A pipeline's Markdown may have an image in a form that was not relinked."""
    if token.type == "image" and _ELSEWHERE.match(str(token.attrGet("src"))):
        return Token("text", "", 0, content=f"[Image not saved: {token.content}]")
    return token
