"""Keep a post's `{{ … }}`, `{% … %}` and `{{< … >}}` from running in Jekyll or Hugo.

Both look for their tags before they read the Markdown, so also in code. In prose a character
reference stands for the brace. Code knows no escapes, so its block is put between two comments
that tell both programs to leave it alone, and that no viewer shows.
"""

import re
from collections.abc import Iterator
from functools import cache, partial

from markdown_it import MarkdownIt
from markdown_it.token import Token

_TAG = re.compile(r"\{[{%]")
_SHORTCODE = re.compile(r"\{\{[<%]")
_ENDS_QUOTING = re.compile(r"endraw|\*/\s*>\}\}")
# `{:`, `{#` and `{.` start attributes in their Markdown, as does any brace in a heading.
_BRACES = re.compile(r"\{\{+|\{(?=[%:#.])")
_HEADING = re.compile(r"[>\d.\s-]*#+ ")
_PIECE = re.compile(
    r"\\.|(?P<ticks>`+)(?!`)(?P<code>.*?[^`])(?P=ticks)(?!`)|`+"
    r"|(?P<alt>!\[(?:\\.|[^]\\])*+\])|[^\\`!]+"
)
_MARKUP = re.compile(r"""[{}<>&\\`*_\[\]~|$"'\t]|(?<!\S) |(?<=-)-|(?<=\.)\.""")


def without_live_tags(markdown: str) -> str:
    """Markdown that a viewer shows as it shows `markdown`, and in which no template tag runs."""
    if "{" not in markdown:
        return markdown
    lines = markdown.split("\n")
    tokens = [token for token in _parser().parse(markdown) if token.map]
    fences = {token.map[0]: token for token in tokens if token.map and token.type == "fence"}
    starts = sorted({0, *(token.map[0] for token in tokens if token.map and token.level == 0)})
    blocks = map(range, starts, [*starts[1:], len(lines)])
    return "\n".join(_block(lines, numbers, fences) for numbers in blocks)


@cache
def _parser() -> MarkdownIt:
    return MarkdownIt("commonmark", {"maxNesting": 100}).enable("table").disable("inline")


def _block(lines: list[str], numbers: range, fences: dict[int, Token]) -> str:
    """An outermost block, such as a whole list, with the empty line after it."""
    text = "\n".join(_lines(lines, numbers, fences, as_html=False))
    if not _TAG.search(text):
        return text
    if _ENDS_QUOTING.search(text):  # the code itself would end what the comments begin
        return "\n".join(_lines(lines, numbers, fences, as_html=True))
    # Hugo copies whatever stands in a commented shortcode.
    begin, end = ("{{</* ", "*/>}} ") if _SHORTCODE.search(text) else ("", "")
    body = text.rstrip("\n")
    gap = "\n\n" if body.startswith("|") else "\n"  # Jekyll's tables need the empty line
    opening, closing = f"<!-- {{% raw %}} {begin}-->", f"<!-- {end}{{% endraw %}} -->"
    return f"{opening}{gap}{body}\n\n{closing}{text[len(body) :]}"


def _lines(
    lines: list[str], numbers: range, fences: dict[int, Token], *, as_html: bool
) -> Iterator[str]:
    resume = 0
    for n in numbers:
        if (fence := fences.get(n)) and fence.map:
            resume = fence.map[1]
            if as_html and _TAG.search(fence.content):
                yield from _html_listing(fence, lines[n].partition(fence.markup)[0])
            else:
                yield from lines[n:resume]
        elif n >= resume:
            yield _PIECE.sub(partial(_piece, as_html=as_html), lines[n])


def _piece(found: re.Match[str], *, as_html: bool) -> str:
    """A run of text, an image's alt text or a span of code, in a line outside listings."""
    is_in_table = found.string.lstrip("> 0123456789.-").startswith("|")
    if (code := found["code"]) is None:
        text = found[0]
        if not is_in_table and text != "\\|" and _TAG.search(found.string):
            text = text.replace("|", "&#124;")  # Jekyll would make a table of `{{ a | b }}`
        if found["alt"] and not as_html:  # where Hugo may show a character reference as it is
            return text
        braces = re.compile(r"\{+") if _HEADING.match(found.string) else _BRACES
        return braces.sub(lambda run: "&#123;" * len(run[0]), text)
    has_bar = is_in_table and "\\|" in code  # Jekyll would show its backslash
    if not ((as_html or has_bar) and _TAG.search(code)):
        return found[0]
    if has_bar:
        code = code.replace("\\|", "|")
    return f"<code>{_references(code.strip(' '))}</code>"


def _html_listing(fence: Token, marks: str) -> Iterator[str]:
    """A paragraph with a span for each line, since Hugo would leave out a whole `<pre>`.

    `marks` are those of the lists and quotes around it, as its first line has them.
    """
    code = fence.content.removesuffix("\n").split("\n")
    for n, line in enumerate(code, 1):
        end = "  " if n < len(code) else ""
        yield f'{marks}<code style="white-space: pre">{_references(line)}</code>{end}'
        marks = re.sub(r"[^>]", " ", marks)


def _references(code: str) -> str:
    return _MARKUP.sub(lambda found: f"&#{ord(found[0])};", code)
