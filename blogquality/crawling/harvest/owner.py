"""A known blog's harvest begins by making sure that its site has not changed hands."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from blogquality.crawling.harvest.plan import feed_of
from blogquality.crawling.recrawl.owner_check import OwnerCheck
from blogquality.crawling.visit.session import Session
from blogquality.errors import Refusal
from blogquality.storage.commits import Commit
from blogquality.storage.harvests import LeadKind, Step, StepResult
from blogquality.storage.outcome import Alert, Outcome

if TYPE_CHECKING:
    from blogquality.storage.index.store import Index

_REQUESTS = 8
"""For robots.txt, the feed and the home page, with second tries and redirects."""
CHANGED_HANDS = "the site has changed hands"
_WHY = {"other": CHANGED_HANDS, "unclear": "the site may have changed hands"}


def known_site(index: "Index", commit: Commit, home: str, *, is_hijacked: bool) -> dict[str, Any]:
    """What `may_harvest` needs, as JSON data."""
    from blogquality.crawling.recrawl.last_captures import known_sites

    standing = commit.load()
    (site,) = known_sites(index, [commit], [commit.seed.text] * is_hijacked)
    return site | {"home": standing.redirected_from or home, "feed": feed_of(standing)}


async def may_harvest(
    session: Session, folder: Path, site: Mapping[str, Any], outcome: Outcome
) -> bool:
    """If not, the batch ends with its home page as failed, which stops the blog for this run."""
    assert outcome.harvest
    await session.requester.allow(_REQUESTS)
    with suppress(Refusal):  # the batch meets it again, and deals with it
        await OwnerCheck(session, folder, site, "listing").passes(
            outcome, site["home"], site["feed"]
        )
    if outcome.owner == "same":
        outcome.alerts.append(Alert("back", "it is in its author's hands again"))
    if outcome.alerts:
        outcome.importance = 0  # alerts are stored as part of a change
    if why := _WHY.get(outcome.owner or ""):
        outcome.is_partial = True
        outcome.harvest.steps.append(Step(site["home"], LeadKind.HOME, StepResult.FAILED, why))
    return not why
