"""What a book's contents, cover and metadata say, gathered while its chapters are written."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import UTC, date, datetime
from itertools import groupby
from typing import NamedTuple, Self
from uuid import NAMESPACE_URL, uuid5

from blogquality.exports.epub.xhtml import one_line
from blogquality.exports.rendering.article import direction_of
from blogquality.posts.post import Post
from blogquality.utils.messages import clipped, listed

_OPENING_CHARS = 60
_AUTHORS_SHARE = 0.05
"""Whoever wrote a smaller share of the posts is a contributor, and is not on the cover."""


class Chapter(NamedTuple):
    """A post, without its text."""

    name: str
    """That of its file."""
    title: str
    day: date | None
    authors: list[str]
    language: str | None
    direction: str
    licence: str | None

    @classmethod
    def of(cls, post: Post, name: str) -> Self:
        """A post without a title is listed by its first words."""
        opening = clipped(one_line(post.text[: 10 * _OPENING_CHARS]), _OPENING_CHARS)
        return cls(
            name,
            one_line(post.title or "") or opening or post.url,
            post.published_on,
            list(map(one_line, post.authors)),
            post.language,
            direction_of(post.text or post.title or ""),
            one_line(post.licence or ""),
        )


@dataclass
class Part:
    """A blog."""

    name: str
    """That of its title page's file."""
    title: str
    url: str
    chapters: list[Chapter] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.title = one_line(self.title) or self.url

    @property
    def in_order(self) -> list[Chapter]:
        """By the blog's own calendar, so that no year comes twice if its time zone varies."""
        return sorted(self.chapters, key=lambda chapter: chapter.day or date.max)

    @property
    def years(self) -> Iterator[tuple[int | None, list[Chapter]]]:
        for year, chapters in groupby(self.in_order, lambda k: k.day.year if k.day else None):
            yield year, list(chapters)


@dataclass
class Contents:
    """A whole book."""

    parts: list[Part] = field(default_factory=list)
    modified: datetime = field(default_factory=lambda: datetime.now(UTC))

    @property
    def chapters(self) -> list[Chapter]:
        return [chapter for part in self.parts for chapter in part.chapters]

    @property
    def title_pages(self) -> list[Part]:
        """The parts that have one. For a single blog, the cover will do."""
        return self.parts if len(self.parts) > 1 else []

    @property
    def title(self) -> str:
        return listed([part.title for part in self.parts], 3)

    @property
    def identifier(self) -> str:
        """The same in every export of these blogs, so that a reader's library sees one book."""
        return uuid5(NAMESPACE_URL, " ".join(part.url for part in self.parts)).urn

    @property
    def authors(self) -> list[str]:
        least = _AUTHORS_SHARE * len(self.chapters)
        return [name for name, posts in self._writers.most_common() if posts >= least]

    @property
    def contributors(self) -> list[str]:
        return [name for name, _ in self._writers.most_common()[len(self.authors) :]]

    @property
    def _writers(self) -> Counter[str]:
        return Counter(name for chapter in self.chapters for name in chapter.authors if name)

    @property
    def language(self) -> str | None:
        return next(iter(_commonest_first(chapter.language for chapter in self.chapters)), None)

    @property
    def direction(self) -> str:
        return _commonest_first(chapter.direction for chapter in self.chapters)[0]

    @property
    def period(self) -> str:
        years = sorted({chapter.day.year for chapter in self.chapters if chapter.day})
        return "–".join(map(str, dict.fromkeys(years[:1] + years[-1:])))

    @property
    def rights(self) -> str | None:
        """A licence is given as the book's only if every post has it."""
        licences = Counter(chapter.licence for chapter in self.chapters)
        if len(licences) == 1:
            return next(iter(licences))
        return "; ".join(
            f"{licence or 'no licence stated'} ({count:,} of {licences.total():,} posts)"
            for licence, count in licences.most_common()
        )


def _commonest_first(values: Iterable[str | None]) -> list[str]:
    return [value for value, _ in Counter(values).most_common() if value]
