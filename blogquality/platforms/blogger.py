"""Blogger, at blogspot.com and on own domains."""

from blogquality.platforms.base import Platform

BLOGGER = Platform(
    name="blogger",
    traces=("blogger.com/static/", "blogger.com/feeds/"),
    feed="feeds/posts/default",
)
