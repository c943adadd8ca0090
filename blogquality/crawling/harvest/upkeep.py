"""Keep harvested blogs complete: the sweeps that `watch` makes after its checks."""

from collections.abc import Iterable, Iterator
from datetime import UTC, datetime, timedelta

from xxhash import xxh3_64_hexdigest

from blogquality.crawling.harvest.harvests import HarvestPlanner
from blogquality.crawling.harvest.plan import HarvestOptions, HarvestPlan
from blogquality.crawling.sources.base import VisitSpec
from blogquality.storage import memos
from blogquality.storage.commits import Commit
from blogquality.storage.folder import Collection
from blogquality.storage.index.store import Index
from blogquality.storage.outcome import Outcome

_READ_THROUGH = timedelta(days=30)
_AT_ONCE = 64
_LAST_NEWS = """
SELECT seed, max(visited_at) AS at FROM outcomes WHERE new_posts + edited_posts > 0 GROUP BY seed
"""


class HarvestUpkeep:
    """One round's sweeps. A harvested blog gets one if its feed has had news since its last, if
    that is unfinished, or if its listings have not been read to their ends for a month.
    """

    def __init__(
        self, collection: Collection, index: Index, rows: Iterable[Commit], now: datetime
    ) -> None:
        self._harvests, self._index, self._now = HarvestPlanner(collection, index), index, now
        self._collection = collection
        harvested = [commit for commit in rows if collection.commits.batches_of(commit.url)]
        self._due = self._begin_sweeps(harvested)
        self._idle: list[HarvestPlan] = []
        self._busy: dict[str, HarvestPlan] = {}

    def close(self) -> None:
        self._harvests.close()

    @property
    def is_busy(self) -> bool:
        return bool(self._busy)

    def next_spec(self) -> VisitSpec | None:
        """None if no blog has a batch that can start now."""
        while self._idle or len(self._busy) < _AT_ONCE:
            if not (plan := self._idle.pop(0) if self._idle else next(self._due, None)):
                break
            if spec := self._harvests.next_spec(plan):
                self._busy[spec.seed.text] = plan
                return spec
            plan.frontier.close()
        return None

    def add(self, outcome: Outcome) -> None:
        """A batch that got nowhere, for lack of requests, ends its blog's turn."""
        plan = self._busy.pop(outcome.seed.text)
        plan.add(outcome)
        if outcome.harvest and outcome.harvest.steps:
            self._idle.append(plan)

    def _begin_sweeps(self, commits: list[Commit]) -> Iterator[HarvestPlan]:
        if not commits:
            return
        self._index.update_captures()
        news = {row["seed"]: row["at"].replace(tzinfo=UTC) for row in self._index.rows(_LAST_NEWS)}
        for commit in commits:
            swept_at, read_through_at, is_unfinished = self._last_sweep(commit)
            needs_full_sweep = is_unfinished or self._now - read_through_at > _READ_THROUGH
            if needs_full_sweep or news.get(commit.seed.text, swept_at) > swept_at:
                plan = self._plan(commit)
                plan.is_brief = not needs_full_sweep
                plan.begin()
                yield plan

    def _plan(self, commit: Commit) -> HarvestPlan:
        return self._harvests.plan(commit, HarvestOptions(is_upkeep=True))

    def _last_sweep(self, commit: Commit) -> tuple[datetime, datetime, bool]:
        """When the last sweep began, when the last full one did, and whether it is unfinished.

        A plan is folded from all of a blog's batches, so this is kept until the blog has another.
        """
        batches = self._collection.commits.batches_of(commit.url)
        stamp = f"{commit.id} {len(batches)} {batches[-1].at}"
        name = xxh3_64_hexdigest(commit.seed.text.encode(errors="replace"))
        path = self._collection.path / "index" / "sweeps" / f"{name}.json"
        if not (kept := memos.recall(path, stamp)):
            plan = self._plan(commit)
            times = (str(at or commit.at) for at in (plan.swept_at, plan.read_through_at))
            memos.keep(path, stamp, kept := [*times, plan.is_unfinished])
            plan.frontier.close()
        return datetime.fromisoformat(kept[0]), datetime.fromisoformat(kept[1]), kept[2]
