"""What earlier visits tell of each blog, and which blogs are due."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import groupby, pairwise, takewhile
from operator import itemgetter
from typing import Any

from blogquality.analysis.changes.change_rate import ChangeRate, days
from blogquality.crawling.recrawl.state import BlogState
from blogquality.errors import Cause
from blogquality.extract import urls
from blogquality.features.status import LIVE
from blogquality.posts.marks import EntryMark
from blogquality.sites.placeholder_hosts import is_placeholder
from blogquality.storage.commits import SAMPLE_ROLES, Commit, load_outcome
from blogquality.storage.index.cells import naive
from blogquality.storage.index.store import Index
from blogquality.storage.outcome import Outcome
from blogquality.storage.sightings import ALERT_OF, is_down
from blogquality.storage.warc import DamagedRecord

DUE = 0.1
"""The urgency from which a visit is worth its requests."""
_VISITS = """
SELECT seed, kind, visited_at, reason, detail, importance, post_times, pending, is_stale,
    is_partial, has_entries, file, "offset"
FROM outcomes WHERE kind <> 'harvest' AND seed IN (FROM unnest(?)) ORDER BY seed, visited_at
"""
_RECENT_POSTS = 20
_PROMPT_RETRY_DAYS = 1 / 24
_LIVELY_DAYS = 30
_SETTLED_REASONS = (Cause.ALIAS, Cause.DUPLICATE, Cause.FILTERED, Cause.ROBOTS)
_GOOD = (200, 301, 304, 308)
VisitRow = dict[str, Any]


@dataclass
class VisitHistory:
    """A blog's visits so far, from which its urgency and its state follow."""

    commit: Commit
    """The visit that gave the blog its row."""
    visits: list[VisitRow]
    """Oldest first."""
    status: str = LIVE
    """The blog's `site_status`."""
    is_frugal: bool = False
    """Whether the next visit should do no more than it must to see if the blog has changed."""

    @property
    def posts(self) -> list[float]:
        return sorted(
            {time / 86_400 for visit in self.visits for time in visit["post_times"] or ()}
        )

    def state(self, standing: Outcome) -> BlogState:
        """`standing` is the outcome of `commit`."""
        last = self.visits[-1]
        row, marked = standing.features or {}, self._last_marked()
        answered = [visit for visit in self.visits if not _had_trouble(visit)] or self.visits
        has_ads = row.get("commerce_has_ads")
        worked, failed = _sampled_urls(standing)
        is_compared = marked is None or marked is last or last["importance"] is not None
        return BlogState(
            url=self.commit.url or "",
            request_url=standing.redirected_from or self.commit.url or "",
            first_visit=days(self.visits[0]["visited_at"]),
            measured_at=days(self.commit.at),
            is_partial=standing.is_partial,
            worked=worked,
            failed=failed,
            platform=str(row.get("generator") or ""),
            feed_url=_feed_to_check(standing),
            has_feed=row.get("feed_status") == "ok",
            comments_url=_lively_comments_url(standing),
            has_ads=None if has_ads is None else bool(has_ads),
            health=ALERT_OF.get(self.status, "back"),
            failures=self._streak(lambda visit: is_down(visit["reason"], visit["detail"])),
            troubles=self._streak(_had_trouble),
            partials=self._streak(lambda visit: visit["is_partial"] and not visit["reason"]),
            is_settled=is_compared and not (_had_trouble(last) or last["is_stale"]),
            last_answer=days(answered[-1]["visited_at"]),
            posts=self.posts[-_RECENT_POSTS:],
            entries=self._marks(marked, standing) if marked else None,
            pending=list(last["pending"] or ()),
            is_stale=self._is_stale(),
            kind=str(row["judged_kind"] or "") if "judged_kind" in row else None,
            is_frugal=self.is_frugal,
        )

    def _last_marked(self) -> VisitRow | None:
        """A crawl's later visits do not count: what they find new is still for `watch` to tell."""
        marked = [visit for visit in self.visits if visit["has_entries"]]
        watched = [visit for visit in marked if visit["importance"] is not None]
        return watched[-1] if watched else next(iter(marked), None)

    def _marks(self, visit: VisitRow, standing: Outcome) -> list[EntryMark] | None:
        if (visit["file"], visit["offset"]) == (self.commit.path.name, self.commit.offset):
            return standing.entries
        try:
            return load_outcome(self.commit.path.with_name(visit["file"]), visit["offset"]).entries
        except DamagedRecord:
            return None

    def _is_stale(self) -> bool:
        """Also if damage to the archive has cost the blog a later row."""
        whole = (
            k for k in self.visits if k["kind"] == "full" and not (k["reason"] or k["is_partial"])
        )
        has_lost_row = any(visit["visited_at"] > naive(self.commit.at) for visit in whole)
        last = self.visits[-1]
        if self.is_frugal and self.commit.has_feed:  # a few missing samples are not worth a visit
            return has_lost_row or (
                bool(last["is_stale"]) and last["visited_at"] > naive(self.commit.at)
            )
        return bool(last["is_stale"]) or self.commit.is_partial or has_lost_row

    def _streak(self, holds: Callable[[VisitRow], object]) -> list[float]:
        """The times of the visits of which this holds in a row, up to now; oldest first."""
        return [days(k["visited_at"]) for k in takewhile(holds, reversed(self.visits))][::-1]

    def change_rate(self) -> ChangeRate:
        times = [days(visit["visited_at"]) for visit in self.visits]
        sizes = [visit["importance"] or 0 for visit in self.visits[1:]]
        intervals = [(*pair, size) for pair, size in zip(pairwise(times), sizes, strict=True)]
        return ChangeRate(self.posts, intervals, times[0], times[-1])

    def urgency(self, now: float) -> float:
        return self.change_rate().expected(now) + DUE * self._is_owed_a_visit(now)

    def _is_owed_a_visit(self, now: float) -> bool:
        """What was left undone is tried again at once, and ever less often if it stays so."""
        undone = self._streak(lambda k: _had_trouble(k) or k["is_stale"] or k["pending"])
        if not undone:
            return self._is_stale()
        return now - undone[-1] >= (undone[-1] - undone[0]) / 2 - _PROMPT_RETRY_DAYS


