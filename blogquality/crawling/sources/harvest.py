"""The visits of a harvest: for each blog a first visit if it has no row, and then its batches."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from datetime import UTC, datetime

from blogquality.crawling.harvest.harvests import HarvestPlanner
from blogquality.crawling.harvest.plan import HarvestOptions, HarvestPlan, home_of
from blogquality.crawling.harvest.recovery.survey import Recovery, Survey
from blogquality.crawling.harvest.report_files import ReportFiles
from blogquality.crawling.sink import CollectionSink, CommittedVisit
from blogquality.crawling.sources.base import Progress, VisitSource, VisitSpec
from blogquality.crawling.sources.seed_list import SeedListSource
from blogquality.errors import Cause
from blogquality.extract import urls
from blogquality.storage import warc
from blogquality.storage.commits import Commit
from blogquality.storage.fold import Verdict
from blogquality.storage.seed import Seed
from blogquality.storage.state import HARVEST_RUN, StateFile

_RECOVERIES_AT_ONCE = 4
"""An archive answers one request at a time, and each blog holds its index in memory."""
_HAS_FOUND_BLOG = (Cause.ALIAS, Cause.DUPLICATE, Cause.FILTERED)


class BlogList(VisitSource):
    """The seeds of a harvest. Each stands for a whole blog, which one machine harvests."""

    def __init__(self, seeds: Sequence[Seed]) -> None:
        self.seeds = seeds
        self.finished: dict[str, Commit] = {}

    async def __aiter__(self) -> AsyncIterator[VisitSpec]:
        for seed in self.seeds:
            yield VisitSpec(seed)

    def done(self, receipt: CommittedVisit) -> None:
        self.finished[receipt.commit.seed.text] = receipt.commit

    def progress(self) -> Progress:
        return Progress(len(self.finished), len(self.seeds))


class HarvestSource(VisitSource):
    """Harvests the blogs that `blogs` gives, at most `capacity` at once and a batch at a time.

    `blogs` is a `BlogList` of `seeds`, or a Redis queue around it, and hears of a blog at its end.
    """

    def __init__(
        self,
        seeds: Sequence[Seed],
        blogs: VisitSource,
        sink: CollectionSink,
        options: HarvestOptions,
        capacity: int,
    ) -> None:
        self._blogs, self._sink, self._options = blogs, sink, options
        self.first_visits = SeedListSource(seeds, sink, retry=True)
        self.reports = ReportFiles(sink.folder)
        self.archive = options.recovery.archive.name if options.recovery else None
        self.began_at = datetime.now(UTC)
        self._harvests = HarvestPlanner(sink.collection)
        self._run_file = StateFile(sink.folder / HARVEST_RUN)
        self._resumes: datetime | None = None
        """When the stopped run began that this one finishes."""
        self._room = asyncio.Semaphore(_RECOVERIES_AT_ONCE if options.recovery else capacity)
        self._specs: asyncio.Queue[VisitSpec | None] = asyncio.Queue()
        self._awaited: dict[str, asyncio.Future[CommittedVisit]] = {}
        self._taken: set[str] = set()
        self._verdicts: dict[str, Verdict] = {}
        self._rows: dict[str | None, Commit] = {}
        self._plans: dict[HarvestPlan, int] = {}
        """The blogs that are being harvested, each with the number of its known posts."""
        self._posts_of_finished = 0

    async def __aiter__(self) -> AsyncIterator[VisitSpec]:
        self._note_beginning()
        harvesting = asyncio.create_task(self._harvest_all())
        harvesting.add_done_callback(lambda _: self._specs.put_nowait(None))
        try:
            while spec := await self._specs.get():
                yield spec
            harvesting.result()
            self._run_file.update({"began": None})
        finally:
            harvesting.cancel()

    def _note_beginning(self) -> None:
        asked: list[object] = [self._options.assets, self._options.max_posts]
        asked += [True] * self._options.text_only
        if recovery := self._options.recovery:
            asked += [recovery.archive.name, str(recovery.until)]
        stopped = self._run_file.read()
        if "began" in stopped and stopped.get("options") == asked:
            self._resumes = datetime.fromisoformat(stopped["began"])
        else:
            self._run_file.update({"began": warc.format_time(self.began_at), "options": asked})

    async def _harvest_all(self) -> None:
        self._verdicts = {k.commit.id: k for k in self._sink.verdicts}
        listed = {seed.text for seed in self.first_visits.seeds}
        rows = (k.commit for k in self._sink.verdicts if not k.reason)
        self._rows = {k.identity: k for k in rows if k.seed.text not in listed}
        async with asyncio.TaskGroup() as tasks:
            async for spec in self._blogs:
                await self._room.acquire()
                tasks.create_task(self._harvest(spec.seed))

    async def _harvest(self, seed: Seed) -> None:
        commits, recovery, survey = self._sink.collection.commits, self._options.recovery, None
        if recovery and seed.url:
            survey = await self._survey(seed, recovery)
        elif self._needs_visit(seed):
            await self._make(VisitSpec(seed))
        commit = self._original_of(commits[seed.text])
        if why := (survey and survey.problem) or self._rejection(commit):
            self.reports.reject(commits[seed.text], why, is_live=not recovery)
        else:
            self._taken.add(urls.identity(home_of(commit) or ""))
            await self._sweep(self._harvests.plan(commit, self._options, survey))
        own = commits[seed.text]
        self._blogs.done(CommittedVisit(own, own.load(), 0))
        self._room.release()

    async def _survey(self, seed: Seed, recovery: Recovery) -> Survey:
        """Find the blog in the archive, and give it a row unless it has one."""
        survey = self._harvests.survey(seed, recovery)
        while spec := survey.next_spec(seed):
            receipt = await self._make(spec)
            survey.add(receipt.commit, receipt.outcome)
        if _lacks_row(self._sink.collection.commits.get(seed.text), survey):
            await self._make(VisitSpec(seed, details=survey.details))
        return survey

    def _original_of(self, commit: Commit) -> Commit:
        """The row of an earlier run, if the seed is another URL of its blog."""
        is_alias = commit.rejection and commit.rejection.cause is Cause.ALIAS
        is_alias = is_alias and not commit.load().redirected_from  # or it is a passing detour
        if is_alias and commit.url:
            return self._rows.get(urls.identity(commit.url), commit)
        return commit

    def _rejection(self, commit: Commit) -> str | None:
        """By the tables, or by the visit itself if they were written before it."""
        home, verdict = home_of(commit), self._verdicts.get(commit.id)
        if commit.rejection and not home:
            return f"{commit.rejection.cause}: {commit.rejection.detail}"
        if verdict and verdict.reason and not commit.rejection:
            return f"{verdict.reason}: {verdict.detail}"
        is_taken = urls.identity(home or "") in self._taken
        return "alias: the same blog as another seed" if is_taken else None

    def _needs_visit(self, seed: Seed) -> bool:
        commit = self._sink.collection.commits.get(seed.text)
        is_of_this_run = commit and self._resumes and commit.at > self._resumes
        return not is_of_this_run and self.first_visits.needs_visit(seed)

    async def _sweep(self, plan: HarvestPlan) -> None:
        self._plans[plan] = 0
        is_done = self._resumes and plan.swept_at and plan.swept_at > self._resumes
        if plan.is_unfinished or not is_done:
            plan.begin()
        while spec := self._harvests.next_spec(plan):
            self._plans[plan] = plan.known_post_count
            plan.add((await self._make(spec)).outcome)
        self.reports.add(plan)
        del self._plans[plan]
        self._posts_of_finished += plan.frontier.posts
        plan.close()

    async def _make(self, spec: VisitSpec) -> CommittedVisit:
        committed = self._awaited[spec.seed.text] = asyncio.Future[CommittedVisit]()
        self._specs.put_nowait(spec)
        return await committed

    def done(self, receipt: CommittedVisit) -> None:
        if not (committed := self._awaited.pop(receipt.commit.seed.text)).done():
            committed.set_result(receipt)

    def progress(self) -> Progress:
        return self._blogs.progress()

    def post_progress(self) -> Progress:
        """The posts that are saved, in this run or earlier, of those that are known so far."""
        done = sum(plan.frontier.posts for plan in self._plans)
        known = max(done, sum(self._plans.values()))
        return Progress(self._posts_of_finished + done, self._posts_of_finished + known)

    async def close(self) -> None:
        try:
            for plan in self._plans:
                self.reports.add(plan)
            self.reports.write(self._sink.collection.labels)
        finally:
            self._harvests.close()
            await self._blogs.close()


def _lacks_row(commit: Commit | None, survey: Survey) -> bool:
    """Whether a seed has had no live visit that found its blog, and no visit since the survey."""
    if commit is None:
        return True
    if commit.rejection and commit.rejection.cause in _HAS_FOUND_BLOG:
        return False
    if survey.problem and not survey.refusal:  # the row is that of the posts that are saved
        return False
    outcome = commit.load()
    if outcome.archive and survey.ended_at and commit.at > survey.ended_at:
        return commit.is_temporary
    return bool(outcome.archive or commit.rejection)
