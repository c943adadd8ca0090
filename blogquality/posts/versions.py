"""The versions of a post, and the one rule for which of them counts."""

from dataclasses import dataclass
from enum import IntEnum, auto
from functools import cached_property
from typing import NamedTuple, Self

from blogquality.extract.html.page import Page
from blogquality.posts import page_kinds
from blogquality.posts.post import Post
from blogquality.posts.reading import post_of_page
from blogquality.posts.sketch import Sketch
from blogquality.posts.text_relation import WALL_WORDS, Relation, has_same_title, relation
from blogquality.posts.url_kinds import is_standing_page
from blogquality.sites import interstitials


@dataclass
class Version:
    """What one capture of a page, or one entry of a feed, says of a post.

    The index joins versions without their texts, which it then finds by `id`.
    """

    post: Post
    chars: int
    """The length of its text."""
    key: str = ""
    """The identity of the URL that it was found at."""
    id: int | None = None
    is_post: bool | None = None
    """Whether its own page or feed calls it a post. None for a page that was not read as one."""
    is_stand_in: bool = False
    """Whether it may have been served in place of a post, on a bad day or for good."""
    packed_sketch: bytes | None = None
    """The `Sketch` of a text that the post comes without."""
    shows_post: bool = True
    """False for a page that has no date or markup of a post, whatever its listings say."""

    @classmethod
    def of(cls, post: Post) -> Self:
        return cls(post, len(post.text))

    @property
    def is_writing(self) -> bool:
        """Whether it was read as a post, and is not in place of one."""
        return self.is_post is not None and not self.is_stand_in

    @cached_property
    def sketch(self) -> Sketch:
        return Sketch.from_bytes(self.packed_sketch) if self.packed_sketch else Sketch.of(self.post)

    def relation_to(self, saved: Self) -> Relation:
        return relation(self.post, self.sketch, saved.post, saved.sketch)


def is_same_writing(later: Version, saved: Version) -> bool:
    """Whether two versions are of one post, though either may have only a part of it."""
    return later.relation_to(saved) is not Relation.OTHER


def replaces(new: Version | None, saved: Version) -> bool:
    """Whether a later version counts in place of the saved one. None is an error.

    A post gives way only to an edit of the same writing, or to a more complete one.
    """
    if saved.is_post is None:
        return saved.is_stand_in or not (new and new.is_stand_in)
    if not new or new.is_post is None:
        return False
    was_notice = not saved.shows_post and saved.sketch.words < WALL_WORDS
    if new.is_writing and (saved.is_stand_in or (was_notice and new.shows_post)):
        return True
    if new.is_stand_in and saved.is_writing and not _may_be_redesign(new, saved):
        return False
    return new.relation_to(saved) is Relation.EDIT


def _may_be_redesign(new: Version, saved: Version) -> bool:
    """A new theme may drop a post's date and markup. A home page has its text too, among others."""
    if saved.post.title:
        return has_same_title(new.post, saved.post)
    return new.sketch.words <= 1.5 * saved.sketch.words


class Vouching(IntEnum):
    """How strongly a blog's listings say that a page is a post."""

    UNKNOWN = auto()
    """They were not asked, as for an imported page."""
    NONE = auto()
    LIKELY = auto()
    """Its URL has a shape that only posts have."""
    LISTED = auto()
    """A page of posts, or a sitemap of posts, shows it as one."""
    NAMED = auto()
    """A feed or an API calls it one."""


class PageVerdict(NamedTuple):
    """What one capture of a page is taken for."""

    version: Version
    is_accepted: bool = False
    """Whether it is a post, by what the page shows and what its listings say together."""
    is_listing: bool = False
    fault: str | None = None
    """Why the post that should be at this URL is not, if something else plainly stands there."""


def judge_page(
    page: Page, body: bytes, home_url: str, vouching: Vouching, title: str | None = None
) -> PageVerdict:
    """The less its listings say for a page, the more it must show. `title` is what they call it."""
    post, declared = post_of_page(page, with_comments=False), page_kinds.declares_post(page)
    version, is_sought = Version.of(post), vouching >= Vouching.LISTED
    is_listing = not declared and page_kinds.is_listing(page, post)
    if page_kinds.says_not_found(page):
        return _stand_in(version, "its page says that it was not found")
    if not post.is_protected and is_wall(page, body):
        return _stand_in(version, "a wall or a notice stands in its place")
    if is_sought and is_listing and page_kinds.is_list_in_place_of(title, page):
        return _stand_in(version, "a list of other posts stands in its place")

    is_other = not declared and (
        declared is False or is_listing or is_standing_page(page.url, home_url)
    )
    has_text = bool(post.markdown or post.is_protected)
    looks_like_post = bool(declared or page_kinds.looks_like_post(page, post))
    has_sign = bool(declared or page_kinds.has_any_sign_of_post(page, post))
    if vouching is Vouching.NAMED:
        if not (has_sign or (page_kinds.shows_title(page, title) if title else has_text)):
            return _stand_in(version, "its page shows nothing of the post")
        is_accepted = True
    elif is_other or is_sought:
        is_accepted = not is_other and has_sign
    elif page_kinds.has_content(post):
        is_accepted = looks_like_post or vouching is Vouching.LIKELY
    else:  # a short note, or else a page such as "Links" to which the theme gives a date
        is_accepted = bool(declared) or (looks_like_post and vouching is Vouching.UNKNOWN)

    if is_sought or (has_text and not is_other):
        version.is_post = looks_like_post and not is_other
    version.is_stand_in, version.shows_post = is_sought and not is_accepted, looks_like_post
    return PageVerdict(version, is_accepted, is_listing)


def _stand_in(version: Version, fault: str) -> PageVerdict:
    version.is_stand_in = True
    return PageVerdict(version, fault=fault)


def is_wall(page: Page, body: bytes) -> bool:
    """As a visit judges: a challenge, a wall or a notice of maintenance."""
    if interstitials.is_challenge(200, body):
        return True
    return interstitials.may_be_interstitial(body) and bool(interstitials.interstitial_of(page))
