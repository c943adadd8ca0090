"""A rectangle on a rendered page."""

from typing import NamedTuple


class Box(NamedTuple):
    """An element's rectangle in CSS pixels. `a | b` encloses both, and `a & b` is their overlap."""

    left: float
    top: float
    right: float
    bottom: float

    @property
    def area(self) -> float:
        return max(0, self.right - self.left) * max(0, self.bottom - self.top)

    def __or__(self, other: "Box") -> "Box":
        return Box(*map(min, self[:2], other[:2]), *map(max, self[2:], other[2:]))

    def __and__(self, other: "Box") -> "Box":
        return Box(*map(max, self[:2], other[:2]), *map(min, self[2:], other[2:]))
