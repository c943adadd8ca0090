"""A random walk with restarts, for a control sample."""

from collections import Counter, deque
from random import Random

from blogquality.crawling.discovery.finding import DiscoveryResult
from blogquality.crawling.discovery.leads import Lead
from blogquality.extract import urls

RESTART = 0.15
_MAX_STEPS = 300


class RandomWalk:
    """The strategy that walks the links at random, corrected for popularity.

    A plain walk comes to a blog about as often as it is linked to. Here a link's probability is
    divided by the links to its target that have been seen so far. Unlike Metropolis-Hastings this
    needs no visit that is then thrown away. Restarts lead to the seeds, so a group that links only
    to itself holds a walker for a few steps and no longer.
    """

    def __init__(self, random_seed: int, *, is_corrected: bool = True) -> None:
        self._random = Random(random_seed)
        self._exponent = -1 if is_corrected else 0
        self._links: dict[str, list[str]] = {}
        self._in_degrees: Counter[str] = Counter()
        self._seeds: list[str] = []
        self._open: dict[str, Lead] = {}
        self._closed: set[str] = set()
        self._walkers: deque[str] = deque()

    def learn(self, followed: Lead | None, finding: DiscoveryResult, leads: list[Lead]) -> None:
        if followed and not finding.is_blog:  # the walk is over blogs
            leads = [k for k in leads if urls.site_of(k.url) == urls.site_of(followed.url)]
        leads = [lead for lead in leads if lead.citation.votes]
        here = urls.identity(finding.url or "")
        self._links[here] = [lead.key for lead in leads]
        self._in_degrees.update(self._links[here])
        for lead in leads:
            if not lead.is_known and lead.key not in self._closed:
                self._open.setdefault(lead.key, lead)
        if followed is None:
            self._seeds.append(here)
        else:
            self._links.setdefault(followed.key, self._links[here])
            self._walkers.append(here)

    def pop(self) -> Lead | None:
        if not self._open:
            return None
        key = self._walk() or self._random.choice(list(self._open))
        self._closed.add(key)
        return self._open.pop(key)

    def _walk(self) -> str | None:
        """Until it comes to a URL that is new."""
        here = self._walkers.popleft() if self._walkers else ""
        for _ in range(_MAX_STEPS):
            links = self._links.get(here)
            if not links or self._random.random() < RESTART:
                here = self._random.choice(self._seeds)
                continue
            weights = [self._in_degrees[key] ** self._exponent for key in links]
            (here,) = self._random.choices(links, weights)
            if here in self._open:
                return here
        return None
