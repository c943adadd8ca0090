"""What earlier visits tell of each blog, and which blogs are due."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import groupby, pairwise
from operator import itemgetter
from typing import Any

from blogquality.analysis.changes.change_rate import ChangeRate, days
from blogquality.errors import Cause
from blogquality.storage.commits import Commit
from blogquality.storage.index.store import Index

DUE = 0.1
"""The urgency from which a visit is worth its requests."""
_VISITS = """
SELECT seed, kind, visited_at, reason, importance, alerts, post_times, pending, is_stale
FROM outcomes ORDER BY seed, visited_at
"""
_HEALTH = ("unreachable", "died", "parked", "back")
_RECENT_POSTS = 20


@dataclass(frozen=True)
class BlogState:
    """What a recrawl must know of a blog's earlier visits, as JSON data. Times are in days."""

    url: str
    measured_at: float
    feed_url: str | None
    has_ads: bool | None
    health: str
    """The last alert of `unreachable`, `died`, `parked` and `back`; `back` if there was none."""
    failures: int
    """Visits that failed in a row, up to now."""
    last_answer: float
    posts: list[float]
    """The times of the newest."""
    pending: list[str]
    """New posts that no visit has had the requests for."""
    is_stale: bool
    """Whether a change was seen, and the blog not measured since."""


@dataclass
class VisitHistory:
    """A blog's visits so far, from which its urgency and its state follow."""

    commit: Commit
    """The visit that gave the blog its row."""
    visits: list[dict[str, Any]]
    """Oldest first."""

    @property
    def posts(self) -> list[float]:
        return sorted(
            {time / 86_400 for visit in self.visits for time in visit["post_times"] or ()}
        )

    @property
    def failures(self) -> int:
        """In a row, up to now."""
        reasons = [visit["reason"] in ("unreachable", "timeout") for visit in reversed(self.visits)]
        return [*reasons, False].index(False)

    def state(self) -> BlogState:
        row, last = self.commit.load().features or {}, self.visits[-1]
        alerts = [alert["kind"] for visit in self.visits for alert in visit["alerts"] or ()]
        answered = [visit for visit in self.visits if not visit["reason"]] or self.visits
        feed_url, has_ads = row.get("feed_url"), row.get("commerce_has_ads")
        may_ask = isinstance(feed_url, str) and row.get("feed_status") != Cause.PRIVATE_ADDRESS
        return BlogState(
            url=self.commit.url or "",
            measured_at=days(self.commit.at),
            feed_url=str(feed_url) if may_ask else None,
            has_ads=None if has_ads is None else bool(has_ads),
            health=next((kind for kind in reversed(alerts) if kind in _HEALTH), "back"),
            failures=self.failures,
            last_answer=days(answered[-1]["visited_at"]),
            posts=self.posts[-_RECENT_POSTS:],
            pending=list(last["pending"] or ()),
            is_stale=bool(last["is_stale"]),
        )

    def change_rate(self) -> ChangeRate:
        times = [days(visit["visited_at"]) for visit in self.visits]
        sizes = [visit["importance"] or 0 for visit in self.visits[1:]]
        intervals = [(*pair, size) for pair, size in zip(pairwise(times), sizes, strict=True)]
        return ChangeRate(self.posts, intervals, times[0], times[-1])

    def urgency(self, now: float) -> float:
        last = self.visits[-1]
        owed = DUE * bool(last["pending"] or last["is_stale"]) * (not self.failures)
        return self.change_rate().expected(now) + owed


def histories_of(index: Index, commits: Iterable[Commit]) -> Iterator[VisitHistory]:
    index.update_captures()
    by_seed = {commit.seed.text: commit for commit in commits}
    for seed, visits in groupby(index.rows(_VISITS), itemgetter("seed")):
        if seed in by_seed:
            yield VisitHistory(by_seed[seed], list(visits))


def by_urgency(
    histories: Iterable[VisitHistory], weights: Mapping[str, float], now: float, *, everyone: bool
) -> list[VisitHistory]:
    """Those that are due. Weights, by URL, settle the order, and so who gets a short budget."""
    urgencies = ((history.urgency(now), history) for history in histories)
    due = [
        (u * weights.get(p.commit.url or "", 1), p) for u, p in urgencies if everyone or u >= DUE
    ]
    return [history for _, history in sorted(due, key=lambda pair: -pair[0])]
