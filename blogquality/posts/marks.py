"""Recognise a feed's entries again, though their ids, links, titles, dates or texts have changed.

No one field identifies an entry. Feeds give all entries one link, flip their ids between http and
https, add a fresh tracking parameter, and date everything by the last build.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from xxhash import xxh32_hexdigest

from blogquality.extract import urls
from blogquality.extract.feeds.feed import Entry, Feed
from blogquality.posts.identity import post_key

_TAG = re.compile(r"<[^<>]*>")
_MAX_TEXT_CHARS = 200_000
# Two entries are one if they agree in these fields, and no other entry has the same values there.
# The surest come first.
_AGREEMENTS = (
    ("id", "link"),
    ("link", "title"),
    ("id", "title"),
    ("link", "text"),
    ("id", "text"),
    ("title", "date"),
    ("title", "text"),
    ("text", "date"),
    ("link", "date"),
    ("id", "date"),
)


class EntryMark(NamedTuple):
    """What is remembered of an entry: short digests, its times in seconds, and its comments.

    A field that the entry lacks is None.
    """

    id: str | None
    link: str | None
    title: str | None
    text: str | None
    date: int | None
    updated: int | None
    comments: int | None


def marks_of(feed: Feed) -> list[EntryMark]:
    """One for each entry, in the feed's order."""
    own_sites = {urls.site_of(url) for url in (feed.url, feed.home_url) if url}
    return [_mark(entry, own_sites) for entry in feed.entries]


def _mark(entry: Entry, own_sites: set[str]) -> EntryMark:
    # Without its tags a text is free of tracking pixels and of the parameters in its links.
    text = "".join(_TAG.sub("", entry.html[:_MAX_TEXT_CHARS]).split())
    return EntryMark(
        id=_digest(_cleaned(entry.id, own_sites)),
        link=_digest(_cleaned(entry.link, own_sites)),
        title=_digest(entry.title),
        text=_digest(text),
        date=round(entry.date.timestamp()) if entry.date else None,
        updated=round(entry.updated.timestamp()) if entry.updated else None,
        comments=entry.comment_count,
    )


def _digest(text: str) -> str | None:
    return xxh32_hexdigest(text.encode(errors="replace")) if text else None


def _cleaned(written: str, own_sites: set[str]) -> str:
    """A URL less its tracking parameters, and less the blog's host, which a move changes."""
    url = written.startswith(("http://", "https://")) and urls.resolve(written, "")
    if not url:
        return written
    page, _, query = post_key(url).partition("?")
    if (site := urls.site_of(url)) in own_sites:
        page = page.removeprefix(site)
    fragment = written.partition("#")[2]
    return f"{page}?{query}#{'' if '=' in fragment else fragment}"


def match_marks(known: Sequence[EntryMark], current: Sequence[EntryMark]) -> dict[int, int]:
    """For each current entry that is known, by its position, the position of its earlier self."""
    matches = _identical(known, current)
    taken = set(matches.values())
    for new, old in _candidates(known, current) if len(matches) < len(current) else ():
        if new not in matches and old not in taken:
            matches[new] = old
            taken.add(old)
    return matches


def _identical(known: Sequence[EntryMark], current: Sequence[EntryMark]) -> dict[int, int]:
    waiting = defaultdict(list)
    for position, mark in reversed([*enumerate(known)]):
        waiting[mark].append(position)
    return {n: waiting[mark].pop() for n, mark in enumerate(current) if waiting[mark]}


def _candidates(
    known: Sequence[EntryMark], current: Sequence[EntryMark]
) -> Iterator[tuple[int, int]]:
    for fields in _AGREEMENTS:
        yield from _agreeing(known, current, fields)
    # A link or an id is enough by itself only where the other cannot contradict it.
    for field, other in (("link", "id"), ("id", "link")):
        for new, old in _agreeing(known, current, (field,)):
            if not (getattr(current[new], other) and getattr(known[old], other)):
                yield new, old


def _agreeing(
    known: Sequence[EntryMark], current: Sequence[EntryMark], fields: tuple[str, ...]
) -> Iterator[tuple[int, int]]:
    old, new = _unique(known, fields), _unique(current, fields)
    return ((position, old[values]) for values, position in new.items() if values in old)


def _unique(marks: Sequence[EntryMark], fields: tuple[str, ...]) -> dict[tuple[object, ...], int]:
    """The positions of the marks that have all these fields, and share their values with none."""
    values = [tuple(getattr(mark, field) for field in fields) for mark in marks]
    counts = Counter(values)
    return {each: n for n, each in enumerate(values) if counts[each] == 1 and None not in each}
