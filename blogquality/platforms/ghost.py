"""Ghost, self-hosted or at ghost.io."""

from blogquality.platforms.base import Platform

GHOST = Platform(
    name="ghost",
    feed="rss/",
    sitemaps=("sitemap-posts.xml", "sitemap.xml"),
)
