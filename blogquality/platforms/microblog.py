"""Micro.blog, on its subdomains and on own domains."""

from blogquality.extract.html.marks import Marks
from blogquality.platforms.base import Platform
from blogquality.platforms.patterns import Patterns

MICROBLOG = Platform(
    name="micro.blog",
    signature="link[rel=micropub][href*='//micro.blog/']",
    built_with="hugo",
    feed="feed.xml",
    has_whole_descriptions=True,
    marks=Marks(comment_loader="script[src*='micro.blog/conversation.js']"),
    patterns=Patterns(blog_host=r"micro\.blog"),
)
