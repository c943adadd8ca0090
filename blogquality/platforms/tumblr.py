"""Tumblr."""

from blogquality.platforms.base import Platform
from blogquality.platforms.patterns import Patterns

TUMBLR = Platform(
    name="tumblr",
    traces=("assets.tumblr.com",),
    feed="rss",
    has_whole_descriptions=True,
    patterns=Patterns(blog_host=r"tumblr\.com", warning_name="safe-mode"),
)
