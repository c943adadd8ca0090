"""Give the versions of one post one id, whatever becomes of its link."""

import json
from collections.abc import Iterable, Mapping, Sequence

from blogquality.posts.marks import EntryMark, match_marks


class PostIds:
    """The posts that each blog's feeds have had so far, by the marks of their latest entries.

    An owner is a blog, or the site of a feed that no visit has fetched. `last_captures` has
    the id of each owner's last feed, after which its posts are forgotten.
    `known` gives the owner, the id and the mark of the posts that the index has already.
    """

    def __init__(
        self, last_captures: Mapping[str, int], known: Iterable[tuple[str, str, str]]
    ) -> None:
        self._last_captures = last_captures
        self._marks: dict[str, dict[str, EntryMark]] = {}
        for owner, post, mark in known:
            self._marks.setdefault(owner, {})[post] = EntryMark(*json.loads(mark))

    def assign(
        self, owner: str, capture: int, marks: Sequence[EntryMark], keys: Sequence[str]
    ) -> list[str]:
        """An id for each entry of a feed. A new post's is its key, numbered if that is taken."""
        known = self._marks.setdefault(owner, {})
        earlier, matches = list(known), match_marks(list(known.values()), marks)
        posts, repeats = [], dict[str, int]()
        for n, (mark, key) in enumerate(zip(marks, keys, strict=True)):
            post = earlier[matches[n]] if n in matches else key
            while n not in matches and known.get(post, mark) != mark:
                repeats[key] = repeats.get(key, 1) + 1
                post = f"{key} {repeats[key]}"
            known[post] = mark
            posts.append(post)
        if capture >= self._last_captures.get(owner, 0):
            del self._marks[owner]
        return posts
