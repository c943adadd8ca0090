"""Whether a harvested blog has ended, by what the live site or an archive has shown."""

from blogquality.crawling.harvest.frontier import HAS_FAILED, RANKS
from blogquality.crawling.harvest.owner import CHANGED_HANDS
from blogquality.crawling.harvest.plan import HarvestPlan
from blogquality.errors import Cause, Refusal
from blogquality.features.status import DEAD, FAILING, HIJACKED, PARKED
from blogquality.storage.harvests import LeadKind
from blogquality.storage.sightings import is_gone, is_parked


def status_of_rejection(rejection: Refusal) -> str | None:
    """The `site_status` of a seed that gave no blog. None if it may well be there for readers."""
    if is_parked(rejection):
        return PARKED
    if is_gone(rejection):
        return DEAD
    is_down = rejection.cause in (Cause.UNREACHABLE, Cause.TIMEOUT, Cause.NOT_FOUND)
    return FAILING if is_down else None


def live_status(plan: HarvestPlan) -> str | None:
    """The `site_status` that a live harvest has met, unless the blog is there."""
    if plan.stopped_by == CHANGED_HANDS:
        return HIJACKED
    is_failed_home = f"{HAS_FAILED} AND rank = {RANKS[LeadKind.HOME]}"
    if (home := next(plan.frontier.select(is_failed_home), None)) and plan.home_failure:
        return status_of_rejection(Refusal(plan.home_failure, home.detail))
    return None
