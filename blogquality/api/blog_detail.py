"""What the archive can tell of one blog."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from itertools import islice
from typing import Any, Literal

from blogquality.analysis.curation.rhythm import Rhythm
from blogquality.analysis.curation.signs import Sign, signs_in
from blogquality.analysis.related.blogs import RelatedBlog
from blogquality.api.analyses import Analyses
from blogquality.api.visits import VisitLog
from blogquality.blog.blog import Blog
from blogquality.errors import Refusal
from blogquality.extract import urls
from blogquality.extract.feeds.reader import parse_feed
from blogquality.features.coherence import topic_cosines
from blogquality.features.lifetime import posts_by_year
from blogquality.features.status import ENDED
from blogquality.posts.post import Post
from blogquality.storage.capture import Capture
from blogquality.storage.commits import load_outcome
from blogquality.storage.index.link_database import StoredLink
from blogquality.storage.index.posts import newest_posts
from blogquality.storage.index.store import Index
from blogquality.storage.outcome import Outcome

LATEST = 5
_CAPTURES = "FROM archived WHERE site IN (FROM unnest(?)) AND status = 200 ORDER BY captured_at"
_LINKS_READ = 300
_RELATED = 6
_RELATED_READ = 30
Readiness = Literal["ready", "pending", "failed"]


@dataclass(frozen=True)
class ArchiveView:
    """What has been read of an archive so far, in three steps that each take longer than the last.

    Each log has the visits that one step covers: the listing, the parsing, and the `analyses`.
    """

    listed: VisitLog | None = None
    parsed: VisitLog | None = None
    analysed: VisitLog | None = None
    analyses: Analyses | None = None


class BlogDetail:
    """One blog's visits, posts, topics, incoming links and related blogs, read from the archive.

    What needs a step that has not yet come to the blog is empty, and `readiness` says so.
    `is_coming` tells whether the steps are still being taken.
    """

    def __init__(
        self, index: Index, row: dict[str, Any], view: ArchiveView, *, is_coming: bool
    ) -> None:
        self._index, self._row = index, row
        self.visits = view.listed.by_seed.get(row["seed"], []) if view.listed else []
        self._visit = view.listed.measuring(row) if view.listed else None
        steps = {"visits": view.listed, "posts": view.parsed, "links": view.analysed}
        self.readiness: dict[str, Readiness] = {
            name: "ready" if log and log.measuring(row) else "pending" if is_coming else "failed"
            for name, log in steps.items()
        }
        self._analyses = view.analyses
        self._node = view.analyses.blog_graph.nodes.find(row["url"]) if view.analyses else None

    @cached_property
    def outcome(self) -> Outcome | None:
        """The outcome of the visit that measured the blog."""
        if not self._visit:
            return None
        return load_outcome(
            self._index.folder / "warc" / self._visit["file"], self._visit["offset"]
        )

    @property
    def evidence(self) -> dict[str, list[str]]:
        return self.outcome.evidence if self.outcome else {}

    @property
    def signs(self) -> dict[str, list[Sign]]:
        return signs_in(self._row, self.evidence)

    @property
    def death(self) -> dict[str, Any] | None:
        """The newest alert that says how it ended, with the visit that raised it."""
        alerts = (visit | alert for visit in self.visits for alert in visit["alerts"])
        return next((alert for alert in alerts if alert["kind"] in ("died", *ENDED)), None)

    @cached_property
    def posts(self) -> list[Post]:
        """All that are known, the newest first. The `LATEST` have their texts.

        Until the index has come to the blog, they are those that the visit of its row has met.
        """
        if self.readiness["posts"] == "ready":
            return newest_posts(self._index, self._row["url"], LATEST, None)
        visit = self._visit
        return newest_posts(self._index, self._row["url"], LATEST, visit["id"]) if visit else []

    @property
    def keywords(self) -> list[str]:
        """The judgement's, which need no index, or else its most telling words."""
        if judged := self._row.get("judged_keywords"):
            return list(judged.split(", "))
        if not self._analyses or self._node is None:
            return []
        return self._analyses.vectors.keywords(self._node)

    def rhythm(self) -> Rhythm | None:
        days = [day for post in self.posts if (day := post.published_on)]
        return Rhythm.of(self._row, days, posts_by_year(self.evidence))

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

    def related_blogs(self, has_ended: Callable[[str], bool]) -> list[RelatedBlog]:
        """The blogs most like it, less those at whose URL a blog has ended."""
        if not self._analyses or self._node is None:
            return []
        found = self._analyses.related.of(self._node, _RELATED_READ)
        return [blog for blog in found if not has_ended(blog.url)][:_RELATED]
