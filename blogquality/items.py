"""What the item pipelines receive."""

import asyncio
from dataclasses import dataclass, field

from blogquality.crawling.visit.visit import Visit
from blogquality.extract.blog.blog import Blog
from blogquality.features.column import Value


@dataclass(eq=False, repr=False)
class BlogItem:
    """A blog on its way to a row. Seeds that turn out to be no blog never become items."""

    blog: Blog
    features: dict[str, Value]
    """The row so far, by column name."""
    visit: Visit
    settled: asyncio.Event = field(default_factory=asyncio.Event)
    """Set once the pipelines are done with the item, whatever became of it."""

    def __repr__(self) -> str:
        return f"<BlogItem {self.blog.url}>"
