"""Hashnode. Its API is for paying owners only, so the general listings serve."""

from blogquality.platforms.base import Platform
from blogquality.platforms.patterns import Patterns

HASHNODE = Platform(
    name="hashnode",
    feed="rss.xml",
    patterns=Patterns(blog_host=r"hashnode\.dev"),
)
