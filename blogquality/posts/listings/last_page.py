"""Find the last of a listing's pages in a few requests, and so the number of its posts."""

import re

from blogquality.posts.listings.html import HtmlListingPage
from blogquality.posts.url_kinds import page_number

_FIRST_GUESS = 8
"""If no page says which is the last, a listing is searched only up to this page."""
_UNNUMBERED_HOPS = 3


class LastPageSearch:
    """Says which page to fetch next, and is told what came of it.

    It jumps to the last page that a pager names, or else bisects. Pages without numbers in their
    URLs are followed one by one, for a few hops.
    """

    def __init__(self, first: HtmlListingPage) -> None:
        self.last: HtmlListingPage | None = None
        self._first = self._highest = first
        self._number, self._asked, self._missing = 1, 0, 0
        self._was_named, self._is_hopping = False, False

    @property
    def posts(self) -> int:
        """Once `last` is found. The first page may have a pinned post more than the others."""
        assert self.last
        own = len(self.last.keys - self._first.keys)
        size = len(self._highest.posts)
        size = 10 if size == 11 and self._highest is self._first else size
        return len(self._first.posts) + (self._asked - 2) * size + own

    def next_url(self) -> str | None:
        """None when the search has ended, with or without `last`."""
        following, is_at_end = self._highest.next_url, 0 < self._missing <= self._number + 1
        if self.last or is_at_end or not (following and self._first.posts):
            return None
        self._is_hopping |= page_number(following)[1] != self._number + 1
        if self._is_hopping:
            self._asked = self._number + 1
            return following if self._number <= _UNNUMBERED_HOPS else None
        named = self._highest.last_number
        if self._missing:
            middle = (self._number + self._missing) // 2
            self._asked, self._was_named = self._missing - 1 if self._was_named else middle, False
        elif named or self._number < _FIRST_GUESS:
            self._asked, self._was_named = named or _FIRST_GUESS, bool(named)
        else:
            return None
        return re.sub(rf"{self._number + 1}(?=\D*$)", str(self._asked), following)

    def add(self, page: HtmlListingPage | None) -> None:
        """None for a page that does not exist."""
        if page is None or page.keys <= self._first.keys or self._is_stand_in(page):
            self._missing = self._asked
        elif page.next_url and self._asked + 1 != self._missing:
            self._highest, self._number = page, self._asked
        elif self._is_hopping or page_number(page.url)[1] in (1, self._asked):
            self.last = page
        else:  # an engine may answer with its last page for any beyond it
            self.last, self._asked = page, page_number(page.url)[1]

    def _is_stand_in(self, page: HtmlListingPage) -> bool:
        """Whether the last page was served for one beyond it, as its link back shows."""
        is_as_asked = page_number(page.url)[1] == self._asked
        return is_as_asked and (page.linked_number or self._asked) < self._asked - 1
