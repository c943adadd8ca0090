"""Which lead to follow next: the best, or the oldest."""

import heapq
from collections import Counter, deque
from dataclasses import dataclass
from itertools import count
from typing import Protocol

from blogquality.blog.links import LinkKind
from blogquality.crawling.discovery.finding import DiscoveryResult
from blogquality.crawling.discovery.leads import Lead
from blogquality.extract import urls

# The shares of a blog's credit that its links of each kind divide. They sum to less than 1, so
# sites that link to each other cannot raise their credit above what reaches them from outside.
_SHARES = {
    LinkKind.BLOGROLL: 0.7,
    LinkKind.POST: 0.1,
    LinkKind.TEMPLATE: 0.02,
    LinkKind.COMMENT: 0.005,
}
_LEAST_DIVISOR = 3
_MAX_SOURCES = 3


class Strategy(Protocol):
    """An order in which to follow leads."""

    def learn(self, followed: Lead | None, finding: DiscoveryResult, leads: list[Lead]) -> None:
        """`followed` is None for a seed."""

    def pop(self) -> Lead | None: ...


class BreadthFirst:
    """The strategy that follows leads in the order in which they were found."""

    def __init__(self) -> None:
        self._queue: deque[Lead] = deque()
        self._seen: set[str] = set()

    def learn(self, followed: Lead | None, finding: DiscoveryResult, leads: list[Lead]) -> None:
        self._queue += (lead for lead in leads if not lead.is_known and lead.key not in self._seen)
        self._seen.update(lead.key for lead in leads)

    def pop(self) -> Lead | None:
        return self._queue.popleft() if self._queue else None


@dataclass(slots=True)
class _Standing:
    lead: Lead | None
    """None once it has been followed."""
    credit: float = 0
    sources: int = 0
    is_endorsed: bool = False
    """Whether some path of blogroll and post links that vote leads here from a seed."""


class BestFirst:
    """The strategy that follows the lead with the most credit from good blogs' links.

    This is Mercator's front queues as one heap; its back queues are the waits for each host.
    """

    def __init__(self) -> None:
        self._standings: dict[str, _Standing] = {}
        self._heap: list[tuple[bool, float, int, str]] = []
        self._order = count()

    def learn(self, followed: Lead | None, finding: DiscoveryResult, leads: list[Lead]) -> None:
        source = self._standings[followed.key] if followed else _Standing(None, 1, 0, True)
        credit = source.credit * (
            1 if finding.score is None else min(0.05 + 2 * finding.score, 1.2)
        )
        is_trusted = source.is_endorsed and (finding.is_measured or not followed)
        kinds = [lead.citation.kind if lead.citation.votes else LinkKind.COMMENT for lead in leads]
        divisors = Counter(kinds)
        site = urls.site_of(followed.url if followed else finding.url or "")
        for lead, kind in zip(leads, kinds, strict=True):
            if lead.is_known:
                continue
            if urls.site_of(lead.url) == site:  # the blog that a link to this site was meant for
                self._offer(lead, credit / 2, source.is_endorsed)
            else:
                share = _SHARES[kind] / max(divisors[kind], _LEAST_DIVISOR)
                self._offer(
                    lead, credit * share, is_trusted and kind in (LinkKind.BLOGROLL, LinkKind.POST)
                )

    def _offer(self, lead: Lead, credit: float, is_endorsed: bool) -> None:
        standing = self._standings.setdefault(lead.key, _Standing(lead))
        standing.credit += credit
        standing.sources += 1
        if standing.lead and is_endorsed > standing.is_endorsed:
            standing.lead = lead
        standing.is_endorsed |= is_endorsed
        if standing.lead:
            priority = standing.credit * min(standing.sources, _MAX_SOURCES) ** 2
            entry = (not standing.is_endorsed, -priority, next(self._order), lead.key)
            heapq.heappush(self._heap, entry)

    def pop(self) -> Lead | None:
        while self._heap:
            standing = self._standings[heapq.heappop(self._heap)[-1]]
            lead, standing.lead = standing.lead, None
            if lead:
                return lead
        return None
