"""WordPress, self-hosted or at WordPress.com."""

from blogquality.platforms.base import Platform

WORDPRESS = Platform(
    name="wordpress",
    traces=("/wp-content/", "/wp-includes/"),
    feed="feed/",
)
