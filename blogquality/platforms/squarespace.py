"""Squarespace."""

from blogquality.platforms.base import Platform

SQUARESPACE = Platform(
    name="squarespace",
    traces=("static1.squarespace.com",),
)
