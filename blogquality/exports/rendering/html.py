"""A post's Markdown as markup that is both HTML and XHTML, and that loads nothing from outside."""

import re
from itertools import pairwise
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup
from mdit_py_plugins.footnote import footnote_plugin

MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
MARKDOWN.use(footnote_plugin, inline=False)
# The plugin would label a second reference to a note as [1:1].
MARKDOWN.add_render_rule("footnote_caption", lambda _, all_, n, *__: f"[{all_[n].meta['id'] + 1}]")
OF_TEXT = ("paragraph_open", "heading_open", "bullet_list_open", "ordered_list_open")
NOT_SAVED = "Image not saved"
_RIGHT_TO_LEFT = re.compile(r"[\u0590-\u08ff]")
_ELSEWHERE = re.compile(r"[a-z][a-z0-9+.-]*:|[/\\]", re.I)


def html_of(
    markdown: str, *, top_heading: int = 2, prefix: str = "", direction: str = "ltr"
) -> Markup:
    """Markup within it stays text. `prefix` keeps its footnotes' ids apart from others'."""
    env = {"docId": prefix} if prefix else {}
    tokens = MARKDOWN.parse(markdown, env)
    levels = [int(token.tag[1]) for token in tokens if token.type == "heading_open"]
    shift = top_heading - min(levels, default=top_heading)
    lines = markdown.split("\n") if direction == "rtl" else []
    for token in tokens:
        if token.type in OF_TEXT:
            # `auto` would turn a Hebrew paragraph around if it began with an English word.
            own = lines[slice(*token.map)] if token.map else ()
            token.attrSet("dir", "rtl" if any(map(_RIGHT_TO_LEFT.search, own)) else "auto")
        if token.type.startswith("heading"):
            token.tag = f"h{min(6, int(token.tag[1]) + shift)}"
        token.children = token.children and list(map(_local, token.children))
    _mend_links(tokens, prefix)
    return Markup(MARKDOWN.renderer.render(tokens, MARKDOWN.options, env))


def _mend_links(tokens: list[Token], prefix: str) -> None:
    """Marks the links that stand for images, and leads each `#part` to its heading, or nowhere.

    Markdown keeps no ids, but engines make them from the headings' words.
    """
    headings = {
        _letters("".join(part.content for part in text.children or ())): (n, heading)
        for n, (heading, text) in reversed(list(enumerate(pairwise(tokens))))
        if heading.type == "heading_open"
    }
    for link, label in (pair for token in tokens for pair in pairwise(token.children or ())):
        if link.type != "link_open":
            continue
        if label.content.startswith(f"[{NOT_SAVED}"):
            link.attrSet("class", "not-saved")
        if (href := str(link.attrs["href"])).startswith("#"):
            del link.attrs["href"]
            if found := headings.get(_letters(unquote(href))):
                n, heading = found
                heading.attrSet("id", name := f"{prefix}part-{n}")
                link.attrSet("href", f"#{name}")


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))


def _local(token: Token) -> Token:
    """A pipeline's Markdown may have an image in a form that was not relinked."""
    if token.type == "image" and _ELSEWHERE.match(str(token.attrGet("src"))):
        return Token("text", "", 0, content=f"[{NOT_SAVED}: {token.content}]")
    return token
