"""Notice a listing that leads to the same posts under ever new URLs."""

from collections import Counter, defaultdict

from blogquality.posts.twins import post_name
from blogquality.storage.harvests import LeadSource, Step

_MANY_TWINS = 12
_OF_PAGES = (LeadSource.PAGINATION, LeadSource.ARCHIVE, LeadSource.LINK)


class LoopDetector:
    """What each of a blog's HTML listings has repeated since it last led to new writing."""

    def __init__(self) -> None:
        self._twins: Counter[LeadSource] = Counter()
        self._pages: dict[LeadSource, set[int]] = defaultdict(set)

    def note_post(self, sources: list[LeadSource], *, is_twin: bool) -> None:
        for source in sources:
            self._twins[source] = self._twins[source] + 1 if is_twin else 0
            if not is_twin:
                self._pages.pop(source, None)

    def repeats(self, listing: Step) -> bool:
        """Whether this page's URLs are no news: earlier ones were twins, or had the same names."""
        leads = [lead for lead in listing.leads if lead.kind.is_candidate]
        if not leads or (source := leads[0].source) not in _OF_PAGES:
            return False
        names = frozenset(post_name(lead.url) for lead in leads)
        is_known = hash(names) in self._pages[source] and len(names) == len(leads) > 1
        self._pages[source].add(hash(names))
        return is_known or self._twins[source] >= _MANY_TWINS
