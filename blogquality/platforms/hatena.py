"""Hatena Blog."""

from blogquality.extract.html.marks import Marks
from blogquality.platforms.base import Platform
from blogquality.platforms.patterns import Patterns

HATENA = Platform(
    name="hatena",
    signature="html[data-admin-domain*='blog.hatena.ne.jp']",
    feed="feed",
    sitemaps=("sitemap_index.xml", "sitemap.xml"),
    has_whole_descriptions=True,
    marks=Marks(comment_loader="html[data-admin-domain*='hatena.ne.jp']"),
    patterns=Patterns(blog_host=r"hatenablog\.(?:com|jp)|hateblo\.jp|hatenadiary\.(?:com|jp|org)"),
)
