"""What is known of all of a blog's posts, beyond the window of its feed."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime

from blogquality.posts.post import ListedPost

SOURCES = ("api", "feed", "sitemap", "archive", "pagination")


@dataclass
class Lifetime:
    """A blog's whole life, as one source tells it. What that does not tell is None."""

    source: str
    posts: int
    first_post_at: datetime | None = None
    dates: list[datetime] = field(default_factory=list)
    """Of all the posts, or of nearly all; or else empty."""
    years: set[int] = field(default_factory=set)
    """All the years with a post; or else empty."""
    authors: int | None = None
    topics: int | None = None
    comments: int | None = None

    def note_dates(self, dates: list[datetime]) -> None:
        """Take the dates that a source gives, if they are those of nearly all posts."""
        if dates and len(dates) >= 0.9 * self.posts:
            self.dates, self.years = sorted(dates), {date.year for date in dates}
            self.first_post_at = self.dates[0]

    def note_authors_and_topics(self, posts: Sequence[ListedPost]) -> None:
        """Count them, given all the blog's posts."""
        self.authors = len({k.author.casefold() for k in posts if k.author}) or None
        self.topics = len({tag.casefold() for k in posts for tag in k.tags or ()}) or None

    def likely_dates(self, newest: list[datetime]) -> list[datetime]:
        """The posts' dates, given the sorted newest. Unknown ones are spread evenly before."""
        if not newest:
            return self.dates
        older = max(0, self.posts - len(newest))
        if self.dates:
            return [date for date in self.dates[:older] if date < newest[0]] + newest
        if not (older and self.first_post_at and self.first_post_at < newest[0]):
            return newest
        gap = (newest[0] - self.first_post_at) / older
        return [self.first_post_at + n * gap for n in range(min(older, 100_000))] + newest