def _had_trouble(visit: VisitRow) -> bool:
    return visit["is_partial"] or visit["reason"] not in (None, *_SETTLED_REASONS)


def _sampled_urls(standing: Outcome) -> tuple[list[str], list[str]]:
    """The sampled URLs that answered the visit that gave the row, and those that did not."""
    last = {fetch["url"]: fetch for fetch in standing.fetches if fetch["role"] in SAMPLE_ROLES}
    is_good = {u: k.get("status") in _GOOD and "failure" not in k for u, k in last.items()}
    return [u for u in last if is_good[u]], [u for u in last if not is_good[u]]


def _feed_to_check(standing: Outcome) -> str | None:
    """A stored row may have a link to `localhost` as it was written, in place of the feed's URL."""
    row, home = standing.features or {}, standing.url
    url, status = row.get("feed_url"), row.get("feed_status")
    if not (isinstance(url, str) and home):
        return None
    if status != "ok" and is_placeholder(url, home):
        return urls.moved_to(url, home)
    return None if status == Cause.PRIVATE_ADDRESS else url


def _lively_comments_url(standing: Outcome) -> str | None:
    """The comments feed of a blog that has had a comment of late."""
    age = (standing.features or {}).get("comment_feed_last_age_days")
    if not isinstance(age, float) or age > _LIVELY_DAYS:
        return None
    answers = (k for k in standing.fetches if k.get("status") in (200, 304))
    return next((k["url"] for k in answers if k["role"] == "comments feed"), None)


def histories_of(
    index: Index, commits: Iterable[Commit], statuses: Mapping[str, str], *, is_frugal: bool = False
) -> Iterator[VisitHistory]:
    """`statuses` has, by their identities, the blogs that are not live."""
    by_seed = {commit.seed.text: commit for commit in commits}
    for seed, visits in groupby(index.rows(_VISITS, [[*by_seed, ""]]), itemgetter("seed")):
        if commit := by_seed.get(seed):
            status = statuses.get(commit.identity or "", LIVE)
            yield VisitHistory(commit, list(visits), status, is_frugal)


def by_urgency(
    histories: Iterable[VisitHistory], weights: Mapping[str, float], now: float, *, everyone: bool
) -> list[VisitHistory]:
    """Those that are due. Weights, by URL, settle the order, and so who gets a short budget."""
    urgencies = ((history.urgency(now), history) for history in histories)
    due = [
        (u * weights.get(p.commit.url or "", 1), p) for u, p in urgencies if everyone or u >= DUE
    ]
    return [history for _, history in sorted(due, key=lambda pair: -pair[0])]
