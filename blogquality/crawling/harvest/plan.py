"""Choose a blog's next batch, so as to find all its posts with few wasted requests."""

import sqlite3
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from blogquality.crawling.harvest.comment_plan import CommentPlan
from blogquality.crawling.harvest.coverage import (
    IS_API,
    is_api_whole,
    sound_listings,
    whole_listings,
)
from blogquality.crawling.harvest.frontier import (
    BITS,
    LOOKS_LIKE_POST,
    RANKS,
    WAITING,
    Frontier,
    FrontierUrl,
    html_variant,
    key_of,
)
from blogquality.crawling.harvest.recovery.survey import Recovery, Survey
from blogquality.crawling.harvest.totals import StatedTotals
from blogquality.crawling.visit.listing_walk import HARVEST_BUDGET
from blogquality.errors import Cause
from blogquality.extract import urls
from blogquality.storage.comment_steps import CommentStep
from blogquality.storage.commits import Commit
from blogquality.storage.harvests import (
    HarvestBatch,
    HarvestLead,
    LeadKind,
    LeadSource,
    Step,
    StepResult,
)
from blogquality.storage.outcome import Outcome
from blogquality.storage.sightings import is_parked

BATCH = HARVEST_BUDGET.documents
_TRIES = 2
_FAILURES_IN_A_ROW = 6
_WASTE, _WASTE_A_POST = 200, 2
_STALE_A_WASTE = 10
"""A listing that is out of date has an end, and the posts may well come after its dead entries."""
_STARTS = (LeadKind.FEED, LeadKind.HOME, LeadKind.CAPTURES)
_PAGES = (LeadKind.PAGINATION, LeadKind.ARCHIVE)
_LISTINGS = (LeadKind.SITEMAP, LeadKind.OLDER_FEED, *_PAGES)
_FEEDS = (LeadKind.FEED, LeadKind.OLDER_FEED)
_EXTRAS = (LeadKind.ABOUT, LeadKind.ASSET)
# These are tried last, and only while they bring posts: so many misses, and more for each hit.
_RESERVES = {LeadKind.UNUSUAL: 6, LeadKind.DATE_ARCHIVE: 4, LeadKind.TOPIC: 3}
_MISSES_A_HIT, _PATIENCE_WITHOUT_LISTING = 3, 6
_POSTS_A_DATE_ARCHIVE = 5
"""In a web archive, date archives only name the lost posts, and so get few requests."""
_FOLDER = "rtrim(key, replace(key, '/', ''))"
_LISTED_UNUSUAL = (
    f"FROM urls WHERE blog = ?1 AND rank = {RANKS[LeadKind.UNUSUAL]} "
    f"AND sources <> {BITS[LeadSource.LINK]} GROUP BY {_FOLDER}"
)
_OF_ANOTHER_TYPE = (
    f"state = '{WAITING}' AND rank = {RANKS[LeadKind.UNUSUAL]} AND "
    f"({_FOLDER} IN (SELECT {_FOLDER} {_LISTED_UNUSUAL} HAVING 2 * sum(was_post) > sum(is_fetched))"
    f" OR {{}} AND rowid IN (SELECT min(rowid) {_LISTED_UNUSUAL} HAVING NOT max(is_fetched)))"
)
"""The first URL of each folder that a listing has, and the others where those are posts."""
_FOLDER_MISSES = 20


@dataclass(frozen=True)
class HarvestOptions:
    """What the user wants of each blog. `assets` is None for "as in its last harvest"."""

    assets: bool | None = None
    max_posts: int | None = None
    text_only: bool = False
    is_upkeep: bool = False
    """If so, each blog keeps the `max_posts` and `text_only` of its last harvest."""
    recovery: Recovery | None = None
    """If given, blogs are read from a web archive."""


def home_of(commit: Commit) -> str | None:
    """Where a visit's blog lies. A site without a feed has no row, but may well have posts."""
    if commit.rejection is None:
        return commit.url
    if commit.rejection.cause is not Cause.NOT_A_BLOG or commit.rejection.temporary:
        return None
    if (outcome := commit.load()).archive:  # which may lack the home page
        return outcome.url
    if is_parked(commit.rejection):
        return None
    pages = (k for k in outcome.fetches if k["role"] == "seed" and k.get("status") == 200)
    return next((fetch["url"] for fetch in pages), None)


def feed_of(standing: Outcome) -> str | None:
    """The feed in the blog's row, unless it was refused as a private address."""
    row = standing.features or {}
    url = row.get("feed_url")
    return url if isinstance(url, str) and row.get("feed_status") != Cause.PRIVATE_ADDRESS else None


def _is_refused_api(step: Step) -> bool:
    return step.kind is LeadKind.API and step.result is not StepResult.SAVED


