"""Find the last capture of a post in which it is still the blog's own writing."""

from collections.abc import Awaitable, Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import timedelta
from math import ceil, inf
from statistics import median

from blogquality.crawling.web_archive.cdx import IndexedCapture
from blogquality.posts.post import ListedPost, Post
from blogquality.posts.sketch import words_in
from blogquality.posts.text_relation import has_same_day, has_same_title
from blogquality.posts.twins import post_name
from blogquality.posts.version_history import Appearance, passed_over
from blogquality.posts.versions import Version
from blogquality.storage.fetch import Fetch

_TRIES_WITHOUT_POST = 4
_FEW = 3
"""So many captures are tried one by one, from the last. More are bisected."""
_ZONES = timedelta(days=2)
_SIZE_CHANGE = 1.1
_CHECKED_SHARE, _SPARE_CHECKS, _CHECKS_A_HIT = 1 / 3, 2, 3


@dataclass
class JudgedCapture:
    """One capture of a post's URL, fetched and judged."""

    fetch: Fetch
    version: Version | None = None
    """None unless it is a post of the blog."""
    fault: str | None = None
    """What stands in the post's place. None for a post, and for another page of the blog."""
    is_odd: bool = False
    """Whether the post is unlike the blog's pages, or from a time that nothing vouches for."""


def agrees(post: Post, listed: ListedPost) -> bool | None:
    """Whether a page has the title and day that its listing gives. None if that gives neither."""
    said = Post(post.url, listed.title, listed.published_at)
    checks = [has_same_title(post, said)] if post.title and said.title else []
    checks += [has_same_day(post, said)] if post.published_at and said.published_at else []
    return all(checks) if checks else None


def fits_url(post: Post) -> bool | None:
    """Whether the words in a post's URL are in its title. None if the URL has too few."""
    named = {word for word in words_in(post_name(post.url)) if len(word) > 2 and word.isalpha()}
    if len(named) < 2 or not post.title:
        return None
    return 2 * len(named & set(words_in(post.title))) >= len(named)


def most_changed(versions: Mapping[str, Sequence[IndexedCapture]]) -> set[str]:
    """At most a third of the URLs: those whose pages have grown or shrunk most unlike the others.

    A new sidebar or theme changes all pages alike. One whose size is unknown comes first.
    """
    growth = {
        url: captures[-1].length - captures[0].length
        for url, captures in versions.items()
        if len(captures) > 1 and captures[0].length and captures[-1].length
    }
    usual = median(growth.values()) if 2 * len(growth) > len(versions) else 0
    changed = [url for url, captures in versions.items() if len(captures) > 1]
    changed.sort(key=lambda url: -abs(growth.get(url, inf) - usual))
    return set(changed[: ceil(len(versions) * _CHECKED_SHARE)])


class VersionSearch:
    """Searches the captures of one batch's posts. As a rule it fetches only the last of each.

    If that is in doubt it goes back, and the rule of `version_history.py` chooses. An overwritten
    text may raise no doubt, so the URLs in `suspects` get a spot check, and further ones for each
    check that finds something.
    """

    def __init__(self, suspects: Collection[str] = ()) -> None:
        self._suspects = suspects
        self._earned_checks = 0

    async def run(
        self,
        captures: Sequence[IndexedCapture],
        listed: ListedPost,
        take: Callable[[IndexedCapture], Awaitable[JudgedCapture]],
    ) -> tuple[list[JudgedCapture], list[JudgedCapture]]:
        """The samples that count and the others, oldest first. `captures` are oldest first too."""
        last = await take(captures[-1])
        samples = {len(captures) - 1: last}
        is_sure = last.version and not _is_in_doubt(last, captures, listed)
        is_named = is_sure and last.version and agrees(last.version.post, listed)
        is_suspect = listed.url in self._suspects
        is_spot_check = bool(is_sure) and (is_suspect or self._is_worth_check(last, captures))
        while (is_spot_check or not is_sure) and (n := _next_try(samples, len(captures))) >= 0:
            sample = samples[n] = await take(captures[n])
            if is_named and sample.version and agrees(sample.version.post, listed) is False:
                sample.version = None  # another post once had the URL
        counting = _counting(samples)
        if is_spot_check and len(captures) - 1 not in counting:
            self._earned_checks += _CHECKS_A_HIT
        elif is_spot_check and not is_suspect:
            self._earned_checks -= 1
        others = sorted(samples.keys() - counting)
        return [samples[n] for n in counting], [samples[n] for n in others]

    def _is_worth_check(self, last: JudgedCapture, captures: Sequence[IndexedCapture]) -> bool:
        """A weak doubt, which a redesign raises for every post, gets a few checks besides."""
        assert last.version
        sizes = [each.length for each in captures if each.length]
        has_jumped = sizes and max(sizes) > _SIZE_CHANGE * min(sizes)
        is_doubted = has_jumped or fits_url(last.version.post) is False
        left = self._earned_checks + (_SPARE_CHECKS if is_doubted else 0)
        return len(captures) > 1 and left > 0


def _is_in_doubt(
    last: JudgedCapture, captures: Sequence[IndexedCapture], listed: ListedPost
) -> bool:
    assert last.version
    post = last.version.post
    is_redated = post.published_at and post.published_at > captures[0].at + _ZONES
    is_lacking = post.completeness != "whole" or not last.version.shows_post
    return bool(last.is_odd or is_lacking or is_redated or agrees(post, listed) is False)


def _counting(samples: Mapping[int, JudgedCapture]) -> list[int]:
    history = [
        Appearance(n, each.fetch.at, each.version)
        for n, each in sorted(samples.items())
        if each.version
    ]
    passed = {each.capture for each, _ in passed_over(history)}
    return [each.capture for each in history if each.capture not in passed]


def _next_try(samples: Mapping[int, JudgedCapture], total: int) -> int:
    """The position of the capture to fetch next, or -1 if the search is over."""
    untried = [n for n in range(total) if n not in samples]
    if not untried or untried[0] == 0:
        return untried[0] if untried else -1
    if not (counting := _counting(samples)):
        is_other_page = not any(each.fault for each in samples.values())
        if is_other_page or len(samples) >= _TRIES_WITHOUT_POST:
            return -1
        return untried[0] if len(samples) % 2 else untried[len(untried) // 2]
    later = [n for n in untried if n > counting[-1]]
    if len(later) <= _FEW:
        return later[-1] if later else -1
    first_bad = min(n for n in samples if n > counting[-1])
    gap = [n for n in later if n < first_bad]
    return gap[len(gap) // 2] if gap else -1
