"""Whether a site is still in the hands of the blog's author, by what it showed then and now."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from itertools import product
from typing import NamedTuple, Self

from blogquality.extract import urls
from blogquality.extract.feeds.feed import Feed
from blogquality.extract.html.page import Page
from blogquality.posts.entries import entry_url, listed_posts, newest_first
from blogquality.posts.feed_completeness import FeedTexts
from blogquality.posts.reading import post_of_entry
from blogquality.posts.sketch import words_in
from blogquality.posts.text_relation import has_same_day, has_same_title
from blogquality.posts.versions import Version, is_same_writing
from blogquality.utils.messages import counted

_ENTRIES, _HOME_CHARS = 30, 20_000
_OWN_WORDS = 25
"""A text of this length identifies its post, even under another title."""
_SEPARATOR = re.compile(r"\s[-–—·•»/]\s|[|:]")
_SLUG = re.compile(r"[^\W\d_]{3}")
_NO_SLUG = re.compile(r"\.\w+$|\b(?:posts?|node|archives?|index|hello-world)\b")
_NOBODY = frozenset(
    ("", "admin", "administrator", "author", "editor", "staff", "team", "unknown", "anonymous")
)
_NO_NAME = frozenset("|home|home page|homepage|blog|posts|index|welcome|首 页".split("|"))


@dataclass(frozen=True)
class SiteView:
    """What a site showed at one time: its posts, and the signs of whose it is."""

    posts: Sequence[Version] = ()
    names: frozenset[str] = frozenset()
    """The parts of its home page's and its feed's titles."""
    authors: frozenset[str] = frozenset()
    profiles: frozenset[str] = frozenset()
    """The accounts and e-mail addresses that its home page calls its author's."""
    home_text: str = field(default="", repr=False)
    listed: int = 0
    """How many posts its home page links to."""

    @classmethod
    def of(
        cls, home: Page | None, feed: Feed | None, at: datetime, pages: Iterable[Version] = ()
    ) -> Self:
        """From its home page, its feed as captured `at` a time, and some of its posts' pages."""
        view = cls(names=names_in(feed.title if feed else ""))
        if home:
            text = _plain(f"{home.title or ''} {home.text[:_HOME_CHARS]}")
            names, authors = view.names | names_in(home.title), _authors([home.meta("author")])
            view = cls((), names, authors, _profiles(home), text, len(listed_posts(home)))
        return view.with_posts([*pages, *(_entries(feed, home, at) if feed else ())])

    def with_posts(self, posts: Sequence[Version]) -> Self:
        authors = self.authors | _authors(name for each in posts for name in each.post.authors)
        return replace(self, posts=[*self.posts, *posts], authors=authors)

    def less(self, intruder: "SiteView") -> Self:
        """Without the signs that a new owner has copied, which say nothing any more."""
        return replace(
            self,
            names=frozenset(k for k in self.names if not share_a_name([k], intruder.names)),
            authors=frozenset(k for k in self.authors if not _shows(intruder, k)),
            profiles=self.profiles - intruder.profiles,
        )


class Ownership(NamedTuple):
    """Whose a site is."""

    is_same: bool | None
    """None if it shows neither the blog nor other writing, as when it is empty or walled."""
    reason: str = ""
    replaced: int = 0
    """How many saved posts have other writing in their place."""


def keeps_writing(saved: SiteView, now: SiteView) -> bool:
    """Whether any of the saved posts is still there, at whatever URL."""
    return any(_is_kept(new, old) for new, old in product(now.posts, saved.posts))


def ownership(saved: SiteView, now: SiteView, *, is_spam: bool = False) -> Ownership:
    """`now` has what answers at some of the saved posts' URLs. `is_spam`: it has turned to spam.

    A site has changed hands if none of the saved writing is left, other writing is there, and
    nothing shows that this is the same author's.
    """
    if keeps_writing(saved, now):
        return Ownership(True)
    pairs = list(product(now.posts, saved.posts))
    in_place = [(new, old) for new, old in pairs if new.key == old.key]
    usurpers = [(new, old) for new, old in in_place if is_spam or not is_same_writing(new, old)]
    has_headings = any(
        has_same_title(new.post, old.post) and has_same_day(new.post, old.post)
        for new, old in pairs
    )
    if not usurpers and not is_spam and (in_place or has_headings):
        return Ownership(True)
    if not (is_spam or _has_other_writing(saved, now)):
        return Ownership(None)
    taken = {old.key for new, old in usurpers if _has_slug(old) or has_same_day(new.post, old.post)}
    # Who starts afresh dates the new posts truly. A translation keeps its date.
    is_forged = any(
        has_same_day(new.post, old.post) and not _may_be_translation(new, old)
        for new, old in usurpers
    )
    if not (is_spam or is_forged) and has_same_author(saved, now):
        return Ownership(True)
    has_new_authors = bool(saved.authors and now.authors)
    has_name = share_a_name(saved.names, now.names)
    if has_name and not (is_spam or taken or has_new_authors):
        return Ownership(True)
    found = "spam" if is_spam else "other writing"
    if taken:
        reason = f"{found} stands in place of {counted(len(taken), 'saved post')}"
        return Ownership(False, reason, len(taken))
    return Ownership(False, f"its posts are gone, and it shows {found} with no sign of its author")


