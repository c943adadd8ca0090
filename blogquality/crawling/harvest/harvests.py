"""The harvests of a collection's blogs, as the sources of a run take them up."""

from contextlib import ExitStack
from functools import cached_property
from typing import TYPE_CHECKING, Any
from weakref import WeakSet

from blogquality.crawling.harvest import batch_details
from blogquality.crawling.harvest.frontier import FrontierUrl, open_database
from blogquality.crawling.harvest.owner import known_site
from blogquality.crawling.harvest.plan import HarvestOptions, HarvestPlan, home_of
from blogquality.crawling.harvest.recovery.survey import Recovery, Survey, site_of_seed
from blogquality.crawling.sources.base import VisitSpec
from blogquality.extract import urls
from blogquality.storage.commits import IMPORTED_FILES, Commit
from blogquality.storage.folder import Collection
from blogquality.storage.harvests import LeadKind
from blogquality.storage.seed import Seed

if TYPE_CHECKING:
    from blogquality.storage.index.store import Index


class HarvestPlanner:
    """Makes each blog's plan from the collection, and each batch's spec from a plan."""

    def __init__(self, collection: Collection, index: "Index | None" = None) -> None:
        self._collection, self._given_index = collection, index
        self._visited, self._begun = frozenset(collection.commits), WeakSet[HarvestPlan]()
        self._asker: dict[str, str] = {}
        """For each site, the blog whose harvest asks for its tdmrep.json."""
        self._tdm_rules: dict[str, dict[str, Any]] = {}
        self._resources = ExitStack()
        self._database = open_database()
        self._resources.callback(self._database.close)

    def close(self) -> None:
        self._resources.close()

    def survey(self, seed: Seed, recovery: Recovery) -> Survey:
        """A blog that the live web has given a row is sought where that found it."""
        assert seed.url
        commits, url = self._collection.commits, site_of_seed(seed.url)
        if (row := commits.get(seed.text)) and row.url and not row.rejection:
            url = url if row.load().archive else row.url
        survey = Survey(recovery, url)
        for batch in commits.batches_of(url, seed.text):
            survey.fold(batch, batch.load())
        return survey

    def plan(
        self, commit: Commit, options: HarvestOptions, survey: Survey | None = None
    ) -> HarvestPlan:
        batches = (
            place.load()
            for place in self._collection.commits.batches_of(home_of(commit), commit.seed.text)
        )
        return HarvestPlan(self._database, commit, batches, options, survey, self._imported_posts)

    def _imported_posts(self, home_url: str) -> list[str]:
        if not any((self._collection.path / "warc").glob(IMPORTED_FILES)):
            return []
        from blogquality.storage.index.holdings import imported_posts

        return imported_posts(self._index, home_url)

    def next_spec(self, plan: HarvestPlan) -> VisitSpec | None:
        batch = plan.next_batch()
        comments = [] if batch else plan.next_comments()
        if not (batch or comments):
            return None
        fetched = [*(k.url for k in batch if k.is_fetched), *(step.url for step in comments)]
        details = {
            "home": plan.home_url,
            "platform": plan.platform_name,
            "has_row": plan.commit.rejection is None,
            "sweep": plan.frontier.sweep,
            "assets": plan.assets,
            "max_posts": plan.max_posts,
            "is_brief": plan.is_brief,
            "text_only": plan.text_only,
            "texts": batch_details.wanted_texts(plan, batch),
            "old_feeds": batch_details.old_feeds(plan, batch),
            "known_posts": batch_details.known_posts(plan),
            "saved": batch_details.saved_writing(plan, batch),
            "signs": batch_details.blog_signs(plan, batch),
            "tasks": batch,
            "site": self._known_site(plan),
            "captures": self._captures(fetched if plan.has_past else []),
            "comments": [step.to_json() for step in comments],
            "comment_round": plan.comments.round,
            "tdm": self._asks_for_tdm_rules(plan, batch),
            "wishes": plan.wishes | self._tdm_rules.get(urls.site_of(plan.home_url), {}),
        }
        details |= plan.survey.details if plan.survey else {}
        return VisitSpec(plan.commit.seed, "harvest", details)

    def _asks_for_tdm_rules(self, plan: HarvestPlan, batch: list[FrontierUrl]) -> bool:
        """A full sweep asks along with the home page. Blogs on one site share the answer."""
        site = urls.site_of(plan.home_url)
        if self._asker.get(site) == plan.home_url and "tdm" in plan.wishes:
            self._tdm_rules[site] = {"tdm": plan.wishes["tdm"]}
        if plan.is_brief or not any(task.kind is LeadKind.HOME for task in batch):
            return False
        return self._asker.setdefault(site, plan.home_url) == plan.home_url

    def _known_site(self, plan: HarvestPlan) -> dict[str, Any] | None:
        """For the first batch of a blog that an earlier run has visited."""
        commit, is_first = plan.commit, plan not in self._begun
        self._begun.add(plan)
        if not is_first or plan.survey or commit.seed.text not in self._visited:
            return None
        is_hijacked = self._collection.commits.is_hijacked(commit)
        return known_site(self._index, commit, plan.home_url, is_hijacked=is_hijacked)

    def _captures(self, fetched: list[str]) -> list[dict[str, Any]]:
        if not fetched:
            return []
        from blogquality.crawling.recrawl.last_captures import captures_at

        return captures_at(self._index, fetched)

    @cached_property
    def _index(self) -> "Index":
        """Only a run that fetches a URL again needs it."""
        from blogquality.storage.index.store import Index

        index = self._given_index or self._resources.enter_context(Index(self._collection.path))
        index.update_captures()
        return index
