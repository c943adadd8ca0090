"""Find the files of a folder that a later owner of the blog's address put there.

A downloader keeps each URL's newest capture, so its folder may mix the blog with a parking page or
another site, and has no times to tell them apart. The pages are grouped by their look instead.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime

from blogquality.analysis.similarity.look import Look
from blogquality.errors import Refusal
from blogquality.extract import urls
from blogquality.extract.feeds.reader import parse_feed
from blogquality.extract.hosts import HostLists
from blogquality.extract.html.page import Page
from blogquality.extract.html.parking import parking_signs
from blogquality.features.writing.vice import has_vice, is_spam, is_spam_page
from blogquality.posts.ownership import SiteView, has_same_author, names_in, share_a_name
from blogquality.posts.url_kinds import may_be_post
from blogquality.posts.versions import Version, Vouching, judge_page
from blogquality.storage.importing.folders.contents import HTML, XML
from blogquality.storage.importing.folders.mirror import Mirror, MirrorFile

PARKED, SPAM, OTHER_SITE = "a parking page", "a later owner's spam", "a later owner's site"
_MAX_DESIGNS, _SAMPLED_POSTS = 30, 20
_LEAST_POSTS = 3
"""So many dated ones make a blog. Fewer pages in another design are slides, demos and the like."""
_TITLE_WORDS, _SHARED_TITLES = 3, 2
"""Two designs with so many titles of so many words in common are one blog, at new permalinks."""


@dataclass(eq=False)
class _Design:
    """Pages that have a name or a theme in common."""

    look: Look
    files: list[MirrorFile] = field(default_factory=list)
    titles: set[str] = field(default_factory=set)
    links: set[str] = field(default_factory=set)
    """The identities of the site's URLs that its pages link to."""

    def add(self, file: MirrorFile, page: Page, look: Look) -> None:
        self.look = look.joined(self.look)
        self.files.append(file)
        self.titles |= {k for k in names_in(page.title) if len(k.split()) >= _TITLE_WORDS}
        self.links |= {urls.identity(link.url) for link in page.links if link.is_internal}


class NewOwner:
    """`files` has, by their paths, what the files show that are not the blog's."""

    def __init__(self, mirror: Mirror, home: str) -> None:
        self.files: dict[str, str] = {}
        self._mirror, self._home = mirror, home
        self._designs: list[_Design] = []
        self._spam: set[str] = set()
        on_site = [k for k in mirror.pages.values() if k.status == 200 and k.lies_below(home)]
        self._read(k for k in on_site if k.mime == HTML)
        fronts = [k for k in on_site if urls.identity(k.url) == urls.identity(home)]
        front = max(fronts, key=mirror.time_of, default=None)
        other = self._other_site(front)
        self.files |= {k.path: OTHER_SITE for k in (other.files if other else ())}
        is_lost = not front or front.path in self.files or front.path in self._spam
        is_spammed = is_lost and bool(self._spam) and self._is_clean_blog()
        self.files |= dict.fromkeys(self._spam if is_spammed else (), SPAM)
        if other or is_spammed:
            self._judge_feeds((k for k in on_site if k.mime == XML), other, is_spammed=is_spammed)

    def _read(self, files: Iterable[MirrorFile]) -> None:
        hosts = HostLists({})
        for file in files:
            if not (page := self._mirror.page_of(file)):
                continue
            if parking_signs(page, hosts):
                self.files[file.path] = PARKED
                continue
            if is_spam_page(page):
                self._spam.add(file.path)
            look = Look.of(page)
            alike = (k for k in self._designs if k.look.resembles(look))
            if not (design := next(alike, None)) and look.themes:
                design = _Design(look)
                self._designs.append(design)
                self._designs.sort(key=lambda each: -len(each.files))
                del self._designs[_MAX_DESIGNS:-1]
            if design:
                design.add(file, page, look)

    def _other_site(self, front: MirrorFile | None) -> _Design | None:
        """The home page's design, if it has later posts than another and nothing connects the two.

        A mirror of a live site has none, since links have led to each of its pages.
        """
        ranked = sorted(self._designs, key=lambda each: -len(each.files))
        if not (front and (latest := next((k for k in ranked if front in k.files), None))):
            return None
        kin = [k for k in ranked if k is latest or self._is_kin(k, latest)]
        if not (earlier := next((k for k in ranked if k not in kin), None)):
            return None
        keys = {urls.identity(k.url) for k in earlier.files} - {urls.identity(self._home)}
        if any(keys & each.links for each in kin):
            return None
        old, new = self._posts_in(earlier.files), self._posts_in(latest.files)
        old_days, new_days = _days_of(old), _days_of(new)
        if len(old_days) < _LEAST_POSTS or not new:
            return None
        if new_days and max(new_days) <= max(old_days):
            return None
        saved = SiteView(names=frozenset(earlier.look.names)).with_posts(old)
        now = SiteView.of(self._mirror.page_of(front), None, self._mirror.time_of(front), new)
        return None if has_same_author(saved, now) else latest

    @staticmethod
    def _is_kin(one: _Design, other: _Design) -> bool:
        return one.look.resembles(other.look) or len(one.titles & other.titles) >= _SHARED_TITLES

    def _is_clean_blog(self) -> bool:
        """Whether there is a blog without vice. One on poker has such titles among its others."""
        files = [k for each in self._designs for k in each.files if k.path not in self.files]
        clean = self._posts_in([k for k in files if k.path not in self._spam])
        on_vice = self._posts_in([k for k in files if k.path in self._spam])
        days = _days_of(k for k in on_vice if has_vice(k.post.title or ""))
        last = max(_days_of(clean), default=None)
        return len(clean) >= _LEAST_POSTS and not (last and days and min(days) <= last)

    def _posts_in(self, files: Sequence[MirrorFile]) -> list[Version]:
        """An even sample."""
        files = [k for k in files if may_be_post(k.url, self._home)]
        return list(self._posts_on(files[:: len(files) // _SAMPLED_POSTS + 1]))

    def _posts_on(self, files: Iterable[MirrorFile]) -> Iterator[Version]:
        for file in files:
            if page := self._mirror.page_of(file):
                verdict = judge_page(page, self._mirror.body_of(file), self._home, Vouching.NAMED)
                if verdict.is_accepted and not verdict.is_listing:
                    yield verdict.version

    def _judge_feeds(
        self, files: Iterable[MirrorFile], other: _Design | None, *, is_spammed: bool
    ) -> None:
        for file in files:
            with suppress(OSError, Refusal):
                feed = parse_feed(file.url, self._mirror.body_of(file))
                view = SiteView.of(None, feed, self._mirror.time_of(file))
                if other and share_a_name(view.names, other.look.names):
                    self.files[file.path] = OTHER_SITE
                elif is_spammed and is_spam(view):
                    self.files[file.path] = SPAM


def _days_of(posts: Iterable[Version]) -> list[datetime]:
    return [each.post.published_at for each in posts if each.post.published_at]
