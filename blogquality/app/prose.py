"""A post's Markdown as HTML that is safe on the app's own pages.

Markup within it stays text, an image is named and not loaded, and links lead into the archive.
"""

from collections.abc import Mapping
from typing import Any

from flask import url_for
from markdown_it.token import Token
from markupsafe import Markup, escape

from blogquality.exports.rendering.html import MARKDOWN, OF_TEXT

_WITHIN_A_LINE = ("inline", "td_open", "th_open")
_MAX_CHARS = 200_000
_PARSED_FACTOR = 5


def prose(
    markdown: str, journey: Mapping[str, Any] | None = None, most: int = _MAX_CHARS
) -> Markup:
    """With `most`, it ends with the block that reaches so many characters."""
    tokens, chars, is_cut = list[Token](), 0, len(markdown) > _PARSED_FACTOR * most
    unclosed: list[Token] = []
    for token in MARKDOWN.parse(markdown[: _PARSED_FACTOR * most]):
        if chars >= most and token.nesting >= 0 and token.type not in _WITHIN_A_LINE:
            tokens += (
                Token(k.type.replace("_open", "_close"), k.tag, -1) for k in reversed(unclosed)
            )
            is_cut = True
            break
        chars += len(token.content)
        unclosed = (
            [*unclosed, token] if token.nesting > 0 else unclosed[: len(unclosed) + token.nesting]
        )
        if token.type in OF_TEXT:
            token.attrSet("dir", "auto")
        if token.type.startswith("heading"):
            token.tag = f"h{min(6, int(token.tag[1]) + 2)}"
        if token.children:
            token.children = [_tamed(child, journey or {}) for child in token.children]
        tokens.append(token)
    html = MARKDOWN.renderer.render(tokens, MARKDOWN.options, {})
    return Markup(html + '<p class="quiet">…</p>' * is_cut)


def _tamed(token: Token, journey: Mapping[str, Any]) -> Token:
    if token.type == "image":
        name = f"[image: {token.content}]" if token.content.strip() else "[image]"
        return Token("html_inline", "", 0, content=f'<span class="quiet">{escape(name)}</span>')
    if token.type == "link_open":
        target = str(token.attrGet("href"))
        is_web = target.startswith(("http://", "https://"))
        token.attrs = {"href": url_for("captures.capture", url=target, **journey)} if is_web else {}
    return token


def entry_html(entry: Mapping[str, Any]) -> str:
    """A feed's entry as a page of its own, to be parsed and not to be served."""
    body = MARKDOWN.render(entry["markdown"] or "")
    return f"<article><h1>{escape(entry['title'] or '')}</h1>{body}</article>"
