"""The versions of a post, and the one rule for which of them counts."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Self

from blogquality.extract.html.page import Page
from blogquality.posts import page_kinds
from blogquality.posts.post import Post
from blogquality.posts.reading import post_of_page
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

    @classmethod
    def of(cls, post: Post) -> Self:
        return cls(post, len(post.text))

    @property
    def is_writing(self) -> bool:
        """Whether it was read as a post, and is not in place of one."""
        return self.is_post is not None and not self.is_stand_in


def replaces(new: Version | None, saved: Version) -> bool:
    """Whether a later capture of a page counts in place of the saved one. None is an error."""
    if new is None:
        return not saved.is_writing
    return not new.is_stand_in


def passed_over(captures: Iterable[tuple[int, Version | None]]) -> Iterator[tuple[int, Version]]:
    """Of one page's numbered captures, oldest first: each that does not count, and what does."""
    saved = None
    for number, version in captures:
        if saved and not replaces(version, saved):
            yield number, saved
        else:
            saved = version if version and not version.is_stand_in else None


def version_of_page(page: Page, body: bytes, home_url: str, *, is_sought: bool) -> Version:
    """`is_sought` says that a feed or a listing has called the page a post."""
    post, declared = post_of_page(page), page_kinds.declares_post(page)
    version = Version.of(post)
    if page_kinds.says_not_found(page) or (not post.is_protected and _is_wall(page, body)):
        version.is_stand_in = True
        return version
    is_other = not declared and (declared is False or page_kinds.is_listing(page, post))
    if is_other and page_kinds.lists_itself(page, post):
        version.is_stand_in = is_sought
        return version
    is_other |= not declared and is_standing_page(page.url, home_url)
    if is_sought or (not is_other and (post.markdown or post.is_protected)):
        version.is_post = not is_other and bool(declared or page_kinds.looks_like_post(page, post))
    if is_sought:
        version.is_stand_in = is_other or not page_kinds.has_any_sign_of_post(page, post)
    return version


def _is_wall(page: Page, body: bytes) -> bool:
    """As a visit judges: a challenge, a wall or a notice of maintenance."""
    if interstitials.is_challenge(200, body):
        return True
    return interstitials.may_be_interstitial(body) and bool(interstitials.interstitial_of(page))
