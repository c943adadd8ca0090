"""Find the tags in markup as HTML's tokeniser does, without building anything."""

import re
from collections.abc import Callable, Iterator

SPACE = r"\t\n\f\r "
_VALUE = rf"""[{SPACE}]*+=[{SPACE}]*+(?:"[^"]*+"?|'[^']*+'?|[^{SPACE}>]*+)"""
_NAME = rf"[^{SPACE}/>][^{SPACE}/>=]*+"
TAG = re.compile(
    rf"<(/?)([a-zA-Z][^{SPACE}/>]*+)((?:[{SPACE}/]*+{_NAME}(?:{_VALUE})?+)*+)([{SPACE}/]*+)>?"
)
"""Its groups: the slash of an end tag, the name, the attributes, and what follows them."""
attribute_names = re.compile(rf"({_NAME})(?:{_VALUE})?+").findall

_TOKEN = re.compile(rf"{TAG.pattern}|<!--(?:-?>|.*?(?:--!?>|\Z))|<[!?/][^>]*+>?", re.S)
_END_OF_TEXT = {
    name: re.compile(rf"</{name}[{SPACE}/>]", re.I | re.A)
    for name in ("style", "textarea", "title", "xmp", "iframe", "noembed", "noframes")
}
_IN_SCRIPT = re.compile(rf"<!(?=--)|-->|</?script[{SPACE}/>]", re.I | re.A)
TEXT_ONLY = frozenset({*_END_OF_TEXT, "script", "plaintext"})
"""HTML elements in which a `<` starts no tag."""


def tokens(html: str, in_foreign: Callable[[], bool]) -> Iterator[re.Match[str]]:
    """Each tag, with the groups of TAG, and each comment or declaration, with none.

    `in_foreign` says whether the innermost open element is SVG or MathML, where `<style>` and
    `<title>` hold markup and CDATA sections exist.
    """
    position = 0
    while token := _TOKEN.search(html, position):
        position = token.end()
        yield token
        if not (name := token[2]):
            if token[0].startswith("<![CDATA[") and in_foreign():
                end = html.find("]]>", token.start())
                position = len(html) if end < 0 else end + 3
        elif (name := name.lower()) in TEXT_ONLY and not token[1] and not in_foreign():
            position = _end_of_text(html, name, position)


def _end_of_text(html: str, name: str, start: int) -> int:
    if name == "script":
        return _end_of_script(html, start)
    end = _END_OF_TEXT[name].search(html, start) if name != "plaintext" else None
    return end.start() if end else len(html)


def _end_of_script(html: str, start: int) -> int:
    """Between `<!--` and `-->`, a script may write a whole `<script></script>` of its own."""
    in_comment = in_inner_script = False
    for mark in _IN_SCRIPT.finditer(html, start):
        if mark[0] == "<!":
            in_comment = True
        elif mark[0] == "-->":
            in_comment = in_inner_script = False
        elif mark[0][1] != "/":
            in_inner_script = in_comment
        elif in_inner_script:
            in_inner_script = False
        else:
            return mark.start()
    return len(html)
