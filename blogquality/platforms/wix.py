"""Wix, which makes whole sites with a blog among their pages."""

from blogquality.extract.html.marks import Marks
from blogquality.platforms.base import Platform
from blogquality.platforms.patterns import Patterns

WIX = Platform(
    name="wix",
    feed="blog-feed.xml",
    sitemaps=("blog-posts-sitemap.xml", "sitemap.xml"),
    marks=Marks(
        comment_loader="meta[name=generator][content^='Wix.com']",
        post_body="[data-hook=post-description]",
    ),
    patterns=Patterns(blog_host=r"wixsite\.com"),
)
