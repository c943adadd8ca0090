"""Typepad. It has closed, so its blogs are met in archives only."""

from blogquality.platforms.base import Platform
from blogquality.platforms.patterns import Patterns

TYPEPAD = Platform(
    name="typepad",
    feed="atom.xml",
    has_blog_in_each_folder=True,
    patterns=Patterns(blog_host=r"typepad\.com"),
)
