"""The choices and limits that shape every visit of a crawl."""

from dataclasses import dataclass

from blogquality.crawling.visit.fetcher import SizeLimit
from blogquality.extract.hosts import HostLists
from blogquality.extract.html.limits import MarkupLimits
from blogquality.features.sampling import SampleKind
from blogquality.platforms.recognition import Platforms


@dataclass(frozen=True)
class VisitConfig:
    """What a visit samples, and its limits. docs/crawling.md names the setting for each."""

    strict: bool
    max_posts: int
    max_tags: int
    requests: int
    assets: int
    """Further requests, for style sheets and images."""
    redirects: int
    retries: bool
    """Whether the visit repeats a request itself. It does not if the user sets Scrapy's RETRY_*."""
    keeps_cookies: bool
    page_bytes: int
    feed_bytes: int
    size_settings: str
    """The names of the settings that those two limits come from."""
    asset_limit: SizeLimit
    visit_bytes: int
    markup: MarkupLimits
    hosts: HostLists
    platforms: Platforms
    max_wait: float
    obey_robots: bool
    agent: str
    """The name that robots.txt rules are matched against."""
    samples: SampleKind = SampleKind.ALL
    soft_requests: int | None = None
    """A limit below `requests`. Beyond it, a visit makes no second choice: of a sample, of a link
    to a site's blog, or of a guess at that blog's feed."""
