"""Note a blog's other feeds, under which a list may have it."""

from blogquality.blog.blog import Blog
from blogquality.extract import urls
from blogquality.items import BlogItem
from blogquality.sites.autodiscovery import (
    FeedRole,
    alternate_feeds,
    anchor_feeds,
    site_of_feed,
)
from blogquality.sites.owners import have_one_owner


class OwnFeedsPipeline:
    """Gives the column `feed_url` the blog's other feeds as its evidence."""

    def process_item(self, item: BlogItem) -> BlogItem:
        if isinstance(item, BlogItem):
            item.evidence["feed_url"] = _other_feeds(item.blog)
        return item


def _other_feeds(blog: Blog) -> list[str]:
    """A page may also name the feed of its whole host or platform, which is another blog's."""
    home, main = blog.url, blog.feed_url or blog.url
    folder = urls.identity(urls.origin_of(home) + urls.folder_of(home)) + "/"

    def is_own(url: str, role: FeedRole) -> bool:
        site = site_of_feed(url)
        if urls.site_of(url) == urls.site_of(home):
            return f"{urls.identity(url)}/".startswith(folder) or site == site_of_feed(main)
        is_platforms = urls.site_of(home).endswith(f".{urls.site_of(url)}")
        is_at_hand = site is None or have_one_owner(url, home)
        return role is FeedRole.MAIN and is_at_hand and not is_platforms

    links = (*alternate_feeds(blog.home), *anchor_feeds(blog.home))
    return list(urls.distinct((k.url for k in links if is_own(k.url, k.role)), main))
