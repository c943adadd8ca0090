"""Choose, from all that was saved at the URLs of a post, the page and the entry to join."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import timedelta
from typing import Any, NamedTuple

from blogquality.extract import urls
from blogquality.posts.identity import post_id
from blogquality.posts.joining import JoinedPost, joined
from blogquality.posts.post import ListedPost
from blogquality.posts.text_relation import Relation
from blogquality.posts.versions import Version, is_same_writing

_A_DAY = timedelta(days=1)


class Harvested(NamedTuple):
    """What a harvest has stored of a post besides its page."""

    listed: ListedPost
    """From an engine's API or a pipeline, and so the most trusted."""
    edits: Mapping[str, Any]
    """Further fields of the post, such as a text that a pipeline has changed."""
    is_dropped: bool


class PostUrls(NamedTuple):
    """Where a post is, and where it was."""

    first_key: str
    """The key of the URL at which the collection first had it. Its id follows from this."""
    url: str | None = None
    former_urls: Sequence[str] = ()


@dataclass
class PostSources:
    """The pages and entries at all URLs of one post. `key` is that of its present URL.

    Entries come in the order in which they were first seen, each with a lasting name as its `id`.
    """

    key: str
    pages: list[Version] = field(default_factory=list)
    entries: list[Version] = field(default_factory=list)
    harvested: dict[str, Harvested] = field(default_factory=dict)
    post_urls: PostUrls | None = None
    """None for a post that has had one URL only."""
    from_api: list[Version] = field(default_factory=list)
    """An API's version stands in for the page, if a harvest has saved the post."""

    def posts(self) -> Iterator[JoinedPost]:
        """Usually one. Several feed entries that link to the same page are a post each.

        The page is then joined only to the entry that has its text.
        """
        entries, post_urls = self._distinct_entries(), self.post_urls or PostUrls(self.key)
        if len(entries) > 1:
            page = max((k for k in self.pages if k.is_writing), key=self._preference, default=None)
            own = [k for _, k in entries if page and is_same_writing(page, k)]
            for n, (name, entry) in enumerate(entries):
                if entry.is_post:
                    found = joined(page if len(own) == 1 and own[0] is entry else None, entry)
                    found.post.id = post_id(name if n else post_urls.first_key)
                    yield found
        elif one := self._post(entries[0][1] if entries else None):
            one.post.id = post_id(post_urls.first_key)
            one.post.url = post_urls.url or one.post.url
            one.post.former_urls = list(post_urls.former_urls)
            yield one

    def _post(self, entry: Version | None) -> JoinedPost | None:
        harvested = self._harvested()
        pages = [k for k in self.pages if harvested or k.is_post is not None]
        page = self._best(pages)
        if harvested:
            page = self._page_or_api(page, entry, is_text_listed=harvested.listed.gives_text)
        if not (entry or page):
            return None
        if harvested is None:
            is_post = entry.is_post if entry else any(k.is_post for k in pages)
            return joined(page, entry) if is_post else None
        if harvested.is_dropped:
            return None
        found = joined(page, entry, harvested.listed)
        return found._replace(post=replace(found.post, **harvested.edits), edits=harvested.edits)

    def _page_or_api(
        self, page: Version | None, entry: Version | None, *, is_text_listed: bool
    ) -> Version | None:
        """A harvest of texts fetches no page again, so there the later version counts.

        A text that was saved before the page got a wall stays. One that an API gives after that
        is not for everyone.
        """
        api = self._best(self.from_api)
        if page is None or not (page.post.text_source or _is_walled(page)) or page.is_stand_in:
            return api or page
        if _is_walled(page):
            return api if api and _is_later(page, api) else page
        if not (listed := api or entry) or _is_walled(listed):
            return page
        if _is_later(listed, page):
            return api if is_text_listed and not _is_part(listed, page) else page
        # Beside a feed of the same day, a shorter page may only lack what the feed adds.
        has_lost_text = _is_part(page, listed) and (api or _is_later(page, listed, _A_DAY))
        return api if has_lost_text and listed.post.completeness == "whole" else page

    def _best(self, versions: Sequence[Version]) -> Version | None:
        """Of one source's versions at several URLs. A move must not cost a part of the text."""
        ranked = sorted(versions, key=self._preference, reverse=True)
        fuller = (k for k in ranked[1:] if k.is_writing and _is_part(ranked[0], k))
        return next(fuller, ranked[0]) if ranked else None

    def _preference(self, page: Version) -> tuple[Any, ...]:
        """A wall at the new URL does not replace what was saved at the old one."""
        return not page.is_stand_in, not _is_walled(page), page.key == self.key, page.id

    def _harvested(self) -> Harvested | None:
        """What pipelines have added at an earlier URL stays."""
        others = list(self.harvested.values())
        if not (own := self.harvested.get(self.key) or next(reversed(others), None)):
            return None
        extras = (k.edits["extra"] for k in (own, *reversed(others)) if "extra" in k.edits)
        return own._replace(edits={**own.edits, "extra": next(extras, {})})

    def _distinct_entries(self) -> list[tuple[str, Version]]:
        """Each entry once, with the `id` under which it was first seen.

        After a move, the new feed has the old one's entries again.
        """
        found: list[tuple[str, Version]] = []
        known = defaultdict[object, list[int]](list)
        are_one = len({_feed_of(k) for k in self.entries}) == len(self.entries) > 1
        are_one = are_one and len({k.post.blog for k in self.entries}) > 1
        for entry in self.entries:
            post = entry.post
            same = known[are_one or post.title or (post.published_at, entry.chars)]
            n = next((n for n in same if _feed_of(found[n][1]) != _feed_of(entry)), None)
            if n is None:
                same.append(len(found))
                found.append((post.id or entry.key, entry))
            elif entry.key == self.key or found[n][1].key != self.key:
                found[n] = found[n][0], entry
        return found


def _is_walled(version: Version) -> bool:
    return version.post.is_protected or version.post.completeness == "teaser"


def _is_part(one: Version, other: Version) -> bool:
    return one.chars < other.chars and one.relation_to(other) is Relation.PART


def _is_later(one: Version, other: Version, by: timedelta = timedelta()) -> bool:
    first, second = other.post.captured_at, one.post.captured_at
    return bool(first and second and second >= first + by)


def _feed_of(entry: Version) -> tuple[str, str]:
    return entry.key, urls.site_of(entry.post.blog or entry.post.url)
