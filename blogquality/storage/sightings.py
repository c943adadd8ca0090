"""What each visit saw of a site, and the `site_status` that follows from all of them."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from functools import reduce
from typing import NamedTuple

from blogquality.errors import Cause, Refusal
from blogquality.features.status import DEAD, ENDED, FAILING, HIJACKED, LIVE, PARKED, site_status
from blogquality.sites.interstitials import Interstitial
from blogquality.storage.outcome import Outcome

_LASTING_VISITS, _LASTING_DAYS = 3, 7
ALERT_OF = {
    LIVE: "back",
    FAILING: "unreachable",
    DEAD: "died",
    PARKED: "parked",
    HIJACKED: "hijacked",
}
"""The alert with which `watch` reports that a site has got a status."""
_ANSWERED = "answered"
"""A check found nothing new, which is also what it finds on a domain that is still parked."""
WALLED = "walled"
"""The site keeps robots out, so something is still there."""


class Sighting(NamedTuple):
    """What one visit saw of a site. Sightings sort by time."""

    seen_at: datetime
    """For a replay, when the archived visit was made."""
    recorded_at: datetime
    status: str
    """A value of `site_status`, `answered` or `walled`."""

    @classmethod
    def of(cls, outcome: Outcome) -> "Sighting | None":
        """None if the visit says nothing of the site's state, as when a page was too large."""
        if outcome.archive:  # which can show that a blog has ended, but not that it lives
            at, ending = outcome.survey.get("ending", (None, None))
            return cls(datetime.fromisoformat(at), outcome.at, ending) if at else None
        if (status := _status_seen(outcome)) is None:
            return None
        if status == LIVE and any("retrieved_from" in each for each in outcome.fetches):
            return None  # the replay of such a visit
        fetched = (datetime.fromisoformat(k["at"]) for k in outcome.fetches[:1] if "at" in k)
        return cls(min([outcome.at, *fetched]), outcome.at, status)


def is_down(reason: str | None, detail: str | None) -> bool:
    """Whether a rejection says that readers too find no blog there. A bot challenge does not."""
    return reason in (Cause.UNREACHABLE, Cause.TIMEOUT, Cause.NOT_A_BLOG) or (
        detail == Interstitial.SIGN_IN
    )


def is_wall(rejection: Refusal) -> bool:
    """Whether the site keeps robots out, and may well let readers in."""
    walls = (Cause.ROBOTS, Cause.BLOCKED, Cause.CRAWL_DELAY, Cause.RETRY_AFTER)
    return rejection.cause in walls and not is_down(rejection.cause, rejection.detail)


def is_parked(rejection: Refusal) -> bool:
    return rejection.detail.startswith("a parked domain")


def is_gone(rejection: Refusal) -> bool:
    """Whether the server says that the site was removed for good."""
    return rejection.detail == "HTTP 410"


def status_of_failure(refusal: Refusal) -> str | None:
    """The `site_status` that a home page's failure shows. None if it may be there for readers."""
    if is_parked(refusal):
        return PARKED
    if is_gone(refusal):
        return DEAD
    return FAILING if refusal.cause in (Cause.UNREACHABLE, Cause.TIMEOUT, Cause.NOT_FOUND) else None


def has_lasted(streak: Sequence[float], now: float) -> bool:
    """Whether what the visits at these times met, and one meets now, is no passing failure.

    Times are in days.
    """
    return len(streak) + 1 >= _LASTING_VISITS and now - streak[0] >= _LASTING_DAYS


def _status_seen(outcome: Outcome) -> str | None:
    rejection, is_watched = outcome.rejection, outcome.importance is not None
    if outcome.features:
        return site_status(outcome.features) or LIVE
    if outcome.harvest:
        return {"other": HIJACKED, "same": LIVE}.get(outcome.owner or "")
    alerts = {alert.kind for alert in outcome.alerts}
    if reported := next((status for status, kind in ALERT_OF.items() if kind in alerts), None):
        return reported
    if rejection is None and outcome.owner == "same":
        return LIVE
    if rejection is None:
        return None if outcome.is_stale or outcome.is_partial else _ANSWERED
    if is_parked(rejection):
        return PARKED
    if is_gone(rejection) and not is_watched:  # `watch` has also asked whether the feed lives
        return DEAD
    if is_wall(rejection):
        return WALLED
    return FAILING if is_down(rejection.cause, rejection.detail) else None


def latest_of_each(sightings: Iterable[Sighting | None]) -> tuple[Sighting, ...]:
    """The last sighting of each status, which is all that `status_after` needs."""
    return tuple({each.status: each for each in sorted(filter(None, sightings))}.values())


def status_after(sightings: Iterable[Sighting | None]) -> str:
    """The status that the last sighting leaves."""
    return reduce(next_status, (each.status for each in sorted(filter(None, sightings))), LIVE)


def next_status(status: str, seen: str | None) -> str:
    """The status after one more sighting. A failure does not revive a site that has ended."""
    if seen == _ANSWERED:
        return LIVE if status in (FAILING, DEAD) else status
    if seen == WALLED:
        return FAILING if status == DEAD else status
    return status if seen is None or (seen == FAILING and status in ENDED) else seen
