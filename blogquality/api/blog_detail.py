"""What the archive can tell of one blog."""

from collections import Counter
from contextlib import suppress
from datetime import UTC, datetime
from functools import cached_property
from itertools import islice
from typing import Any

from blogquality.analysis.related.blogs import RelatedBlog
from blogquality.api.analyses import Analyses
from blogquality.api.related import related_blogs
from blogquality.api.visits import VisitLog
from blogquality.errors import Refusal
from blogquality.extract import urls
from blogquality.extract.blog.blog import Blog
from blogquality.extract.feeds.reader import parse_feed
from blogquality.features.coherence import topic_cosines
from blogquality.storage.capture import Capture
from blogquality.storage.commits import load_outcome
from blogquality.storage.index.link_database import StoredLink
from blogquality.storage.index.posts import posts_sql
from blogquality.storage.index.store import Index
from blogquality.storage.outcome import Outcome

_POSTS = f"""
SELECT url, title, published_at FROM ({posts_sql(scope="site = $1")})
WHERE blog = $2 OR starts_with(url, $3) ORDER BY published_at DESC NULLS LAST, url
"""
_CAPTURES = "FROM archived WHERE site IN (FROM unnest(?)) AND status = 200 ORDER BY captured_at"
_LINKS_READ = 300
_BARS = 36
_RELATED = 6


class BlogDetail:
    """One blog's visits, posts, topics, incoming links and related blogs, read from the archive.

    `log` and `analyses` are None while they are still being built. What needs them is then empty.
    """

    def __init__(
        self, index: Index, row: dict[str, Any], log: VisitLog | None, analyses: Analyses | None
    ) -> None:
        self._index, self._row, self._analyses = index, row, analyses
        self.visits = log.by_seed.get(row["seed"], []) if log else []
        self._node = analyses.blog_graph.nodes.find(row["url"]) if analyses else None

    @cached_property
    def outcome(self) -> Outcome | None:
        """The outcome of the last visit that measured the blog."""
        measured = (
            k
            for k in self.visits
            if k["kind"] == "full" and k["reason"] in (None, "duplicate", "alias")
        )
        visit = next(measured, None)
        return (
            load_outcome(self._index.folder / "warc" / visit["file"], visit["offset"])
            if visit
            else None
        )

    @property
    def evidence(self) -> dict[str, list[str]]:
        return self.outcome.evidence if self.outcome else {}

    @cached_property
    def posts(self) -> list[dict[str, Any]]:
        url = self._row["url"]
        return (
            list(self._index.rows(_POSTS, [urls.site_of(url), url, url])) if self._analyses else []
        )

    @property
    def keywords(self) -> list[str]:
        return (
            self._analyses.vectors.keywords(self._node)
            if self._analyses and self._node is not None
            else []
        )

    def post_histogram(self) -> dict[str, Any] | None:
        """The numbers of posts up to the last visit, by one or several months and by weekday."""
        dates = [post["published_at"] for post in self.posts if post["published_at"]]
        if not dates:
            return None
        end = max([*dates, datetime.fromisoformat(self._row["captured_at"]).replace(tzinfo=None)])
        first, last = (12 * k.year + k.month - 1 for k in (min(dates), end))
        first = min(first, last - 11)
        step = next(n for n in (1, 3, 6, 12, 24) if (last - first) // n < _BARS or n == 24)
        counts = Counter((12 * date.year + date.month - 1) // step for date in dates)
        bars = [
            (f"{n * step // 12}-{n * step % 12 + 1:02}", counts[n])
            for n in range(first // step, last // step + 1)
        ]
        weekdays = Counter(date.weekday() for date in dates)
        return {"bars": bars, "months": step, "weekdays": [weekdays[n] for n in range(7)]}

    @cached_property
    def _captures(self) -> list[dict[str, Any]]:
        sites = {urls.site_of(url) for url in (self._row["url"], self._row["feed_url"]) if url}
        return list(self._index.rows(_CAPTURES, [list(sites)])) if self.visits else []

    @cached_property
    def versions(self) -> list[dict[str, Any]]:
        """The captures of the home page, oldest first."""
        return [row for row in self._captures if row["key"] == urls.identity(self._row["url"])]

    def coherence(self) -> tuple[list[str], list[list[float]]]:
        """The blog's topics and the cosines between them, from the pages that its row used."""
        if not self.outcome:
            return [], []
        last = {row["url"]: row for row in self._captures}

        def captured(*roles: str) -> list[Capture]:
            assert self.outcome
            fetched = (k["url"] for k in self.outcome.fetches if k["role"] in roles)
            return [self._index.capture(last[url]) for url in fetched if url in last]

        home = self._index.capture(self.versions[-1]).page if self.versions else None
        if home is None:
            return [], []
        topics = [page for capture in captured("topic") if (page := capture.page)]
        posts = [page for capture in captured("post")[-1:] if (page := capture.page)]
        blog = Blog(home, datetime.now(UTC), topic_pages=topics, posts=posts)
        blog.language = self._row["language"]
        for capture in captured("feed")[-1:] if len(topics) < 2 else ():
            with suppress(Refusal):
                blog.feed = parse_feed(
                    capture.url, capture.body, capture.content_type, capture.captured_at
                )
        return topic_cosines(blog)

    def links(self) -> list[StoredLink]:
        """The strongest link to the blog from each other site, the strongest first."""
        if not self._analyses or self._node is None:
            return []
        found = islice(self._analyses.blog_graph.links_to(self._node), _LINKS_READ)
        strongest: dict[str, StoredLink] = {}
        for link in sorted(found, key=lambda link: (not link.votes, link.kind)):
            strongest.setdefault(urls.site_of(link.source), link)
        return list(strongest.values())

    def related_blogs(self) -> list[RelatedBlog]:
        if not self._analyses or self._node is None:
            return []
        return related_blogs(self._analyses, self._row["url"], _RELATED).blogs
