"""Squarespace. Its robots.txt disallows `?format=json`, so the sitemap lists the posts."""

from blogquality.extract.html.marks import Marks
from blogquality.platforms.base import Platform
from blogquality.platforms.patterns import Patterns

SQUARESPACE = Platform(
    name="squarespace",
    traces=("SQUARESPACE_CONTEXT", "static1.squarespace.com"),
    marks=Marks(
        comment_loader=".squarespace-comments", post_body="[data-layout-label='Post Body']"
    ),
    patterns=Patterns(blog_host=r"squarespace\.com"),
)
