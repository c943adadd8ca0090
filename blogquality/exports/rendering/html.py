"""A post's Markdown as markup that is both HTML and XHTML, and that loads nothing from outside."""

import re
from itertools import pairwise
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup
from mdit_py_plugins.footnote import footnote_plugin
from xxhash import xxh32_hexdigest

from blogquality.extract.article.elements import key_of
from blogquality.storage.file_types import MEDIA_TYPES

MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
MARKDOWN.use(footnote_plugin, inline=False)
# The plugin would label a second reference to a note as [1:1].
MARKDOWN.add_render_rule("footnote_caption", lambda _, all_, n, *__: f"[{all_[n].meta['id'] + 1}]")
OF_TEXT = ("paragraph_open", "heading_open", "bullet_list_open", "ordered_list_open")
NOT_SAVED = "Image not saved"
_PLAYER = Markup('<{kind} src="{source}" controls="" preload="metadata"></{kind}>')
_RIGHT_TO_LEFT = re.compile(r"[\u0590-\u08ff]")
_ELSEWHERE = re.compile(r"[a-z][a-z0-9+.-]*:|[/\\]", re.I)


def html_of(
    markdown: str,
    *,
    top_heading: int = 2,
    prefix: str = "",
    direction: str = "ltr",
    has_players: bool = False,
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
    if has_players:
        _add_players(tokens)
    return Markup(MARKDOWN.renderer.render(tokens, MARKDOWN.options, env))


def anchor_for(words: str) -> str | None:
    """The id for a heading, given its text or a fragment that leads to it.

    Markdown keeps no ids, but engines make them from the headings' words.
    """
    letters = key_of(unquote(words))
    return f"part-{xxh32_hexdigest(letters.encode())}" if letters else None


def anchors_in(markdown: str) -> list[str]:
    """The ids that `html_of` gives its headings, less those that an image might change."""
    tokens = MARKDOWN.parse(markdown) if "# " in markdown else []
    plain = {id(token) for token, text in pairwise(tokens) if "![" not in text.content}
    return [anchor for anchor, heading in _headings(tokens).items() if id(heading) in plain]


def _headings(tokens: list[Token]) -> dict[str, Token]:
    """The first for each id."""
    found: dict[str, Token] = {}
    for heading, text in pairwise(tokens):
        if heading.type != "heading_open":
            continue
        if anchor := anchor_for("".join(part.content for part in text.children or ())):
            found.setdefault(anchor, heading)
    return found


def _mend_links(tokens: list[Token], prefix: str) -> None:
    """Marks the links that stand for images, and leads each `#part` to its heading, or nowhere."""
    headings = _headings(tokens)
    for name, heading in headings.items():
        heading.attrSet("id", prefix + name)
    for link, label in (pair for token in tokens for pair in pairwise(token.children or ())):
        if link.type != "link_open":
            continue
        if label.content.startswith(f"[{NOT_SAVED}"):
            link.attrSet("class", "not-saved")
        if (href := str(link.attrs["href"])).startswith("#"):
            del link.attrs["href"]
            if (anchor := anchor_for(href)) in headings:
                link.attrSet("href", f"#{prefix}{anchor}")


def _add_players(tokens: list[Token]) -> None:
    """One for each saved sound or film, after the first paragraph that links to it."""
    seen = set[str]()
    for parts in (token.children for token in tokens if token.children):
        for href in [str(part.attrGet("href")) for part in parts if part.type == "link_open"]:
            kind = (MEDIA_TYPES.guess_type(href)[0] or "").partition("/")[0]
            if kind in ("audio", "video") and href not in seen and not _ELSEWHERE.match(href):
                seen.add(href)
                player = _PLAYER.format(kind=kind, source=href)
                parts.append(Token("html_inline", "", 0, content=player))


def _local(token: Token) -> Token:
    """A pipeline's Markdown may have an image in a form that was not relinked."""
    if token.type == "image" and _ELSEWHERE.match(str(token.attrGet("src"))):
        return Token("text", "", 0, content=f"[{NOT_SAVED}: {token.content}]")
    return token
