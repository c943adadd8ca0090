"""Tumblr."""

from blogquality.platforms.base import Platform
from blogquality.platforms.patterns import Patterns

TUMBLR = Platform(
    name="tumblr",
    traces=("assets.tumblr.com",),
    patterns=Patterns(blog_host=r"tumblr\.com", warning_name="safe-mode"),
)
