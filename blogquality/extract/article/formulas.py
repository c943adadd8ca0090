"""Write formulas, exponents and indices in a line of text."""

import re

from selectolax.lexbor import LexborNode

from blogquality.extract.text.words import squeeze

_SIGNS = "0123456789+-−–=()"
_SMALL = {
    "sup": dict(zip(_SIGNS + "ni", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁼⁽⁾ⁿⁱ", strict=True)),
    "sub": dict(zip(_SIGNS, "₀₁₂₃₄₅₆₇₈₉₊₋₋₋₌₍₎", strict=True)),
}
_READS_WELL = re.compile(r"st|nd|rd|th|[eè]re?s?|i?[eè]mes?|nde|\[.*\]|[\W_]*|[ºª]")
_AFTER_NUMBER = re.compile(r"e|o|a")
_MAX_SCRIPT_CHARS, _MAX_DEPTH = 24, 30
_TEX = {
    "msup": "{}^{}",
    "msub": "{}_{}",
    "msubsup": "{}_{}^{}",
    "mover": "{}^{}",
    "munder": "{}_{}",
    "munderover": "{}_{}^{}",
    "mfrac": r"\frac {} {}",
    "mroot": r"\sqrt[{1}] {0}",
}
_BETWEEN = {"mtable": r" \\ ", "mtr": " & ", "mfenced": ", "}
_AROUND = {"msqrt": r"\sqrt{%s}", "mtable": r"\begin{matrix} %s \end{matrix}", "mfenced": "(%s)"}


def raised_or_lowered(text: str, tag: str, before: str) -> str:
    """The text of a `<sup>` or a `<sub>`, kept apart from what is `before`: 10⁶, CO₂, x^(a+b).

    Ordinals, signs such as ™, and small print stay as they are.
    """
    core, last = squeeze(text), before[-1:]
    if all(char in _SMALL[tag] for char in core):
        return "".join(_SMALL[tag].get(char, char) for char in text)
    if _READS_WELL.fullmatch(core) or (last.isdigit() and _AFTER_NUMBER.fullmatch(core)):
        return text
    if core in ("TM", "SM"):
        return "™" if core == "TM" else "℠"
    if not last.strip() or len(core) > _MAX_SCRIPT_CHARS:
        return f" {text}" if last.isalnum() else text
    sign = "^" if tag == "sup" else "_"
    return sign + (core if len(core) == 1 else f"({core})") + " " * text[-1].isspace()


def formula_of(node: LexborNode, tag: str) -> str | None:
    """The TeX of MathML, of a formula that MathJax is to draw, or of one drawn twice over."""
    if tag == "script":
        return node.text() if (node.attributes.get("type") or "").startswith("math/tex") else None
    if tag == "span" and node.attributes.get("class") == "katex":
        math = node.css_first("math")
        return formula_of(math, "math") if math else node.text() or " "
    if tag != "math":
        return None
    tex = node.css_first("annotation[encoding*=tex i], annotation:not([encoding])")
    return (tex and tex.text()) or node.attributes.get("alttext") or _tex_of(node, 0) or " "


def _tex_of(node: LexborNode, depth: int) -> str:
    tag, children = node.tag or "", [k for k in node.iter() if k.is_element_node]
    if tag.startswith("annotation") or tag == "mphantom":
        return ""
    if not children or depth > _MAX_DEPTH:
        return f" {node.text()} " if tag == "mtext" else squeeze(node.text())
    parts = [_tex_of(child, depth + 1) for child in children]
    if tag in _TEX and len(parts) == _TEX[tag].count("{"):
        return _TEX[tag].format(*(k if len(k) == 1 else f"{{{k}}}" for k in parts))
    return _AROUND.get(tag, "%s") % _BETWEEN.get(tag, "").join(parts)
