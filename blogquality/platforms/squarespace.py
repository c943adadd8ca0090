"""Squarespace."""

from blogquality.platforms.base import Platform
from blogquality.platforms.patterns import Patterns

SQUARESPACE = Platform(
    name="squarespace",
    traces=("static1.squarespace.com",),
    patterns=Patterns(blog_host=r"squarespace\.com"),
)
