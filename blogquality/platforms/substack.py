"""Substack."""

from blogquality.platforms.base import Platform
from blogquality.platforms.patterns import Patterns

SUBSTACK = Platform(
    name="substack",
    traces=("substackcdn.com",),
    patterns=Patterns(blog_host=r"substack\.com"),
)
