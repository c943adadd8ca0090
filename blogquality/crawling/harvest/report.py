"""What a harvest says of each blog: how many posts it found and saved, and whether that is all."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

from blogquality.crawling.harvest.coverage import GAPS, sound_listings, whole_listings
from blogquality.crawling.harvest.frontier import BITS, HAS_FAILED, LOOKS_LIKE_POST, RANKS, WAITING
from blogquality.crawling.harvest.owner import CHANGED_HANDS
from blogquality.crawling.harvest.plan import HarvestPlan
from blogquality.crawling.web_archive.span import Span
from blogquality.features.status import HIJACKED
from blogquality.storage.harvests import NO_CAPTURE, LeadKind, LeadSource
from blogquality.utils.messages import counted
from blogquality.utils.options import option

_NAMES = {
    LeadSource.API: "API",
    LeadSource.FEED: "feed",
    LeadSource.SITEMAP: "sitemap",
    LeadSource.PAGINATION: "home page's pages",
    LeadSource.ARCHIVE: "archive",
}
# A broken link in a post's text is no lost post.
_IS_POST = (
    f"{LOOKS_LIKE_POST} AND (state = 'failed' OR rank <= {RANKS[LeadKind.LIKELY]} "
    f"AND sources NOT IN ({BITS[LeadSource.LINK]}, {BITS[LeadSource.CAPTURES]}))"
)
_LOST_LINK = (
    f"state = 'refused' AND rank = {RANKS[LeadKind.LIKELY]} AND sources = {BITS[LeadSource.LINK]}"
)
"""An archive cannot tell whether such a link was broken, or led to a post."""
_IS_LEFT = f"state = '{WAITING}' AND rank <= {RANKS[LeadKind.POSSIBLE]}"
_IS_ASSET = f"rank = {RANKS[LeadKind.ASSET]}"
_READ_EACH_TIME = {
    LeadSource.API: f"state = 'saved' AND rank = {RANKS[LeadKind.API]}",
    LeadSource.SITEMAP: f"state = 'saved' AND rank = {RANKS[LeadKind.SITEMAP]}",
}
_UNREAD_DATE_ARCHIVE = f"state <> 'saved' AND rank = {RANKS[LeadKind.DATE_ARCHIVE]}"
_FAILED_LISTING = f"state = 'failed' AND rank <= {RANKS[LeadKind.ARCHIVE]}"


@dataclass(frozen=True)
class BlogReport:
    """One blog's line in the report. docs/harvesting.md explains the fields."""

    url: str
    seed: str
    found: int | None = None
    saved: int | None = None
    failed: int | None = None
    fetched: int | None = None
    assets: int | None = None
    failed_assets: int | None = None
    failed_comments: int | None = None
    certainty: str = "rejected"
    detail: str = ""
    ending: str | None = None
    ended_on: str | None = None

    @classmethod
    def of(cls, plan: HarvestPlan) -> Self:
        report = cls._of_posts(plan)
        if not plan.survey:
            return replace(
                report, ending=HIJACKED if plan.stopped_by == CHANGED_HANDS else plan.ending
            )
        span = Span.from_json(dict(plan.span))
        detail = "; ".join(filter(None, (report.detail, _end_in_words(span))))
        ended_on = f"{span.ended_at:%Y-%m-%d}" if span.ended_at else None
        return replace(report, detail=detail, ending=span.status, ended_on=ended_on)

    @classmethod
    def _of_posts(cls, plan: HarvestPlan) -> Self:
        frontier = plan.frontier
        failed = frontier.count(f"{HAS_FAILED} AND {_IS_POST}")
        has_left_some = plan.stopped_by or plan.is_capped or plan.is_trapped or plan.is_unfinished
        lacking = f"({HAS_FAILED} OR state = '{WAITING}')" if has_left_some else HAS_FAILED
        found = frontier.count(f"(was_post OR {lacking} AND {_IS_POST})")
        certainty, detail = _certainty(plan, found)
        if rejection := plan.commit.rejection:
            if not (found or has_left_some):
                why = f"{rejection.cause}: {rejection.detail}"
                return cls(plan.home_url, plan.commit.seed.text, detail=why)
            detail += "; it has no row" if plan.survey else "; it has no feed, and so no row"
        return cls(
            url=plan.home_url,
            seed=plan.commit.seed.text,
            found=max(found, frontier.total or 0) if has_left_some else found,
            saved=frontier.count("was_post"),
            failed=failed,
            fetched=plan.new_posts,
            assets=frontier.count(f"state = 'saved' AND {_IS_ASSET}") if plan.assets else None,
            failed_assets=frontier.count(f"{HAS_FAILED} AND {_IS_ASSET}") if plan.assets else None,
            failed_comments=sum(1 for _ in plan.comments.failures()),
            certainty=certainty,
            detail=detail,
        )


