"""Wix, which makes whole sites with a blog among their pages."""

from blogquality.extract import urls
from blogquality.extract.html.marks import Marks
from blogquality.extract.html.page import Page
from blogquality.platforms.base import Platform
from blogquality.platforms.patterns import Patterns


def _sitemap_urls(home: Page) -> list[str]:
    """They lie above the blog's page. On wixsite.com, each site has a folder of its own."""
    url = urls.origin_of(home.url)
    if urls.host_of(url).endswith(".wixsite.com"):
        url += "/".join(urls.path_of(home.url).split("/")[:2])
    return [f"{url}/blog-posts-sitemap.xml", f"{url}/sitemap.xml"]


WIX = Platform(
    name="wix",
    feed="blog-feed.xml",
    sitemap_urls=_sitemap_urls,
    marks=Marks(
        comment_loader="meta[name=generator][content^='Wix.com']",
        post_body="[data-hook=post-description]",
    ),
    patterns=Patterns(blog_host=r"wixsite\.com"),
)
