"""The choices and limits that shape every visit of a crawl."""

from dataclasses import dataclass

from blogquality.extract.hosts import HostLists
from blogquality.extract.html.limits import MarkupLimits


@dataclass(frozen=True)
class VisitConfig:
    strict: bool
    max_posts: int
    max_tags: int
    requests: int
    assets: int
    """Further requests, for style sheets and images."""
    redirects: int
    page_bytes: int
    feed_bytes: int
    visit_bytes: int
    markup: MarkupLimits
    hosts: HostLists
    max_wait: float
    obey_robots: bool
    agent: str
    """The name that robots.txt rules are matched against."""
