"""What any process that makes visits keeps: its WARC files, and what it has committed to them."""

from collections import Counter
from collections.abc import AsyncIterator, Callable, Sequence
from pathlib import Path

from blogquality.crawling.config import CrawlConfig
from blogquality.extract import urls
from blogquality.features.column import Column
from blogquality.storage.commits import Commit
from blogquality.storage.fetch import Fetch
from blogquality.storage.fold import Verdict, is_shortcut
from blogquality.storage.outcome import Outcome
from blogquality.storage.seed import Seed
from blogquality.storage.writer import WarcWriter


class Ledger:
    """A failure is kept in `failure`, and nothing is committed after it."""

    def __init__(self, out: Path, options: CrawlConfig) -> None:
        self.options = options
        self.is_resumed = False
        self.crawl_name = ""
        """Under which a crawl is known in Redis."""
        self.tally: Counter[str] = Counter()
        """This run's outcomes by reason, and `blogs` for the rows."""
        self.requests = 0
        self.feature_failures = 0
        self.verdicts: list[Verdict] = []
        self.failure: BaseException | None = None
        self.on_commit: list[Callable[[Commit], None]] = []
        self._writer = WarcWriter(out / "warc", options.user_agent, options.recorded)
        self._ranks: dict[str, int] = {}
        self._holders: dict[str, Commit] = {}

    def begin(self, extra_columns: Sequence[Column]) -> None:
        pass

    def seeds_to_visit(self) -> AsyncIterator[Seed]:
        raise NotImplementedError

    def rank(self, seed: Seed) -> int:
        return self._ranks.get(seed.text, seed.position)

    def rank_by_position(self) -> None:
        """For seeds from a shared queue, whose positions there hold for all workers."""
        self._ranks = {}

    def is_known(self, url: str, seed: Seed) -> bool:
        """Whether a seed listed before this one has been to the blog at this URL."""
        holder = self._holders.get(urls.identity(url))
        return holder is not None and self.rank(holder.seed) < self.rank(seed)

    def commit(self, outcome: Outcome, fetches: list[Fetch]) -> None:
        if self.failure:
            return
        requests = sum(bool(fetch.response and not fetch.is_stored) for fetch in fetches)
        try:
            commit = self._writer.commit(outcome, fetches)
        except OSError as error:
            self.failure = error
        else:
            self.take_note(commit, outcome, requests)

    def take_note(self, commit: Commit, outcome: Outcome, requests: int) -> None:
        """Of a visit that this process, or one of its workers, has committed."""
        identity = commit.identity
        if (
            identity
            and not is_shortcut(commit)
            and not self.is_known(commit.url or "", commit.seed)
        ):
            self._holders[identity] = commit
        self._count(outcome)
        self.requests += requests
        for listener in self.on_commit:
            listener(commit)

    def _count(self, outcome: Outcome) -> None:
        self.tally[outcome.rejection.cause if outcome.rejection else "blogs"] += 1

    def finish(self) -> None:
        try:
            self._writer.close()
        except OSError as error:
            self.failure = self.failure or error
