"""Which of a collection's blogs each line of a list stands for, and all visits made for it."""

from collections import defaultdict
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from blogquality.crawling.recrawl.moves import Redirects
from blogquality.errors import Cause, Refusal
from blogquality.extract import urls
from blogquality.storage.catalogue import commits_in
from blogquality.storage.commits import OWN_FILES, Commit, SkippedRecords, load_outcome
from blogquality.storage.fold import blog_holders, in_list_order, is_shortcut
from blogquality.storage.folder import Snapshot
from blogquality.storage.outcome import Outcome
from blogquality.storage.seed import Seed


class PastVisit(NamedTuple):
    """The little of a visit that is kept in memory, though a list has many thousands a month."""

    at: datetime
    seen: str | None
    """The status of its sighting."""
    rejection: Refusal | None
    path: Path
    offset: int

    def load(self) -> Outcome:
        return load_outcome(self.path, self.offset)


class ListedBlogs:
    """Finds a line's blog, whichever of the blog's URLs the line has.

    A blog's visits are all recorded under one seed's text, that of its *holder*. They stay there
    when the holder's line is rewritten or deleted, and another line takes its place.
    """

    def __init__(self, collection: Snapshot) -> None:
        self._commits = collection.commits
        measured = (commit for commit in self._commits.values() if commit.is_measured)
        self.holders = blog_holders(in_list_order(measured, collection.labels))
        """By the identity of each blog's home page."""
        self._visits: dict[str, list[PastVisit]] = defaultdict(list)
        self._asked: dict[tuple[str | None, str | None], str] = {}
        """The text under which a seed's URLs were visited, where the text does not say it all."""
        self._left: dict[str, str] = {}
        """For a home page that a blog has left, the text of its seed."""
        self._joined: dict[str, tuple[datetime, str]] = {}
        """For a seed's text: when it last led to another seed's blog, and to which."""
        for file in sorted((collection.path / "warc").glob(OWN_FILES)):
            for commit in commits_in(file, SkippedRecords(), mend=False):
                if not commit.is_batch and collection.commits.counts(commit):
                    self._note(commit)

    def _note(self, commit: Commit) -> None:
        seed, seen = commit.seed, commit.sighting
        at, status = (seen.seen_at, seen.status) if seen else (commit.at, None)
        visit = PastVisit(at, status, commit.rejection, commit.path, commit.offset)
        self._visits[seed.text].append(visit)
        if seed.url and (seed.feed_url or seed.url != seed.text):
            self._asked.setdefault((seed.url, seed.feed_url), seed.text)
        if commit.is_detour or not (blog := commit.identity):
            return
        if is_shortcut(commit):
            joined = commit.at, blog
            self._joined[seed.text] = max(self._joined.get(seed.text, joined), joined)
        elif commit.is_measured and blog not in self.holders:
            self._left[blog] = seed.text

    def visits(self, text: str) -> list[PastVisit]:
        """Those that were made under a seed's text, oldest first."""
        return sorted(self._visits.get(text, ()), key=lambda visit: visit.at)

    def own_commit(self, seed: Seed) -> Commit | None:
        """The visit that counts for the line's own URLs, if they were ever asked for."""
        commit = self._commits.get(seed.text)
        if commit and (commit.seed.url, commit.seed.feed_url) == (seed.url, seed.feed_url):
            return commit
        return self._commits.get(self._asked.get((seed.url, seed.feed_url), seed.text))

    def holder(self, seed: Seed) -> Commit | None:
        """The visit that has the measurements of the line's blog, if it is known to have one."""
        commit = self.own_commit(seed)
        found = self._follow(commit) if commit else None
        return found or self._by_url.get(seed.feed_url or seed.url or "")

    def has_untried_url(self, seed: Seed, holder: Commit) -> bool:
        """Whether the line has a URL that the visits which count for it have not asked for."""
        own = (self.own_commit(seed) or holder).seed
        untried = {seed.url, seed.feed_url} - {own.url, own.feed_url, holder.url, None}
        return bool(untried and untried != {self.feeds.get(holder.seed.text)})

    def is_alias(self, seed: Seed, holder: Commit) -> bool:
        """Whether the line has only ever led to another line's blog, by a URL of its own."""
        own = self.own_commit(seed)
        if own is None or own.seed.text == holder.seed.text:
            return False
        if own.is_measured and (own.first or own).identity != holder.identity:
            return False
        blogs = filter(None, (holder.url, holder.seed.url, self.feeds.get(holder.seed.text)))
        return urls.identity(seed.feed_url or seed.url or "") not in map(urls.identity, blogs)

    def _follow(self, commit: Commit) -> Commit | None:
        """A blog may have moved since the visit, also to the URL of another that is known."""
        passed = set()
        while commit.seed.text not in passed:
            passed.add(commit.seed.text)
            at, blog = self._joined.get(commit.seed.text, (commit.at, None))
            if commit.is_measured and (at <= commit.at or not blog):
                blog = None if commit.is_detour else commit.identity
            other = self.holders.get(blog or "") or self._commits.get(
                self._left.get(blog or "", "")
            )
            if other and not other.is_detour:
                commit = other
        return commit if commit.is_measured else None

    @cached_property
    def feeds(self) -> dict[str, str]:
        """The URL of each holder's feed, by its seed's text, unless the feed has failed."""
        found = {}
        for commit in self.holders.values():
            outcome = commit.load()
            if (row := outcome.features or {}).get("feed_status") == "ok":
                found[commit.seed.text] = Redirects([outcome]).follow(str(row["feed_url"])).url
        return found

    @cached_property
    def _by_url(self) -> dict[str, Commit]:
        """Only the very URL that a visit has reached is known to work without another visit."""
        found: dict[str, Commit] = {}
        for commit in self.holders.values():
            if not commit.is_detour:
                found[commit.url or ""] = holder = self._follow(commit) or commit
                if feed := self.feeds.get(commit.seed.text):
                    found.setdefault(feed, holder)
        return found


def is_copy(rejection: Refusal | None) -> bool:
    """Whether a visit was rejected only because another seed has its blog or its text."""
    return bool(rejection and rejection.cause in (Cause.ALIAS, Cause.DUPLICATE))
