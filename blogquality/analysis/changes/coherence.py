"""Coherent navigation: of the two captures around a time, choose the one likelier live then."""

from bisect import bisect_right
from collections.abc import Hashable, Sequence
from functools import cached_property
from itertools import pairwise

import numpy as np

from blogquality.analysis.changes.change_rate import Floats, WeeklyPattern

MODES = ("recent", "nearest", "coherent", "exact")
_UNDATED = 0.2
"""The changes that a feed knows nothing of, between two captures that differ."""


class CaptureSeries:
    """The captures of one page in order of time, from which one is chosen for a given moment.

    `times` and `posts` are in days. `contents` has a value for each capture, such as a digest, that
    is equal where the content is.
    """

    def __init__(
        self, times: Sequence[float], contents: Sequence[Hashable], posts: Sequence[float] = ()
    ) -> None:
        self._times, self._contents, self._posts = times, contents, np.sort(posts)

    def at(self, time: float, mode: str) -> int | None:
        """The index of the capture for a time. Before the first, `recent` mode gives None."""
        after = bisect_right(self._times, time)
        if mode == "recent" or after == len(self._times):
            return after - 1 if after else None
        if not after:
            return 0
        start, end = self._times[after - 1 : after + 1]
        if mode == "nearest" or self._contents[after - 1] == self._contents[after]:
            return after - (time - start <= end - time)
        return after - (
            self._changes(start, time, end - start) <= self._changes(time, end, end - start)
        )

    def _changes(self, start: float, end: float, gap: float) -> float:
        """The evidence for a change between two times, within a gap between captures."""
        dated = (self._published(end) - self._published(start)).sum()
        return float(
            _UNDATED * self._pattern.span(start, end) / gap + self._post_sensitivity * dated
        )

    def _published(self, time: float) -> Floats:
        """Each post's probability of being online. Static blogs go up well after their dates."""
        age = np.maximum(time - self._posts, 0)
        soon = np.where(self._posts % 1 == 0, 0.5, 0.02)
        return np.asarray(1 - 0.6 * np.exp(-age / soon) - 0.4 * np.exp(-age / 2))

    @cached_property
    def _intervals(self) -> list[tuple[float, float, float]]:
        pairs = zip(pairwise(self._times), pairwise(self._contents), strict=True)
        return [(start, end, float(old != new)) for (start, end), (old, new) in pairs]

    @cached_property
    def _post_sensitivity(self) -> float:
        """How reliably a new post changes the page: high for a home page, low for an imprint."""
        before = np.searchsorted(self._posts, self._times)
        changed = [k[2] for k, posts in zip(self._intervals, np.diff(before), strict=True) if posts]
        return ((sum(changed) + 1) / (len(changed) + 1)) ** 3

    @cached_property
    def _pattern(self) -> WeeklyPattern:
        return WeeklyPattern(
            self._posts.tolist() if self._post_sensitivity > 0.5 else [], self._intervals[-500:]
        )
