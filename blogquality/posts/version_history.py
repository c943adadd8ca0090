"""Go through all that was ever seen at a post's URL, and say what does not count."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from blogquality.posts.sketch import words_in
from blogquality.posts.text_relation import (
    WALL_WORDS,
    has_same_day,
    has_same_title,
    may_be_rewording,
)
from blogquality.posts.versions import Version, is_same_writing, replaces

PAGE = "page"
_ONE_VISIT = timedelta(hours=1)
"""A page and an entry that were seen within this time are taken for one post."""
_SAME_SUBJECT = 0.4


class Appearance(NamedTuple):
    """What one capture showed of a post."""

    capture: int
    at: datetime
    version: Version | None
    """None for an error or a redirect."""
    source: str = PAGE
    """Or the kind of listing: `feed` or `api`."""
    entry: str | None = None
    """Tells apart a listing's entries that have the same link."""
    is_foreign: bool = False
    """Whether the site was in other hands."""
    is_among_unchanged: bool = False
    """Whether its listing kept at least as many entries as it changed, as no new owner's does."""


def passed_over(history: Sequence[Appearance]) -> Iterator[tuple[Appearance, Version | None]]:
    """Of a history, oldest first: each appearance that does not count, and the version that does.

    That is the last one of the same source to count, or None if there has been none.
    """
    counted: dict[tuple[str, str | None], Appearance] = {}
    has_had_other_writing = False
    replaced: set[tuple[str, str | None]] = set()  # along with the rest of their listing
    for each in history:
        name = each.source, each.entry
        new, last = each.version, counted.get(name)
        saved = last.version if last else None
        if each.is_foreign:
            counts = False
        elif saved is None:
            counts = not new or not _contradicts(each, counted, is_strict=has_had_other_writing)
        elif each.source == "feed" and not saved.is_post:
            counts = True  # a standing page, such as "About"
        elif not (counts := new is saved or replaces(new, saved)) and new and new.is_writing:
            is_other = not is_same_writing(new, saved)
            is_trusted = each.is_among_unchanged and name not in replaced
            counts = each.source != PAGE and (
                (is_trusted and _is_reworded(new, saved, history))
                or _follows_page(new, saved, history)
            )
            has_had_other_writing |= is_other and not counts
        if counts:
            counted[name] = each
            replaced.discard(name)
        else:
            if not each.is_among_unchanged:
                replaced.add(name)
            yield each, saved


def _contradicts(
    first: Appearance, counted: Mapping[tuple[str, str | None], Appearance], *, is_strict: bool
) -> bool:
    """Whether the first that a source shows of a post is other writing than the other sources'."""
    new, sources = first.version, [source for source, _ in counted if source != PAGE]
    if first.source in sources or len(set(sources)) < len(sources):
        return False  # entries that share a link stand alone
    earlier = [
        each.version
        for each in counted.values()
        if each.version and each.version.is_writing and each.version.shows_post
        if is_strict or first.at - each.at > _ONE_VISIT
    ]
    if not (new and earlier):
        return False
    return not any(_may_be_one_post(new, saved, is_strict=is_strict) for saved in earlier)


def _may_be_one_post(new: Version, saved: Version, *, is_strict: bool) -> bool:
    """A page and a listing may give one post two titles, and a summary may be a text apart."""
    if is_same_writing(new, saved) or saved.sketch.words == 0:
        return True
    if min(new.sketch.words, saved.sketch.words) >= WALL_WORDS / 2:
        return False
    if new.sketch.terms.overlap(saved.sketch.terms) >= _SAME_SUBJECT:
        return True
    if has_same_title(new.post, saved.post):
        return not is_strict
    is_titled = new.post.title and saved.post.title
    return not is_strict and (not is_titled or has_same_day(new.post, saved.post))


def _is_reworded(new: Version, saved: Version, history: Sequence[Appearance]) -> bool:
    """Whether a short entry was written anew. Where there is a page, a new title needs its word."""
    is_retitled = saved.post.title and not has_same_title(new.post, saved.post)
    if is_retitled and any(each.source == PAGE and each.version for each in history):
        return False
    return may_be_rewording(new.post, new.sketch, saved.post, saved.sketch)


def _follows_page(new: Version, saved: Version, history: Sequence[Appearance]) -> bool:
    """Whether an entry has the new title of the post's page, which then has the post's text."""
    now, before = (" ".join(words_in(each.post.title)) for each in (new, saved))
    if not now or now == before:
        return False
    pages = [each for each in history if each.source == PAGE]
    passed = {each.capture for each, _ in passed_over(pages)}
    counted = (each.version for each in pages if each.capture not in passed)
    titles = {" ".join(words_in(each.post.title)) for each in counted if each and each.chars}
    return any(now == title or (now in title and before not in title) for title in titles)
