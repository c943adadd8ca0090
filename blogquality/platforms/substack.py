"""Substack."""

from blogquality.platforms.base import Platform

SUBSTACK = Platform(
    name="substack",
    traces=("substackcdn.com",),
)
