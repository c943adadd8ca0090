"""Hold bad news of sites back until the web is known to be the real one."""

from collections import deque
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime

from blogquality.crawling.visit.visit import Visit
from blogquality.errors import Cause, Refusal
from blogquality.extract import urls
from blogquality.features.status import PARKED
from blogquality.storage.outcome import Outcome
from blogquality.storage.seed import Seed
from blogquality.storage.sightings import is_down, is_gone

_WITNESSES, _SHORT_LIST = 3, 3
_NEVER = datetime.min.replace(tzinfo=UTC)


class Quarantine:
    """Keeps each visit that went badly from being committed, until a later one finds life.

    `OutageDetector` takes any answer as proof that the network works. But a captive portal, a
    proxy or a resolver's page of ads answers for every host, so here it takes what only a blog
    gives: a feed, a page that is as it was, or a 410. In a list so short that all its blogs may
    well be gone, a 404 will do too.
    """

    def __init__(self, listed: int) -> None:
        self._is_short = listed <= _SHORT_LIST
        self.held: list[tuple[datetime, Visit]] = []
        """Each with the time of its last request."""
        self.witnesses: deque[Seed] = deque(maxlen=_WITNESSES)
        """The feeds that worked last, which a `Probe` may ask for again."""
        self._alive_at = _NEVER

    def admit(self, visit: Visit, status: str) -> list[Visit]:
        """The visits that may be committed now that this one has ended.

        `status` is the blog's `site_status` before it.
        """
        outcome, times = visit.outcome, [fetch.at for fetch in visit.fetches]
        is_bad, rejection = _is_bad_news(outcome, status), outcome.rejection
        feeds = [fetch for fetch in visit.fetches if fetch.is_feed]
        is_on_detour = outcome.features and outcome.redirected_from
        if is_doubtful := is_bad or is_on_detour:  # it may have been sent to a portal's own feed
            asked = filter(None, (outcome.seed.url, outcome.seed.feed_url))
            sites = set(map(urls.site_of, asked))
            feeds = [k for k in feeds if k.is_unchanged or urls.site_of(k.url) in sites]
        is_alive = self._is_believed(rejection) if rejection else not is_doubtful
        self._alive_at = max([self._alive_at, *(times if is_alive else (k.at for k in feeds))])
        if feeds:
            url = feeds[-1].url
            self.witnesses.append(Seed(url, url, "", 0, 0, must_be_public=outcome.was_public))
        if not isinstance(visit, Probe):
            self.held.append((max(times) if is_bad and times else _NEVER, visit))
        free = [visit for at, visit in self.held if at <= self._alive_at]
        self.held = [(at, visit) for at, visit in self.held if at > self._alive_at]
        return free

    def _is_believed(self, rejection: Refusal) -> bool:
        has_no_better_proof = self._is_short and not self.witnesses
        return is_gone(rejection) or (has_no_better_proof and rejection.detail == "HTTP 404")


def _is_bad_news(outcome: Outcome, status: str) -> bool:
    """A wall is none, as it counts against no blog."""
    if rejection := outcome.rejection:
        return is_down(rejection.cause, rejection.detail) or (
            rejection.cause is Cause.TOO_MANY_REDIRECTS
        )
    is_parked = any(alert.kind == "parked" for alert in outcome.alerts)
    is_parked |= status == PARKED and not outcome.features
    return is_parked or outcome.is_partial or outcome.owner in ("other", "unclear")


class Probe(Visit):
    """Asks for a feed that has just worked, to see whether the network still does."""

    async def _make(self, is_known: Callable[[str], bool]) -> None:
        self.outcome.kind = "check"
        with suppress(Refusal):
            await self._session.get(self.outcome.seed.url or "", "feed")
