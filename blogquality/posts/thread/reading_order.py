"""Comments in the order in which one reads them, each reply under what it answers."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime, time
from typing import NamedTuple

from blogquality.posts.comment import Comment

_MAX_DEPTH = 5


class ThreadedComment(NamedTuple):
    """A comment, and its place in a thread."""

    comment: Comment
    depth: int
    """How far to indent it. Deep replies are indented no further, to leave room for the text."""
    answers: Comment | None
    """Its parent, where the indent does not show which that is."""

    @property
    def name(self) -> str:
        return name_of(self.comment)

    @property
    def when(self) -> str | None:
        return _written(self.comment.published_at) if self.comment.published_at else None


def threaded(comments: Sequence[Comment]) -> Iterator[ThreadedComment]:
    """Every comment once. One whose parent is missing, or is a reply to it, stands alone."""
    places = {comment.id: n for n, comment in enumerate(comments)}
    replies = defaultdict[int | None, list[int]](list)
    for n, comment in enumerate(comments):
        replies[places.get(comment.parent_id or "")].append(n)
    seen: set[int] = set()
    waiting: list[tuple[int, int, Comment | None]]
    waiting = [(n, 0, None) for n in reversed([*replies[None], *range(len(comments))])]
    while waiting:
        n, depth, parent = waiting.pop()
        if n not in seen:
            seen.add(n)
            answers = parent if depth > _MAX_DEPTH else None
            yield ThreadedComment(comments[n], min(depth, _MAX_DEPTH), answers)
            waiting += ((reply, depth + 1, comments[n]) for reply in reversed(replies[n]))


def name_of(comment: Comment) -> str:
    return comment.author or ("Another site" if comment.kind == "pingback" else "Anonymous")


def _written(at: datetime) -> str:
    """A date without a time is stored as midnight."""
    if at.time() == time():
        return f"{at:%Y-%m-%d}"
    return f"{at:%Y-%m-%d %H:%M} UTC{at.isoformat()[-6:] if at.utcoffset() else ''}"