def _is_kept(new: Version, old: Version) -> bool:
    a, b = new.sketch, old.sketch
    if not (has_same_title(new.post, old.post) or min(a.words, b.words) >= _OWN_WORDS):
        is_untitled = not (new.post.title or old.post.title)
        if not (is_untitled and has_same_day(new.post, old.post)):
            return False
    return max(a.phrases.overlap(b.phrases, 2), a.opening.overlap(b.opening)) >= 0.5


def _has_other_writing(saved: SiteView, now: SiteView) -> bool:
    """A wall, a parking page or an engine's sample post is one text, at however many URLs."""
    old_titles = {each.post.title for each in saved.posts}
    titles = {each.post.title for each in now.posts} - old_titles - {None}
    texts = {tuple(each.sketch.opening.hashes[-3:]) for each in now.posts if each.sketch.words}
    is_walled = len(now.posts) > 1 and not titles and len(texts) <= 2
    lists_posts = now.listed > 1 and not now.posts
    return not is_walled and (len(titles) > 1 or len(texts) > 2 or lists_posts)


def _has_slug(version: Version) -> bool:
    """A new installation of an engine uses numbered URLs again, but hardly those with words."""
    last = urls.path_of(version.post.url).rstrip("/").rpartition("/")[2]
    return bool(_SLUG.search(_NO_SLUG.sub("", last)))


def _may_be_translation(one: Version, other: Version) -> bool:
    languages = {one.post.language, other.post.language} - {None}
    return len(languages) > 1 and not has_same_title(one.post, other.post)


def has_same_author(saved: SiteView, now: SiteView) -> bool:
    """Whether the site still names one of the saved authors, or links to one's account."""
    return (
        not saved.profiles.isdisjoint(now.profiles)
        or any(_shows(now, author) for author in saved.authors)
        or any(f" {author} " in f" {name} " for author, name in product(now.authors, saved.names))
    )


def _shows(site: SiteView, author: str) -> bool:
    """A single word in a home page's text may be anything, so it must be in a name."""
    names = [*site.authors, *site.names, *([site.home_text] if " " in author else [])]
    is_shortened = any(author.startswith(f"{name} ") for name in site.authors)
    return is_shortened or any(f" {author} " in f" {name} " for name in names)


def share_a_name(ones: Iterable[str], others: Iterable[str]) -> bool:
    """Whether two sites have a name in common, give or take a word."""
    pairs = product(*([set(name.split()) for name in names] for names in (ones, others)))
    return any(len(one & other) >= 0.6 * len(one | other) for one, other in pairs)


def _entries(feed: Feed, home: Page | None, at: datetime) -> Iterable[Version]:
    home_url, texts = home.url if home else feed.home_url or feed.url, FeedTexts(feed)
    for n, entry in enumerate(newest_first(feed, at)[:_ENTRIES]):
        url = entry_url(entry, feed, home_url) or home_url
        post = post_of_entry(entry, entry.tree(), url, at, texts)
        key = urls.identity(url) if url != home_url else f"{at} {n}"
        yield Version(post, len(post.text), key, is_post=True)


def _plain(text: str | None) -> str:
    return " ".join(words_in(text))


def names_in(title: str | None) -> frozenset[str]:
    """The parts of a title that may be a site's name, as plain words."""
    return frozenset(map(_plain, _SEPARATOR.split(title or ""))) - _NO_NAME


def _authors(names: Iterable[str | None]) -> frozenset[str]:
    return frozenset(map(_plain, names)) - _NOBODY


def _profiles(home: Page) -> frozenset[str]:
    own = (urls.identity(url) for url in home.urls_at('a[rel~="me"], link[rel~="me"]'))
    mail = (node.attributes["href"] or "" for node in home.css('a[href^="mailto:"]'))
    addresses = (link.lower().partition("?")[0] for link in mail if "@" in link)
    site = urls.site_of(home.url)
    return frozenset(each for each in (*own, *addresses) if site not in each)
