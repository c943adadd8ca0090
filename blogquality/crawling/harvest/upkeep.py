"""Keep harvested blogs complete: the sweeps that `watch` makes after its checks."""

from collections.abc import Iterable, Iterator
from datetime import UTC, datetime, timedelta

from xxhash import xxh3_64_hexdigest

from blogquality.crawling.harvest.harvests import HarvestPlanner
from blogquality.crawling.harvest.plan import HarvestOptions, HarvestPlan, home_of
from blogquality.crawling.sources.base import VisitSpec
from blogquality.errors import Cause
from blogquality.storage import memos
from blogquality.storage.commits import Commit
from blogquality.storage.fold import Verdict
from blogquality.storage.folder import Collection
from blogquality.storage.index.store import Index
from blogquality.storage.outcome import Outcome

_READ_THROUGH = timedelta(days=30)
_DAILY = timedelta(hours=23)
"""Just under a day, so that a daily run never skips one."""
_AT_ONCE = 64
_LAST_NEWS = """
SELECT seed, max(visited_at) AS at FROM outcomes WHERE new_posts + edited_posts > 0 GROUP BY seed
"""


def harvested_blogs(collection: Collection, verdicts: Iterable[Verdict]) -> list[Commit]:
    """Those that have a row, and those that lack one only for want of a feed."""
    harvested = collection.commits.batches_by_seed()
    blogs = (k.commit for k in verdicts if k.reason in (None, Cause.NOT_A_BLOG))
    blogs = (k for k in blogs if not k.rejection or k.seed.text in harvested)
    return [
        commit
        for commit in blogs
        if collection.commits.batches_of(home_of(commit), commit.seed.text)
    ]


class HarvestUpkeep:
    """One round's sweeps. A harvested blog gets one if its feed has had news since its last, if
    that is unfinished, or if its listings have not been read to their ends for a month.

    A blog without a feed gets one a day, or with `everyone` in each round. As often, a blog that
    lists its recent comments is asked for them.
    """

    def __init__(
        self,
        collection: Collection,
        index: Index,
        blogs: list[Commit],
        now: datetime,
        *,
        everyone: bool,
    ) -> None:
        self._harvests, self._index = HarvestPlanner(collection, index), index
        self._collection, self._everyone, self._now = collection, everyone, now
        self._due = self._begin_sweeps(blogs)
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
            plan.close()
        return None

    def add(self, outcome: Outcome) -> None:
        """A batch that got nowhere, for lack of requests, ends its blog's turn."""
        plan = self._busy.pop(outcome.seed.text)
        plan.add(outcome)
        if outcome.harvest and (outcome.harvest.steps or outcome.harvest.comments):
            self._idle.append(plan)

    def _begin_sweeps(self, commits: list[Commit]) -> Iterator[HarvestPlan]:
        if not commits:
            return
        self._index.update_captures()
        news = {row["seed"]: row["at"].replace(tzinfo=UTC) for row in self._index.rows(_LAST_NEWS)}
        for commit in commits:
            if self._collection.commits.is_hijacked(commit) and not commit.rejection:
                continue  # its checks will find out if it is back
            swept_at, read_through_at, is_unfinished, comments_at = self._last_sweep(commit)
            needs_full_sweep = is_unfinished or self._now - read_through_at > _READ_THROUGH
            may_have_news = news.get(commit.seed.text, swept_at) > swept_at
            if commit.rejection:
                may_have_news = self._everyone or self._now - swept_at > _DAILY
            if needs_full_sweep or may_have_news:
                plan = self._plan(commit)
                plan.is_brief = not needs_full_sweep
                plan.begin()
                yield plan
            elif comments_at and (self._everyone or self._now - comments_at > _DAILY):
                plan = self._plan(commit)
                plan.is_brief = True
                plan.comments.begin(is_brief=True)
                yield plan

    def _plan(self, commit: Commit) -> HarvestPlan:
        return self._harvests.plan(commit, HarvestOptions(is_upkeep=True))

    def _last_sweep(self, commit: Commit) -> tuple[datetime, datetime, bool, datetime | None]:
        """When the last sweep began, when the last full one did, whether it is unfinished, and when
        the blog's listing of recent comments was last looked at, if it has one.

        A plan is folded from all of a blog's batches, so this is kept until the blog has another.
        """
        batches = self._collection.commits.batches_of(home_of(commit), commit.seed.text)
        stamp = f"{commit.id} of {len(batches)} {batches[-1].at}"
        name = xxh3_64_hexdigest(commit.seed.text.encode(errors="replace"))
        path = self._collection.path / "index" / "sweeps" / f"{name}.json"
        if not (kept := memos.recall(path, stamp)):
            plan = self._plan(commit)
            times = (str(at or commit.at) for at in (plan.swept_at, plan.read_through_at))
            comments_at = str(plan.comments.begun_at) if plan.comments.lists_news else None
            memos.keep(path, stamp, kept := [*times, plan.is_unfinished, comments_at])
            plan.close()
        time = datetime.fromisoformat
        return time(kept[0]), time(kept[1]), kept[2], kept[3] and time(kept[3])