def failures_of(plan: HarvestPlan) -> Iterator[dict[str, str]]:
    """The posts, assets and listings that could not be had."""
    wanted = f"({HAS_FAILED} AND ({_IS_POST} OR {_IS_ASSET}) OR {_FAILED_LISTING})"
    for failed in plan.frontier.select(wanted):
        kind = "post" if failed.kind.is_candidate else failed.kind.value
        has_entry = plan.survey and failed.sources & BITS[LeadSource.FEED]
        detail = failed.detail + ("; only its entry in the feed is saved" if has_entry else "")
        yield {"blog": plan.home_url, "url": failed.url, "kind": kind, "detail": detail}
    for link in plan.frontier.select(_LOST_LINK) if plan.survey else ():
        yield {"blog": plan.home_url, "url": link.url, "kind": "link", "detail": link.detail}
    for url, detail in plan.comments.failures():
        yield {"blog": plan.home_url, "url": url, "kind": "comments", "detail": detail}


def _end_in_words(span: Span) -> str:
    seen = f"last seen on {span.last_own_at:%Y-%m-%d}" if span.last_own_at else ""
    if not span.ended_at:
        return "; ".join(filter(None, (seen, span.reason)))
    ended = f"{span.status or 'ended'} by {span.ended_at:%Y-%m-%d}: {span.reason}"
    return f"{seen}, and {ended}" if seen else ended


def _certainty(plan: HarvestPlan, found: int) -> tuple[str, str]:
    frontier = plan.frontier
    if plan.stopped_by == CHANGED_HANDS:
        return "unsure", f"{CHANGED_HANDS}, so nothing more is saved"
    if plan.stopped_by:
        return "unfinished", f"stopped for now: {plan.stopped_by}"
    if plan.is_capped and frontier.count(_IS_LEFT):
        return "unfinished", f"stopped at {counted(frontier.posts, 'post')} ({option('max_posts')})"
    if plan.is_unfinished:
        return "unfinished", "the run was stopped"
    if plan.is_too_stale:
        stale = f"{frontier.stale:,} listed URLs that are gone, refused or moved"
        return "unsure", f"stopped after {stale}; run it again to go on"
    if plan.is_trapped:
        return "unsure", f"stopped after {frontier.waste:,} pages that are no posts"
    if home := next(frontier.select(f"{HAS_FAILED} AND rank = {RANKS[LeadKind.HOME]}"), None):
        is_missing = home.detail == NO_CAPTURE
        what = "was not captured" if is_missing else f"failed: {home.detail}"
        return "unsure", f"its home page {what}"
    if gap := plan.totals.gap(found):
        return "unsure", gap
    if plan.survey:
        return _in_archive(plan, *_agreement(plan))
    return _agreement(plan)


def _in_archive(plan: HarvestPlan, certainty: str, detail: str) -> tuple[str, str]:
    """A listing in an archive says nothing of what was written after it was captured."""
    assert plan.survey
    if plan.survey.is_cut:
        return "unsure", "the archive has given only a part of its index"
    is_by_archive = sound_listings(plan.frontier) == [LeadSource.ARCHIVE]
    if is_by_archive and (unread := plan.frontier.count(_UNREAD_DATE_ARCHIVE)):
        return "unsure", f"{counted(unread, 'date archive')} went unread, and may name more posts"
    if certainty == "certain":
        return "likely", f"{detail}, as far as the archive has them"
    return certainty, detail.replace(f"failed: {NO_CAPTURE}", "was not captured")


def _agreement(plan: HarvestPlan) -> tuple[str, str]:
    """No listing is trusted alone: an API, for one, counts a single type of post."""
    frontier = plan.frontier
    listings, sound = whole_listings(frontier), sound_listings(frontier)
    # One that is gone says nothing of what was written since.
    gone = [k for k, was_read in _READ_EACH_TIME.items() if not frontier.count(was_read)]
    sound = [source for source in sound if source not in gone]
    # A sitemap's missing part may hold posts of a type that no other listing has.
    gaps = [GAPS[LeadSource.SITEMAP]] if frontier.pages[LeadSource.SITEMAP] else []
    if len(sound) < 2:
        gaps += [_FAILED_LISTING, *(GAPS[source] for source in listings if source in GAPS)]
    if gaps and (failed := next(frontier.select(f"({' OR '.join(gaps)})", 1), None)):
        certainty = "likely" if len(sound) > 1 else "unsure"
        return certainty, f"the listing {failed.url} failed: {failed.detail}"
    known_as = _NAMES | ({LeadSource.ARCHIVE: "archive pages"} if plan.survey else {})
    names = [known_as[source] for source in sound]
    if len(names) < 2:
        only = names and ("likely", f"only its {names[0]} can tell")
        return only or ("unsure", "nothing lists all its posts")
    named = f"its {', '.join(names[:-1])} and {names[-1]}"
    if missed := frontier.count(f"state = 'post' AND NOT sources & {sum(BITS[k] for k in sound)}"):
        return "likely", f"{named} leave out {counted(missed, 'post')}"
    return "certain", f"{named} agree"
