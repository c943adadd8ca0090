"""Whether two pages come from one template, by their tag paths or by tree edit distance."""

import math
import re
from dataclasses import dataclass, field
from functools import cache

from selectolax.lexbor import LexborNode

from blogquality.extract.html.page import Page

_MAX_DEPTH = 10
_MAX_CHILDREN = 40
_MAX_NODES = 2_000
_WRITING = frozenset(
    "p br em strong b i u s code pre blockquote img h2 h3 h4 h5 h6 hr table figure sup sub".split()
)
_NUMBERS = re.compile(r"[0-9a-f]{8,}|\d+")


@dataclass(frozen=True)
class TagTree:
    """An element of a page's skeleton, labelled by its tag and class, with its descendants."""

    label: str
    children: tuple["TagTree", ...]
    size: int = field(compare=False)
    digest: int = field(compare=False)

    def __hash__(self) -> int:
        return self.digest


def skeleton(page: Page) -> TagTree:
    """A page's tree without what an author wrote: no running text, and no repeated siblings.

    On the whole tree the length of a post outweighs its theme.
    """
    room = _MAX_NODES

    def build(node: LexborNode, label: str, depth: int) -> TagTree:
        nonlocal room
        children: dict[str, TagTree] = {}
        for child in node.iter() if depth < _MAX_DEPTH and node.tag != "svg" else ():
            name = _label(child)
            if name and name not in children and len(children) < _MAX_CHILDREN and room:
                room -= 1
                children[name] = build(child, name, depth + 1)
        below = tuple(children.values())
        return TagTree(label, below, 1 + sum(each.size for each in below), hash((label, below)))

    return build(page.css("html")[0], "html", 0)


def _label(node: LexborNode) -> str | None:
    tag = node.tag or "-"
    if tag[0] in "-_!" or tag in ("head", "body"):
        return tag if tag.isalpha() else None
    given = node.attributes
    name = next(iter((given.get("class") or "").split()), "")
    if tag in ("script", "link"):
        file = (given.get("src") or given.get("href") or "").partition("?")[0].rpartition("/")[2]
        rel = given.get("rel") or ""
        name = file if tag == "script" or rel == "stylesheet" else rel
    elif tag == "meta":
        name = given.get("name") or ""
    elif not name and tag in _WRITING:
        return None
    elif not name and tag == "div":
        name = given.get("id") or ""
    return f"{tag}.{_NUMBERS.sub('0', name[:60])}"


def tag_paths(tree: TagTree) -> set[str]:
    """The paths of labels from the root to each element."""
    paths, stack = set[str](), [("", tree)]
    while stack:
        above, node = stack.pop()
        paths.add(path := f"{above}/{node.label}")
        stack += ((path, child) for child in node.children)
    return paths


def path_cosine(one: set[str], other: set[str]) -> float:
    return len(one & other) / math.sqrt(len(one) * len(other))


def tree_similarity(one: TagTree, other: TagTree) -> float:
    """The similarity of two trees from 0 to 1, by their edit distance."""
    return 1 - tree_distance(one, other) / (one.size + other.size)


def tree_distance(one: TagTree, other: TagTree) -> int:
    """The restricted top-down edit distance of Reis and others (WWW 2004), with unit costs."""

    @cache
    def distance(a: TagTree, b: TagTree) -> int:
        if a.digest == b.digest:
            return 0
        if a.label != b.label:  # nothing maps below them
            return a.size + b.size - 1
        row = [0]
        for theirs in b.children:
            row.append(row[-1] + theirs.size)
        for ours in a.children:
            above, row = row, [row[0] + ours.size]
            for n, theirs in enumerate(b.children):
                mapped = above[n] + distance(ours, theirs)
                row.append(min(mapped, above[n + 1] + ours.size, row[n] + theirs.size))
        return row[-1]

    return distance(one, other)
