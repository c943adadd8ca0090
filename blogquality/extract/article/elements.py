"""Small helpers for the elements of a parsed page. Each costs little, however deep the tree."""

from collections.abc import Iterator
from itertools import islice

from selectolax.lexbor import LexborNode

from blogquality.extract.html.outline import BLOCKS, UNSEEN
from blogquality.extract.html.vocabulary import plain_names
from blogquality.extract.text.words import squeeze

_LABEL_NODES, _LABEL_CHARS = 60, 500


def ancestors(node: LexborNode, most: int = 40) -> Iterator[LexborNode]:
    """The nearest elements around a node, from the inside out."""
    parent = node.parent
    while most and parent is not None and parent.is_element_node:
        yield parent
        parent, most = parent.parent, most - 1


def names_of(node: LexborNode, *, with_id: bool = True) -> str:
    """An element's classes and id in lower case, with `postTitle` as `post-title`."""
    given = node.attributes
    if not given:
        return ""
    return plain_names(f"{given.get('class') or ''} {(with_id and given.get('id')) or ''}"[:500])


def label_of(node: LexborNode) -> str:
    """The start of an element's text, as one line."""
    pieces = []
    for each in islice(node.traverse(include_text=True), _LABEL_NODES):
        if each.tag == "br" or each.tag in BLOCKS:
            pieces.append(" ")
        elif each.tag == "-text" and each.parent and each.parent.tag not in UNSEEN:
            pieces.append((each.text_content or "")[: 4 * _LABEL_CHARS])
    return squeeze("".join(pieces))[:_LABEL_CHARS]


def walk(root: LexborNode, skips: set[int]) -> Iterator[tuple[LexborNode, str, bool]]:
    """Each node with its tag, and whether it starts or ends here. Text has only a start.

    To pass over an element's content and its end, add its `mem_id` to `skips` when it starts.
    """
    opened: list[tuple[LexborNode, str]] = []
    node: LexborNode | None = root
    while node is not None or opened:
        if node is None:
            node, tag = opened.pop()
            yield node, tag, False
        else:
            tag = node.tag or "-"
            yield node, tag, True
            if tag[0] != "-" and node.mem_id not in skips:
                opened.append((node, tag))
                node = node.first_child
                continue
        node = node.next if opened else None


def key_of(text: str) -> str:
    """A text's letters and digits, by which two spellings of a title or a name are compared."""
    return "".join(filter(str.isalnum, text.casefold()))
