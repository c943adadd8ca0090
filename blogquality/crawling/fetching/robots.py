"""Share each robots.txt between visits."""

from collections import OrderedDict
from collections.abc import Awaitable, Callable
from time import monotonic

from blogquality.crawling.fetching.pool import KeyedSemaphore, Slot
from blogquality.crawling.visit.fetcher import RobotsFetch

_LIFE_SECONDS = 24 * 3600  # RFC 9309, 2.4
_FAILURE_LIFE_SECONDS = 300
_MAX_BYTES = 4_000_000
_ENTRY_BYTES = 2_000


class RobotsCache:
    """The robots.txt files that a process has fetched, by their URL.

    Visits that want the same file queue for it, so that none goes ahead without the rules.
    """

    def __init__(self, clock: Callable[[], float] = monotonic) -> None:
        self._clock = clock
        self._entries: OrderedDict[str, tuple[RobotsFetch, float, int]] = OrderedDict()
        self._bytes = 0
        self._fetching = KeyedSemaphore(1)

    async def get(
        self, url: str, slot: Slot, fetch: Callable[[], Awaitable[RobotsFetch]], *, again: bool
    ) -> RobotsFetch:
        async with self._fetching.hold(url, slot):
            if url in self._entries:
                answer, expires, _ = self._entries[url]
                if not again and self._clock() < expires:
                    self._entries.move_to_end(url)
                    return answer
                self._bytes -= self._entries.pop(url)[2]
            answer = await fetch()
            self._keep(url, answer)
            return answer

    def _keep(self, url: str, answer: RobotsFetch) -> None:
        response = answer.fetch.response
        is_final = answer.rules or (
            response and 300 <= response.status < 500 and response.status != 429
        )
        size = _ENTRY_BYTES + (answer.rules.size if answer.rules else 0)
        life = _LIFE_SECONDS if is_final else _FAILURE_LIFE_SECONDS
        self._entries[url] = (answer, self._clock() + life, size)
        self._bytes += size
        while self._bytes > _MAX_BYTES:
            self._bytes -= self._entries.popitem(last=False)[1][2]
