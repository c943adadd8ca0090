"""The list of platforms, and which of them made a page."""

import re
from collections.abc import Iterable, Iterator, Sequence

from blogquality.extract.html.page import Page
from blogquality.platforms import static_sites
from blogquality.platforms.base import Platform
from blogquality.platforms.blogger import BLOGGER
from blogquality.platforms.ghost import GHOST
from blogquality.platforms.others import OTHERS
from blogquality.platforms.squarespace import SQUARESPACE
from blogquality.platforms.substack import SUBSTACK
from blogquality.platforms.tumblr import TUMBLR
from blogquality.platforms.wordpress import WORDPRESS

SHIPPED = (
    WORDPRESS,
    BLOGGER,
    GHOST,
    *static_sites.GENERATORS,
    SUBSTACK,
    TUMBLR,
    SQUARESPACE,
    *OTHERS,
)
"""Of two platforms whose traces a page has, the earlier one made it."""
_FIRST_WORD = re.compile(r"[^\W\d_][\w.]{1,30}")


class Platforms:
    """The platforms that a run knows: the user's own, and then the shipped ones."""

    def __init__(self, own: Iterable[Platform] = ()) -> None:
        self.own = tuple(own)
        self._by_name = {each.name: each for each in (*self.own, *SHIPPED)}
        self._by_name |= {each.name: each for each in self.own}  # in place of a shipped namesake

    def __iter__(self) -> Iterator[Platform]:
        """All of them, the user's own first."""
        return iter(self._by_name.values())

    def named(self, name: str | None) -> Platform:
        """The platform with this name, or else one of which only the name is known."""
        return self._by_name.get(name or "") or Platform(name or "")

    def recognise(self, page: Page, feed_generator: str = "") -> Platform:
        """The platform that made a page, by its generator tag, its feed's, or its traces.

        An unknown one is named after the first word of the page's tag, and has an empty name if
        there is no tag.
        """
        nodes = page.css('meta[name="generator" i]')
        tags = [(node.attributes.get("content") or "").lower() for node in nodes]
        for group in (self.own, SHIPPED):
            if found := _by_tag(group, [*tags, feed_generator.lower()]) or _by_trace(group, page):
                return self._by_name[found.name]
        first_word = _FIRST_WORD.search(tags[0]) if tags else None
        return Platform(first_word[0] if first_word else "")


def _by_tag(platforms: Sequence[Platform], tags: list[str]) -> Platform | None:
    for tag in filter(None, tags):
        if named := [each for each in platforms if each.name in tag]:
            return min(named, key=lambda each: tag.index(each.name))
    return None


def _by_trace(platforms: Sequence[Platform], page: Page) -> Platform | None:
    return next((each for each in platforms for trace in each.traces if trace in page.html), None)
