"""Dreamwidth."""

from blogquality.extract.html.marks import Marks
from blogquality.platforms.base import Platform
from blogquality.platforms.calendars import Calendar
from blogquality.platforms.patterns import Patterns

DREAMWIDTH = Platform(
    name="dreamwidth",
    feed="data/atom",
    has_whole_descriptions=True,
    archive_urls=Calendar("archive"),
    marks=Marks(post_author=".entry-poster .ljuser, .entry .poster-info .ljuser"),
    patterns=Patterns(blog_host=r"dreamwidth\.org"),
)