class HarvestPlan:
    """One blog's harvest so far, from its committed batches, and what is to be fetched next.

    A *sweep* reads the blog's listings, and fetches the posts that are new or changed in them.
    """

    def __init__(
        self,
        database: sqlite3.Connection,
        commit: Commit,
        batches: Iterable[Outcome],
        options: HarvestOptions,
        survey: Survey | None = None,
        imported: Callable[[str], Sequence[str]] = lambda _: (),
    ) -> None:
        self._imported = imported
        """Gives a blog's posts that came from a folder. An archive is not asked for them."""
        self.survey = survey
        """That of the archive from which this run reads the blog, if it is a recovery."""
        self.span: Mapping[str, Any] = {}
        """The JSON of the `Span` that the last survey of an archive has found, if there was one."""
        self._is_span_swept = False
        """Whether the last batch has read an archive, as the last survey had found it."""
        standing = commit.load()
        row = standing.features or {}
        self.commit, self.home_url = commit, home_of(commit) or ""
        self.platform_name = row.get("generator")
        self.frontier, self.comments = Frontier(database), CommentPlan(database, row)
        self.max_posts, self.assets = options.max_posts, False
        self.text_only, self.totals = False, StatedTotals()
        self._last_max_posts: int | None = None
        self.is_brief, self._is_upkeep = False, options.is_upkeep
        self.swept_at: datetime | None = None
        """When the last sweep began."""
        self.read_through_at: datetime | None = None
        """When the last full sweep began."""
        self.new_posts = 0
        """How many posts this run has saved, for the first time or again."""
        self.stopped_by: str | None = None
        """Why this run has given the blog up."""
        self.wishes: dict[str, Any] = {}
        """The licence and the reservations that its batches have found for the whole blog."""
        self.ending: str | None = None
        """What the live home page has last shown, if not the blog."""
        self._failures = 0
        self._starts = [HarvestLead(standing.redirected_from or self.home_url, LeadKind.HOME)]
        if feed := feed_of(standing):
            self._starts.append(HarvestLead(feed, LeadKind.FEED))
        for outcome in batches:
            self._fold(outcome)
        self.has_past = bool(self.frontier.sweep)
        """Whether an earlier run has harvested any of the blog."""
        self.assets = self.assets if options.assets is None else options.assets
        is_as_before = self.text_only and self._last_max_posts == self.max_posts
        self._rereads = options.text_only and not is_as_before
        """Whether listings that were read may have texts that were not taken."""
        self.text_only = self.text_only if options.is_upkeep else options.text_only

    def _fold(self, outcome: Outcome) -> None:
        batch = outcome.harvest
        assert batch and outcome.url
        self._is_span_swept = bool(outcome.archive and not outcome.survey)
        if outcome.survey:
            self.span = outcome.survey.get("span", self.span)
            return
        if outcome.at > self.commit.at and urls.identity(outcome.url) != urls.identity(
            self.home_url
        ):
            self._follow(outcome.url, batch)
        self.frontier.set_home(outcome.url)
        if batch.sweep != self.frontier.sweep:
            is_recovering = bool(outcome.archive)
            self._begin_sweep(batch.sweep, is_brief=batch.is_brief, is_recovering=is_recovering)
        if self.text_only and not batch.text_only:
            self.frontier.want_pages()
        if any(step.kind in _STARTS for step in batch.steps):
            self.swept_at = outcome.at
            self.read_through_at = self.read_through_at if batch.is_brief else outcome.at
        self.frontier.add(batch)
        self.comments.add(batch, outcome.at)
        self.totals.add(batch)
        for step in (step for step in batch.steps if step.kind is LeadKind.HOME):
            self.ending = step.ending
        self.wishes |= batch.wishes
        if batch.text_only and any(_is_refused_api(step) for step in batch.steps):
            self.frontier.want_feed()
        self.assets, self.text_only = batch.assets, batch.text_only
        self._last_max_posts = batch.max_posts
        self.max_posts = batch.max_posts if self._is_upkeep else self.max_posts

    def _begin_sweep(self, sweep: int, *, is_brief: bool, is_recovering: bool) -> None:
        starts = self._starts
        if is_recovering:
            feed = self.span.get("feed_url")
            starts = [HarvestLead(feed, LeadKind.FEED)] if feed else starts[1:]
            starts += [HarvestLead(self.home_url, LeadKind.HOME)]
            starts += [HarvestLead(f"{self.home_url}*", LeadKind.CAPTURES)]
        self.frontier.begin_sweep(sweep, starts, is_brief=is_brief, is_recovering=is_recovering)
        if is_recovering:
            self.frontier.add_saved(self._imported(self.home_url))
        self.totals = StatedTotals()
        self.comments.is_recovering = is_recovering

    def _follow(self, home_url: str, batch: HarvestBatch) -> None:
        """The harvest has found that the blog has moved since it was last measured."""
        feeds = [k for step in batch.steps for k in step.leads if k.kind is LeadKind.FEED]
        self.home_url = home_url
        self._starts = [HarvestLead(home_url, LeadKind.HOME), *(feeds or self._starts[1:])]

    @property
    def is_unfinished(self) -> bool:
        """Whether the last sweep has URLs left that were never tried."""
        return bool(self.frontier.sweep and (self._untried() or self.next_comments()))

    @property
    def known_post_count(self) -> int:
        """The posts that are saved, and those that wait or that an API counts, up to the cap."""
        frontier = self.frontier
        is_waiting = f"state = '{WAITING}' AND {LOOKS_LIKE_POST}"
        known = frontier.total or frontier.posts + frontier.count(is_waiting)
        return max(frontier.posts, min(known, self.max_posts or known))

    def begin(self) -> None:
        """Go on with an unfinished sweep, or else begin the next. An archive needs only one."""
        frontier, is_recovering = self.frontier, bool(self.survey)
        goes_on = self.is_unfinished and not frontier.is_recovering
        goes_on = self._is_span_swept if is_recovering else goes_on
        if goes_on and not (self._rereads or frontier.is_elsewhere(self.home_url)):
            frontier.forgive()
            self.comments.resume()
        else:
            sweep = frontier.sweep + 1
            self._begin_sweep(sweep, is_brief=self.is_brief, is_recovering=is_recovering)
            self.comments.begin(is_brief=self.is_brief)
        if not self.text_only:
            frontier.want_pages()
        if self.assets:
            frontier.want_assets()

    def add(self, outcome: Outcome) -> None:
        """Take note of a batch of this run."""
        assert outcome.harvest
        self._fold(outcome)
        self.new_posts += len(outcome.harvest.posts)
        steps = [step for step in outcome.harvest.steps if step.kind is not LeadKind.ASSET]
        for step in steps:
            self._failures = self._failures + 1 if step.result is StepResult.FAILED else 0
        failures = [k.detail for k in outcome.harvest.steps if k.result is StepResult.FAILED]
        if outcome.rejection:
            self.stopped_by = outcome.rejection.detail
        elif outcome.is_partial or self._failures >= _FAILURES_IN_A_ROW:
            self.stopped_by = failures[-1] if failures else "it asks us to stay away"

    def next_batch(self) -> list[FrontierUrl]:
        """Empty when there is no more to do in this run."""
        if self.stopped_by:
            return []
        return self._untried() or (self._untried() if self.frontier.retry(_TRIES) else [])

    def next_comments(self) -> list[CommentStep]:
        """What is to be fetched once `next_batch` is empty."""
        cap = self.max_posts if self.is_capped else None  # or asking for each post is cheaper
        return [] if self.stopped_by else self.comments.next_steps(BATCH, cap=cap)

    def close(self) -> None:
        self.frontier.close()
        self.comments.close()

    def _untried(self) -> list[FrontierUrl]:
        batch, keys = list[FrontierUrl](), set[str]()
        room = BATCH if self.max_posts is None else self.max_posts - self.frontier.posts
        for kind, most in self._kinds_due(batch):
            most = min(most, BATCH - len(batch), room if kind.is_candidate else BATCH)
            for waiting in self.frontier.waiting(kind, max(0, most)):
                if html_variant(key := key_of(waiting.url, kind)) not in keys:
                    room -= kind.is_candidate
                    batch.append(waiting)
                    keys.add(key)
        return batch or self._of_other_types(min(room, BATCH))

    def _of_other_types(self, most: int) -> list[FrontierUrl]:
        """An API lists one type of post, in one language. Others have folders of their own."""
        frontier = self.frontier
        has_one_type = frontier.pages[LeadSource.API] or frontier.is_recovering
        if most <= 0 or self.is_trapped or not has_one_type:
            return []
        may_try_more = frontier.misses[LeadKind.UNUSUAL] < _FOLDER_MISSES
        return list(frontier.select(_OF_ANOTHER_TYPE.format(may_try_more), most))

    def _kinds_due(self, batch: list[FrontierUrl]) -> Iterator[tuple[LeadKind, int]]:
        """The kinds that may be fetched now, and how many of each, given the batch so far."""
        yield from ((kind, BATCH) for kind in _STARTS)
        if batch:
            return
        if self.assets:
            yield from ((kind, BATCH) for kind in _EXTRAS)
        if self.is_capped or self.is_trapped:
            return
        if self.frontier.is_recovering:
            yield from self._kinds_due_in_archive(batch)
            return
        yield LeadKind.API, 1
        if any(each.kind is LeadKind.API for each in batch):
            # Posts wait for what the API says of them, but a capped harvest needs only its start.
            has_begun = self.frontier.has(f"state = 'saved' AND {IS_API}")
            if self.max_posts is not None and has_begun and not self.text_only:
                yield LeadKind.NAMED, BATCH
            return
        has_api = is_api_whole(self.frontier)
        if self.text_only and not has_api and self._may_feed_give_texts:
            yield LeadKind.OLDER_FEED, 1
            if any(each.kind is LeadKind.OLDER_FEED for each in batch):
                return
        # The long listings are spared if the sitemap confirms the API, or a feed with whole texts.
        is_sparing = has_api or self.frontier.has("lacks_page")
        yield from ((kind, 2) for kind in ((LeadKind.SITEMAP,) if is_sparing else _LISTINGS))
        is_listing = any(each.kind in _LISTINGS for each in batch)
        yield from ((kind, BATCH) for kind in (LeadKind.NAMED, LeadKind.LISTED))
        if not is_listing:  # which may yet say more of these
            yield from ((kind, BATCH) for kind in (LeadKind.LIKELY, LeadKind.POSSIBLE))
        if is_sparing and not batch and not self._is_confirmed:
            yield from ((kind, 2) for kind in (_PAGES if has_api else _LISTINGS))
        for kind in _RESERVES:
            if not batch:
                yield kind, self._patience(kind)

    def _kinds_due_in_archive(self, batch: list[FrontierUrl]) -> Iterator[tuple[LeadKind, int]]:
        """The index has every page that can be had. Listings only name the posts that it lacks.

        Feeds go first, since what they say of a post shows whether its page was overwritten.
        """
        feeds = ((LeadKind.API, 1), (LeadKind.FEED_CAPTURE, 1), (LeadKind.SITEMAP, 2))
        posts = (LeadKind.NAMED, LeadKind.LISTED, LeadKind.LIKELY, LeadKind.POSSIBLE)
        for kind, most in feeds if self.max_posts is None else ():
            if not batch:
                yield kind, most
        if batch:
            return
        yield from ((kind, BATCH) for kind in posts)
        for kind, most in feeds:
            if not batch:
                yield kind, most
        for kind in (LeadKind.ARCHIVE, LeadKind.OLDER_FEED, LeadKind.PAGINATION):
            if not batch and self._needs_archived_listings:
                yield kind, 2
        if not batch:
            yield LeadKind.UNUSUAL, self._patience(LeadKind.UNUSUAL)
        kind, frontier = LeadKind.DATE_ARCHIVE, self.frontier
        if not batch and (
            frontier.hits[kind] or frontier.misses[kind] or not sound_listings(frontier)
        ):
            allowed = _RESERVES[kind] + frontier.posts // _POSTS_A_DATE_ARCHIVE
            yield kind, allowed + _MISSES_A_HIT * frontier.hits[kind] - frontier.misses[kind]

    @property
    def _needs_archived_listings(self) -> bool:
        """Whether posts may be unknown, or a page was too short to pass for one unless listed."""
        frontier = self.frontier
        has_doubted = frontier.has(f"state = 'no post' AND rank = {RANKS[LeadKind.LIKELY]}")
        return has_doubted or self._lacks_stated_posts or not sound_listings(frontier)

    @property
    def _may_feed_give_texts(self) -> bool:
        """A capped harvest does not read to its end a feed that has only summaries."""
        return (
            self.max_posts is None
            or self.frontier.pages[LeadSource.FEED] < 2
            or self.frontier.has("lacks_page")
        )

    @property
    def _is_confirmed(self) -> bool:
        """Whether the sitemap and another listing name the same posts, and no total is higher."""
        sound = sound_listings(self.frontier)
        return len(sound) > 1 and LeadSource.SITEMAP in sound and not self._lacks_stated_posts

    @property
    def _lacks_stated_posts(self) -> bool:
        return bool(self.totals.gap(self.frontier.count(f"(was_post OR {LOOKS_LIKE_POST})")))

    def _patience(self, kind: LeadKind) -> int:
        frontier = self.frontier
        listings = 0 if self._lacks_stated_posts else len(whole_listings(frontier))
        if listings > 1 and kind is not LeadKind.UNUSUAL:
            return 0
        base = _RESERVES[kind] * (1 if listings else _PATIENCE_WITHOUT_LISTING)
        return min(base, base + _MISSES_A_HIT * frontier.hits[kind] - frontier.misses[kind])

    @property
    def is_capped(self) -> bool:
        return self.max_posts is not None and self.frontier.posts >= self.max_posts

    @property
    def is_trapped(self) -> bool:
        """Whether the site leads on and on to pages that are no posts, or to none."""
        return self.frontier.waste > self._allowed_waste or self.is_too_stale

    @property
    def is_too_stale(self) -> bool:
        return self.frontier.stale > _STALE_A_WASTE * self._allowed_waste

    @property
    def _allowed_waste(self) -> int:
        return _WASTE + _WASTE_A_POST * self.frontier.posts
