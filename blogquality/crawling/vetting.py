"""The run of `vet`: a visit to each URL, whose outcomes stay in memory and fill no table."""

from collections.abc import AsyncIterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import reduce
from operator import or_
from pathlib import Path
from tempfile import TemporaryDirectory

from scrapy.settings import BaseSettings

from blogquality.crawling.config import CrawlConfig
from blogquality.crawling.known_blogs import KnownBlogs
from blogquality.crawling.run import CrawlRun
from blogquality.crawling.settings_reader import is_given
from blogquality.crawling.sink import CommittedVisit, OutcomeSink
from blogquality.crawling.sources.base import VisitSource, VisitSpec
from blogquality.features.sampling import SampleKind, samples_behind
from blogquality.storage.seed import Seed

_REQUESTS_WITH_POSTS = 8


class _EverySeed(VisitSource):
    def __init__(self, seeds: Sequence[Seed]) -> None:
        self._seeds = seeds

    async def __aiter__(self) -> AsyncIterator[VisitSpec]:
        for seed in self._seeds:
            yield VisitSpec(seed)


class MemorySink(OutcomeSink):
    """Keeps each visit by its seed's text. It knows no blog, so no seed is another's alias."""

    def __init__(self, folder: Path, config: CrawlConfig) -> None:
        super().__init__(folder, config)
        self.is_resumed, self.known, self.probe_hosts = False, KnownBlogs(), []
        self.visits: dict[str, CommittedVisit] = {}

    def add(self, receipt: CommittedVisit) -> None:
        self.visits[receipt.outcome.seed.text] = receipt


def set_up_vetting(
    settings: BaseSettings, seeds: Sequence[Seed], columns: Sequence[str]
) -> CrawlRun:
    """A run that fetches only what these columns rest on. Its folder goes when it closes."""
    config = CrawlConfig.read(settings, {}, {})
    samples = reduce(or_, map(samples_behind, columns), SampleKind.NONE)
    visit = replace(config.visit, samples=samples)
    if samples == SampleKind.POSTS and not is_given(settings, "MAX_VISIT_REQUESTS"):
        visit = replace(visit, soft_requests=_REQUESTS_WITH_POSTS)
    config = replace(config, visit=visit)
    with ExitStack() as resources:
        folder = Path(resources.enter_context(TemporaryDirectory(prefix="blogquality-")))
        return CrawlRun(config, _EverySeed(seeds), MemorySink(folder, config), resources, None)
