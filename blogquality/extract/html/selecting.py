"""CSS selectors on a deep or a very large tree, in several short searches.

For `a b`, lexbor climbs from every `b` to the root, and it holds the GIL throughout a search.
"""

import re

from selectolax.lexbor import LexborHTMLParser, LexborNode

_COMPOUND = r"(?:[\w.#*-]|\[[^\s,\]]+(?: i)?\])++"
_CHAIN = re.compile(rf"{_COMPOUND}(?: {_COMPOUND})*")
_compounds = re.compile(_COMPOUND).findall
_PUNCTUATION = re.compile(r"""\\.|"(?:\\.|[^"])*+"|'(?:\\.|[^'])*+'|[(),]""")


def select_in_parts(tree: LexborHTMLParser, selector: str) -> list[LexborNode]:
    """The elements that match, each once and in document order."""
    found: dict[int, LexborNode] = {}
    last_compounds = []
    for part in _parts(selector):
        chain = _compounds(part) if _CHAIN.fullmatch(part) else [part]
        if nodes := _follow(tree, chain):
            found.update((node.mem_id, node) for node in nodes)
            last_compounds.append(chain[-1])
    if len(last_compounds) > 1:
        in_order = tree.css(", ".join(set(last_compounds)))
        found = {node.mem_id: node for node in in_order if node.mem_id in found}
    return list(found.values())


def _parts(selector: str) -> list[str]:
    """The selectors of a list."""
    parts, start, depth = [], 0, 0
    for mark in _PUNCTUATION.finditer(selector):
        depth += (mark[0] == "(") - (mark[0] == ")")
        if mark[0] == "," and not depth:
            parts.append(selector[start : mark.start()].strip())
            start = mark.end()
    return [*parts, selector[start:].strip()]


def _follow(tree: LexborHTMLParser, chain: list[str]) -> list[LexborNode]:
    """Go down a chain of descendants, such as `ul.links li a[href]`, in linear time."""
    nodes = tree.css(chain[0])
    for compound in chain[1:]:
        inside: set[int] = set()
        for node in nodes:
            if node.mem_id not in inside:
                inside.update(each.mem_id for each in node.traverse() if each.mem_id != node.mem_id)
        nodes = [node for node in tree.css(compound) if node.mem_id in inside] if inside else []
    return nodes
