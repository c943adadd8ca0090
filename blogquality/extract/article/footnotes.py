"""Find a post's footnotes by the links that lead to them, whichever tool has made them."""

import re
from dataclasses import dataclass
from itertools import islice
from urllib.parse import unquote

from selectolax.lexbor import LexborNode

from blogquality.extract import urls
from blogquality.extract.article.elements import ancestors, label_of, names_of
from blogquality.utils.caching import cached_property

_MARKER = re.compile(r"[\[(]?(\d{1,4}|[*†‡§]{1,3}|[a-z]|[ivx]{1,5})[\])]?")
_SAYS_NOTE = re.compile(r"(?<![a-z])(?:fn|ftn|edn)|note")
_WAY_BACK = re.compile(
    r"\W*(?:\d{1,4}|[a-z]|[ivx]{1,5}|(?:go |jump )?(?:back|return|up)\b.*)?\W*", re.I
)
_HOLDERS = ("li", "p", "div", "aside", "dd", "td")
_MAX_NOTES = 2_000


@dataclass
class Footnote:
    """A note that the text refers to."""

    label: str
    node: LexborNode
    is_written: bool = False


class Footnotes:
    """The notes of one body. They become known as its links are met, in the page's order."""

    def __init__(self, body: LexborNode, base: str) -> None:
        self._body, self._base = body, base
        self.notes: dict[int, Footnote] = {}
        """By the `mem_id` of the element that holds each."""
        self._by_name: dict[str, Footnote | None] = {}
        self._labels: set[str] = set()

    def referred_to(self, link: LexborNode) -> Footnote | None:
        """The note that a link such as "[1]" leads to."""
        if not (name := self._fragment(link)) or not (marker := _MARKER.fullmatch(label_of(link))):
            return None
        target = self._targets.get(name)
        if target is None or "comment" in name or self._is_before(target, link):
            return None
        if name in self._by_name or len(self._by_name) >= _MAX_NOTES:
            return self._by_name.get(name)
        is_raised = link.css_first("sup") or any(k.tag == "sup" for k in ancestors(link, 2))
        names = f"{name.lower()} {names_of(link)} {link.attributes.get('role')}"
        if not (is_raised or marker[0][0] == "[" or _SAYS_NOTE.search(names)):
            return None
        self._by_name[name] = None
        if (holder := _holder_of(target, link)) is None:
            return None
        if holder.mem_id not in self.notes:
            label = marker[1] if marker[1].isalnum() else str(len(self.notes) + 1)
            if label in self._labels:
                label += f"-{len(self.notes) + 1}"
            self._labels.add(label)
            self.notes[holder.mem_id] = Footnote(label, holder)
        note = self._by_name[name] = self.notes[holder.mem_id]
        return note

    def is_way_back(self, link: LexborNode) -> bool:
        """Whether a link within a note is its number, or the arrow that leads back to the text."""
        name = self._fragment(link)
        if not (name or "href" not in link.attributes) or not _WAY_BACK.fullmatch(label_of(link)):
            return False
        target = self._targets.get(name)
        if target is None:
            return not link.css_first("img:not(.emoji)")
        return target.mem_id not in self.notes and self._is_before(target, link)

    def _fragment(self, link: LexborNode) -> str:
        """Of a link to a place on this page."""
        page, _, name = (link.attributes.get("href") or "").strip().partition("#")
        if name and page:
            url = urls.resolve(self._base, page)
            return unquote(name) if url and urls.identity(url) == urls.identity(self._base) else ""
        return unquote(name)

    def _is_before(self, target: LexborNode, link: LexborNode) -> bool:
        return self._positions[target.mem_id] <= self._positions.get(link.mem_id, -1)

    @cached_property
    def _anchors(self) -> list[LexborNode]:
        """Of the whole page, since some themes put the notes after the element with the text."""
        root = [self._body, *ancestors(self._body, 2_000)][-1]
        return root.css("[id], a")

    @cached_property
    def _positions(self) -> dict[int, int]:
        return {node.mem_id: n for n, node in enumerate(self._anchors)}

    @cached_property
    def _targets(self) -> dict[str, LexborNode]:
        named = (
            (k.attributes.get(key), k) for k in reversed(self._anchors) for key in ("name", "id")
        )
        return {name: node for name, node in named if name}


def _holder_of(target: LexborNode, link: LexborNode) -> LexborNode | None:
    """The element with the whole note: the link's target, or the block that this opens."""
    if target.tag in _HOLDERS or (target.tag == "span" and len(label_of(target)) > 8):
        holder: LexborNode | None = target
    else:
        holder = next((k for k in ancestors(target, 4) if k.tag in _HOLDERS), None)
        if holder is None or not _opens(holder, target) or len(holder.css("a[name]")) > 1:
            return None
    if holder is None or holder.tag == "td" or holder.css_first("h1, h2, h3, h4"):
        return None
    is_around = any(each.mem_id == holder.mem_id for each in ancestors(link))
    return None if is_around or _WAY_BACK.fullmatch(label_of(holder)) else holder


def _opens(block: LexborNode, anchor: LexborNode) -> bool:
    """Whether no more than a bracket comes before an anchor in a block."""
    for node in islice(block.traverse(include_text=True), 20):
        if node.mem_id == anchor.mem_id:
            return True
        if node.is_text_node and (node.text_content or "").strip(" \t\r\n[("):
            break
    return False
