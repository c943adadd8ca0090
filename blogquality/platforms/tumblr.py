"""Tumblr."""

from blogquality.platforms.base import Platform
from blogquality.platforms.patterns import Patterns
from blogquality.platforms.tumblr_api import READ_API

TUMBLR = Platform(
    name="tumblr",
    traces=("assets.tumblr.com",),
    feed="rss",
    has_whole_descriptions=True,
    api=READ_API,
    patterns=Patterns(blog_host=r"tumblr\.com", warning_name="safe-mode"),
)
