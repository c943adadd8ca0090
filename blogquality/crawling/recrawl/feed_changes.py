"""What is new in a feed, compared with the entries that earlier visits have seen."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Self

from blogquality.extract.feeds.feed import Entry
from blogquality.posts.marks import EntryMark, match_marks

_REMEMBERED = 200
"""Entries that have left the feed, in case a stale cache or a deletion brings them back."""
_MANY_OLD_ENTRIES = 5
_NEARLY_ALL = 0.8


@dataclass
class FeedChanges:
    """The differences between a feed's entries and those that were known."""

    new: list[Entry] = field(default_factory=list)
    edited: list[Entry] = field(default_factory=list)
    resurfaced: list[Entry] = field(default_factory=list)
    """Unknown, but old: the feed has grown longer, or a deletion has made room for them."""
    has_new_comments: bool = False
    has_gap: bool = False
    """Whether posts may lie between the known entries and these."""
    marks: list[EntryMark] = field(default_factory=list)
    """What to remember."""

    @classmethod
    def of(
        cls, known: Sequence[EntryMark], entries: Sequence[Entry], marks: Sequence[EntryMark]
    ) -> Self:
        """`marks` are those of `entries`."""
        matches = match_marks(known, marks)
        matched = set(matches.values())
        gone = [mark for n, mark in enumerate(known) if n not in matched]
        unknown = [n for n in range(len(marks)) if n not in matches]
        old = _resurfaced(known, marks, unknown, has_lost_some=bool(gone))
        pairs = {n: (known[earlier], marks[n]) for n, earlier in matches.items()}
        edited = _changed(pairs, "title", 3) | _changed(pairs, "text", 3)
        return cls(
            new=[entries[n] for n in unknown if n not in old],
            edited=[entries[n] for n in sorted(edited | _changed(pairs, "updated", 2))],
            resurfaced=[entries[n] for n in sorted(old)],
            has_new_comments=any(was.comments != now.comments for was, now in pairs.values()),
            has_gap=bool(known and marks) and not matches and not _overlap_in_time(known, marks),
            marks=[*marks, *gone[:_REMEMBERED]],
        )


def _dates(marks: Sequence[EntryMark]) -> list[int]:
    return [mark.date for mark in marks if mark.date is not None]


def _overlap_in_time(known: Sequence[EntryMark], marks: Sequence[EntryMark]) -> bool:
    before, now = _dates(known), _dates(marks)
    return bool(before and now) and min(now) < max(before)


def _resurfaced(
    known: Sequence[EntryMark],
    marks: Sequence[EntryMark],
    unknown: list[int],
    *,
    has_lost_some: bool,
) -> set[int]:
    """A lone old entry in a feed that has lost none is a new post with an early date."""
    oldest = min(_dates(known), default=0)
    old = {n for n in unknown if (date := marks[n].date) is not None and 0 < date < oldest}
    return old if has_lost_some or len(old) >= _MANY_OLD_ENTRIES else set()


def _changed(pairs: dict[int, tuple[EntryMark, EntryMark]], name: str, several: int) -> set[int]:
    """If several have changed and nearly all, it is the feed's template or its build time."""
    values = {n: (getattr(was, name), getattr(now, name)) for n, (was, now) in pairs.items()}
    changed = {n for n, (was, now) in values.items() if was != now and now is not None}
    return set() if len(changed) >= max(several, _NEARLY_ALL * len(pairs)) else changed
