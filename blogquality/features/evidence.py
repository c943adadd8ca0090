"""Columns that count findings, and keep the findings as their evidence."""

from collections.abc import Callable

from selectolax.lexbor import LexborNode

from blogquality.blog.blog import Blog, once_per_blog
from blogquality.extract.html.page import Page
from blogquality.features.column import Column

Finder = Callable[[Blog], list[str] | None]


def evidence_column(name: str, meaning: str, find: Finder, kind: type = int) -> Column:
    """A column that counts what `find` lists or, as a bool, says whether it lists anything.

    The list is the column's evidence. If `find` gives None, the value is unknown.
    """
    found = once_per_blog(find)

    def measure(blog: Blog) -> int | None:
        listed = found(blog)
        return None if listed is None else len(listed)

    return Column(name, kind, "count" if kind is int else "", meaning, measure, evidence=found)


def home_and_posts(blog: Blog) -> list[Page]:
    """The home page and the sampled posts, since ads and pop-ups are often on the posts alone."""
    return [blog.home, *blog.posts]


def opening_tag(node: LexborNode) -> str:
    """An element's start tag with only its id and class, to name the element in evidence."""
    attributes = node.attributes
    shown = (f' {n}="{(attributes[n] or "")[:60]}"' for n in ("id", "class") if n in attributes)
    return f"<{node.tag}{''.join(shown)}>"
