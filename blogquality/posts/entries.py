"""Find the posts that a feed or a page names."""

import re
from collections.abc import Iterator
from datetime import datetime

from blogquality.extract import urls
from blogquality.extract.feeds.feed import Entry, Feed
from blogquality.extract.html.marks import class_set
from blogquality.extract.html.page import Page
from blogquality.platforms.recognition import PATTERNS, Platforms, marks_for
from blogquality.posts.dates import date_in_url, is_usable
from blogquality.posts.url_kinds import has_post_path, is_file, is_standing_page, may_be_post
from blogquality.sites.placeholder_hosts import is_local_placeholder

_REDIRECTOR = re.compile(rf"https?://(?:{PATTERNS.entry_redirector})")
_POST_TITLES = ":is(h1, h2, h3) > a[href], a[rel~=bookmark], a:has(> h2), a:has(> h3)"


def newest_first(feed: Feed, captured_at: datetime) -> list[Entry]:
    """The entries by date; those without a usable one follow in the feed's order."""
    dated = [entry for entry in feed.entries if is_usable(entry.date, captured_at)]
    dated.sort(key=lambda entry: entry.date or captured_at, reverse=True)
    return dated + [entry for entry in feed.entries if not is_usable(entry.date, captured_at)]


def post_times(feed: Feed, captured_at: datetime) -> list[int]:
    """The dates of the feed's newest 50 entries, oldest first, in seconds since 1970."""
    dates = (entry.date for entry in feed.entries if is_usable(entry.date, captured_at))
    return sorted(round(date.timestamp()) for date in dates if date)[-50:]


def is_post_entry(entry: Entry, url: str | None, home_url: str) -> bool:
    """False for a standing page that a feed lists among the posts. `url` is the entry's.

    A post may be called "Search" too, but only posts have categories.
    """
    return not url or bool(entry.categories) or not is_standing_page(url, home_url)


def entry_url(entry: Entry, feed: Feed, home_url: str) -> str | None:
    """Where an entry's post lies on the blog's site, even if its link leads elsewhere."""
    guid = entry.id.startswith(("http://", "https://")) and urls.resolve(entry.id, "")
    links = (entry.link, entry.related_link, guid or "")
    return next(filter(None, (_on_site(link, feed, home_url) for link in links)), None)


def entry_request_url(entry: Entry, feed: Feed, home_url: str) -> str | None:
    """What to ask for to get an entry's post: its URL, or else the redirector of a feed service."""
    is_redirector = _REDIRECTOR.match(entry.link)
    return entry_url(entry, feed, home_url) or (
        entry.link.partition("#")[0] if is_redirector else None
    )


def _on_site(link: str, feed: Feed, home_url: str) -> str | None:
    """The link as a URL of the blog's, even if the feed names `localhost` or an old host."""
    url = link.partition("#")[0]
    if not url or urls.site_of(url) == urls.site_of(home_url):
        return urls.moved_to(url, home_url) if url else None
    if feed.home_url and urls.site_of(url) == urls.site_of(feed.home_url):
        old_folder = urls.folder_of(feed.home_url)
    elif is_local_placeholder(url, home_url):
        old_folder = "/"
    else:
        return None
    target, folder = url[len(urls.origin_of(url)) :], urls.folder_of(home_url)
    is_in_place = folder != "/" and target.startswith(folder)
    if target.startswith(old_folder) and not is_in_place:
        target = folder + target[len(old_folder) :]
    return urls.origin_of(home_url) + target


def listed_posts(page: Page, home_url: str | None = None) -> list[str]:
    """The distinct posts that a page links to, by their URLs or by their headings.

    `home_url` is the blog's home page, if that is another page.
    """
    titled = set(page.urls_at(_POST_TITLES))
    internal = (link.url for link in page.links if link.is_internal)
    found = urls.distinct(url for url in internal if url in titled or has_post_path(url))
    posts = [url for url in found if may_be_post(url, home_url or page.url)]
    folder = urls.folder_of(home_url or page.url).lower()
    own = [url for url in posts if urls.path_of(url).lower().startswith(folder)]
    return own if own != posts and Platforms().recognise(page).has_blog_in_each_folder else posts


def post_urls(home: Page, feed: Feed | None, captured_at: datetime) -> Iterator[str]:
    """Distinct posts to sample: the feed's, newest first, then those on the home page."""

    def candidates() -> Iterator[str]:
        if feed:
            for entry in newest_first(feed, captured_at):
                url = entry_request_url(entry, feed, home.url)
                if url and is_post_entry(entry, url, home.url) and not is_file(url):
                    yield url
        yield from listed_posts(home)

    return urls.distinct(candidates(), besides=home.url)


def is_post_of(page: Page, feed: Feed) -> bool:
    """Whether the page is one of the feed's posts, or an older one that has left the feed."""
    if urls.path_of(page.url) == "/" and "?" not in page.url:
        return False
    key = urls.identity(page.url)
    if feed.home_url and urls.identity(feed.home_url) == key:
        return False
    root = urls.origin_of(page.url) + "/"
    named = date_in_url(page.url) if may_be_post(page.url, root) else None
    post_classes = class_set(marks_for(page).post_classes)
    is_single = (named and named.month) or page.body_classes & post_classes
    posts = [url for entry in feed.entries if (url := entry_url(entry, feed, root))]
    folders = {_parent_of(url) for url in posts}
    is_beside_them = page.meta("article:published_time") and _parent_of(page.url) in folders
    return bool(is_single or is_beside_them) or key in map(urls.identity, posts)


def _parent_of(url: str) -> str:
    return urls.identity(url).rpartition("/")[0]
