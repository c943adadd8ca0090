"""What earlier visits tell of each blog, and which blogs are due."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby, pairwise
from operator import itemgetter
from typing import Any

from blogquality.analysis.changes.change_rate import ChangeRate, days
from blogquality.storage.commits import Commit
from blogquality.storage.index.store import Index

DUE = 0.1
"""The urgency from which a visit is worth its requests."""
_VISITS = """
SELECT seed, kind, visited_at, reason, importance, alerts, post_times, pending, is_stale
FROM outcomes ORDER BY seed, visited_at
"""
_STATES = ("unreachable", "died", "parked", "back")


@dataclass
class VisitHistory:
    commit: Commit
    """The visit that gave the blog its row."""
    visits: list[dict[str, Any]]
    """Oldest first."""

    @cached_property
    def posts(self) -> list[float]:
        return sorted(
            {time / 86_400 for visit in self.visits for time in visit["post_times"] or ()}
        )

    @property
    def last_answer(self) -> float:
        answered = [visit for visit in self.visits if not visit["reason"]] or self.visits
        return days(answered[-1]["visited_at"])

    @property
    def failures(self) -> int:
        """In a row, up to now."""
        reasons = [visit["reason"] in ("unreachable", "timeout") for visit in reversed(self.visits)]
        return [*reasons, False].index(False)

    @property
    def state(self) -> str:
        kinds = [alert["kind"] for visit in self.visits for alert in visit["alerts"] or ()]
        return next((kind for kind in reversed(kinds) if kind in _STATES), "back")

    @property
    def pending(self) -> list[str]:
        """New posts that no visit has had the requests for."""
        return list(self.visits[-1]["pending"] or ())

    @property
    def is_stale(self) -> bool:
        """Whether a change was seen, and the blog not measured since."""
        return bool(self.visits[-1]["is_stale"])

    def rhythm(self) -> ChangeRate:
        times = [days(visit["visited_at"]) for visit in self.visits]
        sizes = [visit["importance"] or 0 for visit in self.visits[1:]]
        intervals = [(*pair, size) for pair, size in zip(pairwise(times), sizes, strict=True)]
        return ChangeRate(self.posts, intervals, times[0], times[-1])

    def urgency(self, now: float) -> float:
        owed = DUE * (bool(self.pending) or self.is_stale) * (not self.failures)
        return self.rhythm().expected(now) + owed


def pasts_of(index: Index, commits: Iterable[Commit]) -> Iterator[VisitHistory]:
    index.update_captures()
    by_seed = {commit.seed.text: commit for commit in commits}
    for seed, visits in groupby(index.rows(_VISITS), itemgetter("seed")):
        if seed in by_seed:
            yield VisitHistory(by_seed[seed], list(visits))


def by_urgency(
    pasts: Iterable[VisitHistory], weights: Mapping[str, float], now: float, *, everyone: bool
) -> list[VisitHistory]:
    """Those that are due. Weights, by URL, settle the order, and so who gets a short budget."""
    urgencies = ((past.urgency(now), past) for past in pasts)
    due = [
        (u * weights.get(p.commit.url or "", 1), p) for u, p in urgencies if everyone or u >= DUE
    ]
    return [past for _, past in sorted(due, key=lambda pair: -pair[0])]
