"""Turn findings into further visits, until enough blogs are found."""

from collections import deque
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Sequence
from dataclasses import dataclass

from blogquality.analysis.similarity.index import DuplicateIndex, DuplicateRule
from blogquality.crawling.discovery.finding import DiscoveryResult
from blogquality.crawling.discovery.frontier import BestFirst, BreadthFirst, Strategy
from blogquality.crawling.discovery.leads import Lead, LeadFilter
from blogquality.crawling.discovery.walk import RandomWalk
from blogquality.extract import urls
from blogquality.extract.hosts import HostLists
from blogquality.storage.fold import Verdict
from blogquality.storage.seed import Seed

STRATEGIES: dict[str, Callable[[int], Strategy]] = {
    "best": lambda _: BestFirst(),
    "random": RandomWalk,
    "breadth": lambda _: BreadthFirst(),
}
_FIRST_POSITION = 10**9
_LEAST_AHEAD, _MOST_AHEAD = 16, 2_048


@dataclass(frozen=True)
class DiscoveryConfig:
    """How many blogs to discover, by which strategy, and within which caps."""

    blogs: int
    strategy: str = "best"
    random_seed: int = 1
    pages_per_site: int = 4
    sites_per_domain: int = 10


class Explorer:
    """The chooser of discovery's visits.

    It takes findings in the order in which their visits were chosen, not as they arrive. So
    the choices depend on the sites alone. A run after a kill, and each machine on one Redis,
    makes them all again, and no frontier has to be stored or shared.
    """

    def __init__(self, config: DiscoveryConfig, hosts: HostLists, rule: DuplicateRule) -> None:
        self.config = config
        self.is_exhausted = False
        self._strategy = STRATEGIES[config.strategy](config.random_seed)
        self._leads = LeadFilter(hosts, config.pages_per_site, config.sites_per_domain)
        self._originals: DuplicateIndex[None] = DuplicateIndex(rule)
        self._identities: set[str] = set()
        self._found = self._chosen = 0
        self._found_before: set[str] = set()

    @property
    def found(self) -> int:
        return self._found + len(self._found_before)

    def recall(self, verdicts: Iterable[Verdict], seeds: Sequence[Seed]) -> None:
        """What earlier runs discovered counts, and what other lists brought is not new."""
        listed = {seed.text for seed in seeds}
        for verdict in verdicts:
            commit = verdict.commit
            if commit.seed.text in listed:
                continue
            if not commit.seed.depth:
                self._is_new_blog(commit.seed, DiscoveryResult.of(commit))
            elif verdict.reason is None:
                self._found_before.add(commit.seed.text)

    async def visits(
        self, seeds: Sequence[Seed], finding_of: Callable[[Seed], Awaitable[DiscoveryResult]]
    ) -> AsyncIterator[Seed]:
        for seed in seeds:
            self._absorb(seed, None, await finding_of(seed))
        waiting, sent = deque[tuple[Seed, Lead]](), deque[tuple[Seed, Lead]]()
        open_visits: set[str] = set()
        while True:
            # Choosing far ahead keeps many hosts busy, but knows less, so it grows with the crawl.
            ahead = min(max(_LEAST_AHEAD, len(self._identities) // 4), _MOST_AHEAD)
            while len(waiting) + len(sent) < ahead and (choice := self._choose()):
                waiting.append(choice)
            while waiting:
                seed = waiting[0][0]
                if seed.text not in self._found_before:
                    if self.found + len(open_visits) >= self.config.blogs:
                        break
                    open_visits.add(seed.text)
                sent.append(waiting.popleft())
                yield seed
            if not sent:
                break
            seed, lead = sent.popleft()
            finding = await finding_of(seed)
            open_visits.discard(seed.text)
            self._found_before.discard(seed.text)
            self._found += self._absorb(seed, lead, finding)
        self.is_exhausted = self.found < self.config.blogs
        self._originals = DuplicateIndex(DuplicateRule())  # the fold is about to build its own

    def _choose(self) -> tuple[Seed, Lead] | None:
        while lead := self._strategy.pop():
            if self._leads.admit(lead):
                self._chosen += 1
                return lead.seed(_FIRST_POSITION + self._chosen), lead
        return None

    def _absorb(self, seed: Seed, followed: Lead | None, finding: DiscoveryResult) -> bool:
        """Whether the visit brought a new row. A blog's copies and aliases lead nowhere."""
        is_new = self._is_new_blog(seed, finding)
        if finding.url and finding.was_reached and (is_new or not finding.is_blog):
            leads = self._leads.leads(seed, finding)
            if followed and not finding.is_blog:
                leads += self._leads.follow_ups(followed)
            self._strategy.learn(followed, finding, leads)
        return is_new and finding.is_measured

    def _is_new_blog(self, seed: Seed, finding: DiscoveryResult) -> bool:
        blog = finding.url if finding.is_blog else None
        self._leads.note(seed.url, blog)
        if blog is None or urls.identity(blog) in self._identities:
            return False
        self._identities.add(urls.identity(blog))
        if finding.is_measured:
            if self._originals.matches(finding.fingerprints):
                return False
            self._originals.add(None, finding.fingerprints)
        return True
