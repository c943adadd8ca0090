"""Read a feed as a page of a listing, and find its page of older entries."""

from dataclasses import dataclass
from datetime import datetime

from blogquality.extract import urls
from blogquality.extract.feeds.feed import Entry, Feed
from blogquality.platforms.recognition import Platforms
from blogquality.posts.dates import is_usable
from blogquality.posts.entries import entry_request_url, is_post_entry, newest_first
from blogquality.posts.identity import post_url
from blogquality.posts.listings.page import ListingPage
from blogquality.posts.marks import marks_of
from blogquality.posts.post import ListedPost
from blogquality.posts.reading import title_of_entry
from blogquality.posts.standing_pages import pages_in_feed
from blogquality.sites.placeholder_hosts import is_placeholder


@dataclass(kw_only=True)
class FeedPage(ListingPage):
    """The posts of a feed that lie on the blog's site, newest first, and the feed itself."""

    feed: Feed


def read_feed(feed: Feed, home_url: str, at: datetime, platforms: Platforms) -> FeedPage:
    """Of entries that share a URL, the newest is listed."""
    marks = {id(entry): mark for entry, mark in zip(feed.entries, marks_of(feed), strict=True)}
    posts, seen = [], set(map(urls.identity, [home_url, *pages_in_feed(feed, home_url)]))
    for entry in newest_first(feed, at):
        url = entry_request_url(entry, feed, home_url)
        if url and urls.identity(url) not in seen and is_post_entry(entry, url, home_url):
            seen.add(urls.identity(url))
            mark = marks[id(entry)]
            post = listed_entry(entry, post_url(url), at)._replace(licence=entry.licence)
            posts.append(
                post._replace(comment_count=entry.comment_count, version=f"{mark.title}{mark.text}")
            )
    return FeedPage(posts, feed.total, older_page_url(feed, platforms), feed=feed)


def listed_entry(entry: Entry, url: str, at: datetime) -> ListedPost:
    """What an entry says of its post, less a date that cannot be true at the time `at`."""
    date = entry.date if is_usable(entry.date, at) else None
    title, (author, *others) = title_of_entry(entry, url), entry.authors or [""]
    return ListedPost(url, title, date, author or None, entry.categories or None, None, others)


def older_page_url(feed: Feed, platforms: Platforms) -> str | None:
    """The next page that the feed names, or else that its platform would have. It may not exist."""
    named = feed.next_url
    if named and is_placeholder(named, feed.url):
        named = urls.moved_to(named, feed.url)
    if named and urls.site_of(named) == urls.site_of(feed.url):
        return named
    # A next page on a platform's own host would be under another robots.txt.
    guesses = (each.older_feed_url(feed) for each in platforms if each.older_feed_url)
    return next(filter(None, guesses), named)
