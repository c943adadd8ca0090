"""Merge what pages, feeds and APIs have given of a post's comments, at whatever times."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from enum import IntEnum
from typing import NamedTuple

from blogquality.extract.text.words import words
from blogquality.posts.comment import Comment

_UNDATED = datetime.min.replace(tzinfo=UTC)


class CommentOrigin(IntEnum):
    """Where comments were read. A higher value is trusted more for ids, dates and parents."""

    PAGE = 1
    LISTING = 2
    """An API or a feed."""
    COUNT = 3
    """A number alone. An API may give none of the comments that the blog counts."""


class CommentReading(NamedTuple):
    """The comments of one post in one response."""

    origin: CommentOrigin
    comments: Sequence[Comment] | None
    """None if it shows that there may be comments, but has none of them."""


def merged_comments(readings: Iterable[CommentReading]) -> list[Comment] | None:
    """Each comment that any reading has, once, oldest first. Give the readings oldest first.

    A comment stays though later readings lack it: they may be partial, or it was deleted.
    """
    thread, last = _Thread(), dict[CommentOrigin, bool]()
    for origin, comments in readings:
        last[origin] = comments is not None
        thread.add(comments or (), origin)
    return thread.oldest_first() or ([] if last and last[max(last)] else None)


class _Thread:
    def __init__(self) -> None:
        self._comments: list[Comment] = []
        self._origins: list[CommentOrigin] = []
        self._by_id: dict[str, list[int]] = {}
        self._by_text: dict[tuple[str | None, str], list[int]] = {}

    def add(self, comments: Sequence[Comment], origin: CommentOrigin) -> None:
        ids, taken = {comment.id for comment in comments}, set[int]()
        for comment in comments:
            place = self._place_of(comment, origin, ids, taken)
            if place is None:
                place = len(self._comments)
                self._comments.append(comment)
                self._origins.append(origin)
            else:
                is_trusted = origin >= self._origins[place]
                self._comments[place] = _updated(self._comments[place], comment, is_trusted)
                self._origins[place] = max(origin, self._origins[place])
            taken.add(place)
            for places in self._by_id.setdefault(comment.id, []), self._places_by_text(comment):
                places += [] if place in places else [place]

    def _places_by_text(self, comment: Comment) -> list[int]:
        return self._by_text.setdefault((comment.author, " ".join(words(comment.text))), [])

    def _place_of(
        self, new: Comment, origin: CommentOrigin, ids: set[str], taken: set[int]
    ) -> int | None:
        """By its id; or else by its words, for a page may lack ids, and a move renumbers them."""
        for place in self._by_id.get(new.id, ()):
            if not _is_another(self._comments[place], new):
                return place
        for place in self._places_by_text(new):
            saved = self._comments[place]
            is_other_source = origin is not self._origins[place]
            is_same_time = new.published_at is not None and new.published_at == saved.published_at
            is_free = place not in taken and saved.id not in ids
            is_numbered = saved.id.isdigit() and new.id.isdigit()
            if is_free and (is_same_time or (is_other_source and not is_numbered)):
                return place
        return None

    def oldest_first(self) -> list[Comment]:
        """One without a date stays after the one that it was found after."""
        ids, dated, at = list[str](), [], _UNDATED
        for place, comment in enumerate(self._comments):
            is_first = self._by_id[comment.id][0] == place
            ids.append(comment.id if is_first else f"{comment.id}-{place}")
        for own, comment in zip(ids, self._comments, strict=True):
            parents = self._by_id.get(comment.parent_id or "")
            parent = ids[parents[0]] if parents else comment.parent_id
            at = comment.published_at or at
            dated.append(
                (at, replace(comment, id=own, parent_id=None if parent == own else parent))
            )
        return [comment for _, comment in sorted(dated, key=lambda pair: pair[0])]


def _is_another(saved: Comment, new: Comment) -> bool:
    """Whether its id was given to another comment, as on a blog that was set up anew."""
    if not (saved.published_at and new.published_at) or saved.author == new.author:
        return False
    is_far = abs((saved.published_at - new.published_at).total_seconds()) > 2 * 86_400
    return is_far and not _is_edit(saved.text, new.text)


def _is_edit(saved: str, new: str) -> bool:
    """False for a notice of removal, and for the mere beginning of the saved text."""
    was, now = words(saved), words(new)
    if len(now) < len(was) and now == was[: len(now)]:
        return False
    return 2 * len(set(was) & set(now)) >= len(set(was)) and bool(new or not saved)


def _updated(saved: Comment, new: Comment, is_trusted: bool) -> Comment:
    """The later text if it is an edit, and the other fields from the better source."""
    is_edit = _is_edit(saved.text, new.text)
    is_reworded = words(saved.text) != words(new.text)
    is_first_listed = is_trusted and saved.published_at != new.published_at
    body = new if is_edit and (is_trusted or is_reworded) else saved
    better, other = (new, saved) if is_trusted and (is_edit or is_first_listed) else (saved, new)
    return Comment(
        id=better.id,
        parent_id=better.parent_id or other.parent_id,
        kind="pingback" if "pingback" in (saved.kind, new.kind) else "comment",
        author=better.author or other.author,
        author_url=better.author_url or other.author_url,
        published_at=better.published_at or other.published_at,
        text=body.text,
        markdown=body.markdown,
    )
