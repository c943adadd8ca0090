"""Hexo, a static site generator."""

from blogquality.extract.html.marks import Marks
from blogquality.platforms.base import Platform
from blogquality.platforms.patterns import Patterns

HEXO = Platform(
    name="hexo",
    traces=("//hexo.io",),
    feed="atom.xml",
    marks=Marks(post_body=".article-entry", password_form="#hexo-blog-encrypt"),
    patterns=Patterns(sample_post="Welcome to (?:<[^<>]*>)?Hexo"),
)
