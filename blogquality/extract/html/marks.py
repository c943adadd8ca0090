"""The markup by which a platform's themes say what a page, or a part of one, is."""

from collections.abc import Iterable
from dataclasses import asdict, astuple, dataclass
from functools import lru_cache
from typing import Self

from selectolax.lexbor import LexborHTMLParser, SelectolaxError


@dataclass(frozen=True)
class Marks:
    """CSS selectors and classes of one platform. Each is a list with commas between its parts.

    They are looked for on every page, whatever made it, since themes copy one another's markup.
    """

    post_body: str = ""
    """Selects the element that holds a post's text and little else."""
    post_date: str = ""
    """Selects an element with a post's date."""
    post_author: str = ""
    """Selects the name of a post's author, or a `<meta>` with it."""
    furniture: str = ""
    """Selects what stands among a post's text and is no part of it, such as a subscription box."""
    teaser: str = ""
    """Selects the wall that stands in place of the rest of a post for members."""
    password_form: str = ""
    """Selects the prompt that stands in for the text of a protected post."""
    comment_form: str = ""
    """Selects the form for a comment, or the link to it."""
    comment: str = ""
    """Selects one element for each comment. It may hold the replies."""
    comment_body: str = ""
    """Selects a part of each comment, for pages on which `comment` finds none."""
    possible_comment: str = ""
    """Selects what counts as a comment only if no surer mark finds one."""
    comment_author: str = ""
    """Selects the name of a comment's author."""
    comment_count: str = ""
    """Selects the number of a post's comments."""
    comment_loader: str = ""
    """Selects what shows that the platform's script loads the comments, so the HTML lacks them."""
    emoji_classes: str = ""
    """Of an image that stands for the characters in its `alt`."""
    post_classes: str = ""
    """Of the `<body>` of a post's page."""
    listing_classes: str = ""
    """Of the `<body>` of a page that lists posts."""
    other_classes: str = ""
    """Of the `<body>` of a page that is neither, such as "About"."""
    not_found_classes: str = ""
    """Of the `<body>` of a page that says that there is nothing at its URL."""

    @classmethod
    def union(cls, marks: Iterable[Self]) -> Self:
        return cls(*(either(*parts) for parts in zip(*map(astuple, marks), strict=True)))

    def check(self) -> None:
        """Raises a ValueError unless all are texts, and the selectors are valid."""
        if not all(isinstance(mark, str) for mark in astuple(self)):
            raise ValueError("each of its marks must be one text, with commas between its parts")
        selectors = (mark for name, mark in asdict(self).items() if not name.endswith("_classes"))
        for selector in filter(None, selectors):
            try:
                LexborHTMLParser("").css(selector)
            except SelectolaxError:
                raise ValueError(f"its mark {selector!r} is no CSS selector") from None


NO_MARKS = Marks()


def either(*selectors: str) -> str:
    """One list of all these, of which some may be empty."""
    return ", ".join(filter(None, selectors))


@lru_cache(maxsize=64)
def class_set(classes: str) -> frozenset[str]:
    return frozenset(classes.replace(",", " ").split())
