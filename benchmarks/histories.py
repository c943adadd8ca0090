"""The corpus's true histories, with each home page's diffs and each feed's entries."""

from bisect import bisect_right
from dataclasses import dataclass, field
from datetime import datetime
from itertools import pairwise

from blogquality import Capture, read_archive
from blogquality.analysis.changes.blocks import blocks_of
from blogquality.analysis.changes.diff import Diff
from blogquality.extract.feeds.feed import Feed
from blogquality.extract.feeds.reader import looks_like_feed, parse_feed
from blogquality.posts.dates import is_usable

from harness import SHARED, need_shared


@dataclass
class History:
    pages: dict[str, list[Capture]] = field(default_factory=dict)
    feeds: list[tuple[datetime, Feed]] = field(default_factory=list)

    @property
    def home(self) -> list[Capture]:
        return self.pages[min(self.pages, key=len)]

    def feed_at(self, moment: datetime) -> Feed | None:
        n = bisect_right([at for at, _ in self.feeds], moment)
        return self.feeds[n - 1][1] if n else None

    def dates_at(self, moment: datetime) -> list[datetime]:
        feed = self.feed_at(moment)
        return sorted(e.date for e in feed.entries if is_usable(e.date, moment)) if feed else []

    def importances(self) -> list[float]:
        """Of each version of the home page after the first."""
        versions = (blocks_of(capture.page) for capture in self.home)
        return [Diff(old, new).importance for old, new in pairwise(versions)]


def histories():
    need_shared()
    for path in sorted(SHARED.glob("corpus/history/*.xz")):
        history = History()
        for capture in sorted(read_archive(path), key=lambda capture: capture.captured_at):
            if not looks_like_feed(capture.body):
                history.pages.setdefault(capture.url, []).append(capture)
            elif not history.feeds or history.feeds[0][1].url == capture.url:
                history.feeds.append((capture.captured_at, parse_feed(capture.url, capture.body)))
        yield history
