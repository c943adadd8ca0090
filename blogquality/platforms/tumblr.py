"""Tumblr."""

from blogquality.platforms.base import Platform

TUMBLR = Platform(
    name="tumblr",
    traces=("assets.tumblr.com",),
)
