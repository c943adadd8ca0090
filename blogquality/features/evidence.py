"""Columns that count findings, and keep the findings as their evidence."""

from collections.abc import Callable

from selectolax.lexbor import LexborNode

from blogquality.extract.blog.blog import Blog, once_per_blog
from blogquality.extract.html.page import Page
from blogquality.features.column import Column

Finder = Callable[[Blog], list[str] | None]


def findings(name: str, meaning: str, find: Finder, kind: type = int) -> Column:
    """Counts what `find` lists; as a bool, says whether it lists anything. None is unknown."""
    found = once_per_blog(find)

    def measure(blog: Blog) -> int | None:
        listed = found(blog)
        return None if listed is None else len(listed)

    return Column(name, kind, "count" if kind is int else "", meaning, measure, evidence=found)


def reading_pages(blog: Blog) -> list[Page]:
    """What a reader would see: ads and pop-ups are often kept off the home page."""
    return [blog.home, *blog.posts]


def opening_tag(node: LexborNode) -> str:
    attributes = node.attributes
    shown = (f' {n}="{(attributes[n] or "")[:60]}"' for n in ("id", "class") if n in attributes)
    return f"<{node.tag}{''.join(shown)}>"
