"""Pelican, a static site generator."""

from blogquality.platforms.base import Platform
from blogquality.platforms.patterns import Patterns

PELICAN = Platform(
    name="pelican",
    traces=("getpelican.com", "/feeds/all.atom.xml"),
    feed="feeds/all.atom.xml",
    patterns=Patterns(sample_phrase="a pelican blog|you can (?:modify those|add) links"),
)
