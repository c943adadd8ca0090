"""The code and the language of a listing, without what highlighters add to it."""

import re
from functools import lru_cache

from selectolax.lexbor import LexborNode

from blogquality.extract.article.cloudflare import hidden_text
from blogquality.extract.article.elements import ancestors, walk

_LINE_NUMBERS = re.compile(
    r"(?<!\S)(?:lnt?|linenos?|linenodiv|line-?number|line_numbers|CodeMirror-linenumber|line-numbers-(?:rows|wrapper)|(?:rouge-)?gutter"
    r"|hljs-ln-numbers|blob-num|giallo-ln|react-syntax-highlighter-line-number"
    r"|(?:crayon|urvanov-syntax-highlighter)-(?:nums|toolbar|plain-wrap|info))(?!\S)"
)
_LISTING = re.compile(
    r"(?<!\S)(?:crayon-syntax|urvanov-syntax-highlighter-syntax|codecolorer|syntaxhighlighter"
    r"|dp-highlighter|js-file-line-container|hljs-ln|enlighter|CodeMirror-code|cm-content)(?!\S)"
)
_GUTTER = "td.gutter, td.blob-num, td.line-numbers, td.line_numbers, td.linenos, td.lineno"
_LANGUAGE = re.compile(
    r"(?<!\S)(?:(?:language|lang|highlight-source|highlight|src)-|lang:|brush: ?"
    r"|(?:highlight|sourceCode|hljs|syntaxhighlighter(?: +nogutter)?) +)"
    r"(?!line-numbers|highlight|hljs|language-|lang-|wrap|container|not|code\b|source\b)([\w+#.-]{1,30})"
)
_LANGUAGE_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_+#.-]{0,29}")
_NO_LANGUAGE = frozenset(
    "plain plaintext text txt none fallback default nohighlight undefined".split()
)
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


def is_listing(node: LexborNode, tag: str) -> bool:
    """A `<pre>`, or what a highlighter has drawn in its place, such as a table with a gutter."""
    if tag not in ("div", "table"):
        return tag == "pre"
    classes = _classes(node)
    if "syntaxhighlighter" in classes and node.css_first("pre"):
        return False  # it has not been drawn yet
    if _LISTING.search(classes):
        return True
    gutter = node.css_first(_GUTTER) if tag == "table" and not node.css_first("pre") else None
    if gutter is None or node.css_first("td table, td p"):
        return False
    return gutter.text().strip().isdigit() or "data-line-number" in gutter.attributes


def is_line_numbers(node: LexborNode) -> bool:
    return _names_line_numbers(_classes(node)) and node.tag not in ("pre", "code")


@lru_cache(maxsize=4_096)
def _names_line_numbers(classes: str) -> bool:
    return bool(_LINE_NUMBERS.search(classes))


def _classes(node: LexborNode) -> str:
    return (node.attributes.get("class") or "")[:500]


def code_of(listing: LexborNode) -> str:
    """A listing's lines. Highlighters end them with a line feed, a `<br>` or an element's end."""
    pieces = ["\n"]
    skips: set[int] = set()
    line_has_ended = False
    for node, tag, starts in walk(listing, skips):
        if tag in ("-text", "br") and starts:
            text = "\n" if tag == "br" else node.text_content or ""
            if tag == "-text" and listing.tag != "pre":
                is_layout = "\n" in text and not text.strip(" \t\r\n")
                text = "" if is_layout else text.strip("\n")
            pieces += filter(None, [text.removeprefix("\n") if line_has_ended else text])
            line_has_ended = False
        elif not starts:
            if tag in ("div", "li", "p", "tr") and pieces[-1][-1] != "\n":
                pieces.append("\n")
                line_has_ended = True
        elif tag in ("a", "span") and (text := hidden_text(node)):
            pieces.append(text)
            line_has_ended = False
            skips.add(node.mem_id)
        elif tag in ("button", "script", "style", "svg") or (
            tag[0] != "-" and (is_line_numbers(node) or _is_toolbar(node, tag))
        ):
            skips.add(node.mem_id)
    return _CONTROL.sub("", "".join(pieces).replace("\xa0", " ")).strip("\n").rstrip()


def _is_toolbar(node: LexborNode, tag: str) -> bool:
    return tag == "div" and _classes(node) in ("toolbar", "bar")


def language_of(listing: LexborNode) -> str:
    """The language that the listing or its wrappers name, or nothing."""
    for node in (*filter(None, [listing.css_first("code")]), listing, *ancestors(listing, 7)):
        if node.tag in ("article", "main", "body", "section"):
            break
        given = node.attributes
        named = _LANGUAGE.search(_classes(node))
        keys = ("data-lang", "data-language", "data-enlighter-language")
        name = next(filter(None, map(given.get, keys)), named[1] if named else "").lower()
        if _LANGUAGE_NAME.fullmatch(name):
            return "" if name in _NO_LANGUAGE else name
    return ""
