"""Tell, while a crawl runs, whether an earlier-listed seed has already brought a blog."""

from collections.abc import Mapping
from functools import cached_property
from typing import NamedTuple, Protocol

from blogquality.analysis.similarity.fingerprint import Fingerprint
from blogquality.analysis.similarity.index import DuplicateIndex, Match
from blogquality.analysis.similarity.writing import own_writing
from blogquality.blog.blog import Blog
from blogquality.crawling.config import CrawlConfig
from blogquality.crawling.sink import OutcomeSink
from blogquality.errors import Cause, Refusal
from blogquality.storage.archive import Archive
from blogquality.storage.seed import Seed

Owner = tuple[int, str]
"""A seed's rank in the list, and its blog's URL."""


class OriginalBlog(NamedTuple):
    """The blog that another is an alias or a copy of, and the rejection that says so."""

    url: str
    rejection: Refusal


class SharedIndex(Protocol):
    """An index of fingerprints that other machines add to as well."""

    async def add(
        self, seed: str, owner: Owner, fingerprints: Mapping[str, Fingerprint]
    ) -> list[Match[Owner]]:
        """Add a blog, and return the others that it nearly copies."""


class DuplicateFilter:
    """Finds aliases and near-duplicates as they arrive.

    A copy that arrives before its earlier-listed original passes here; the fold drops it.
    """

    def __init__(
        self,
        config: CrawlConfig,
        sink: OutcomeSink,
        replayed: Archive | None = None,
        shared: SharedIndex | None = None,
    ) -> None:
        self._config, self._sink, self._replayed, self._shared = config, sink, replayed, shared

    def fingerprints(self, blog: Blog) -> dict[str, Fingerprint]:
        writing = own_writing(blog, self._config.duplicate_min_words)
        return {view: Fingerprint.of(texts) for view, texts in writing.items()}

    def recorded_fingerprints(self, seed: Seed) -> Mapping[str, Fingerprint]:
        """In a replay, those of the seed's first visit, which take the place of new ones."""
        return self._replayed.first_fingerprints(seed) if self._replayed else {}

    async def original_of(
        self, seed: Seed, url: str, fingerprints: Mapping[str, Fingerprint]
    ) -> OriginalBlog | None:
        """None for a new blog, which later ones are then compared with."""
        if self._sink.known.has_earlier(url, seed):
            return OriginalBlog(url, Refusal(Cause.ALIAS, "the same blog as an earlier seed"))
        own = (self._sink.known.rank(seed), url)
        if self._shared:
            matches = await self._shared.add(seed.text, own, fingerprints)
        else:
            matches = self._kept.matches(fingerprints)
        for match in matches:
            rank, original = match.original
            if rank < own[0]:
                return OriginalBlog(original, Refusal(Cause.DUPLICATE, match.describe(original)))
        if not self._shared:
            self._kept.add(own, fingerprints)
        return None

    @cached_property
    def _kept(self) -> DuplicateIndex[Owner]:
        index: DuplicateIndex[Owner] = DuplicateIndex(self._config.duplicates)
        for commit in (verdict.commit for verdict in self._sink.verdicts if not verdict.reason):
            owner = self._sink.known.rank(commit.seed), commit.url or ""
            index.add(owner, commit.load_fingerprints())
        return index

    def forget(self) -> None:
        """Free the index, before the fold builds one of its own."""
        self.__dict__.pop("_kept", None)
