"""What lies around an element, found in linear time however deeply comments are nested."""

from collections.abc import Callable, Container
from typing import Self

from selectolax.lexbor import LexborNode


class Enclosing:
    """Finds the nearest element of some kind. The way up is remembered, so no step is repeated."""

    def __init__(self, is_sought: Callable[[LexborNode], bool]) -> None:
        self._is_sought = is_sought
        self._known: dict[int, LexborNode | None] = {}

    @classmethod
    def among(cls, keys: Container[int]) -> Self:
        """For the elements with these `mem_id`s."""
        return cls(lambda node: node.mem_id in keys)

    def at(self, node: LexborNode | None) -> LexborNode | None:
        """The element itself if it is of the kind, or else the nearest such around it."""
        way, found = [], None
        while node is not None and node.is_element_node:
            if node.mem_id in self._known:
                found = self._known[node.mem_id]
                break
            way.append(node.mem_id)
            if self._is_sought(node):
                found = node
                break
            node = node.parent
        self._known.update(dict.fromkeys(way, found))
        return found
