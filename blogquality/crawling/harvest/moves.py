"""Decide whether the page to which a blog's home page redirects is still that blog."""

from collections.abc import Collection, Iterable

from blogquality.extract import urls
from blogquality.extract.html.page import Page
from blogquality.posts.listings.feeds import FeedPage
from blogquality.posts.page_kinds import declares_post
from blogquality.posts.post import ListedPost
from blogquality.posts.twins import post_name


def signs_of(posts: Iterable[ListedPost]) -> set[str]:
    """The titles of some posts, and the names in their URLs. Numbers are on any blog."""
    signs = (sign for post in posts for sign in (post.title or "", post_name(post.url)))
    return {sign for sign in signs if sum(map(str.isalpha, sign)) > 3}


def is_new_home(page: Page, home_url: str, known: Collection[str], feed: FeedPage | None) -> bool:
    """It or its `feed` must show posts by their `known` signs. Expired domains redirect too."""
    if f"{urls.identity(page.url)}/".startswith(f"{urls.identity(home_url)}/"):
        return False
    if declares_post(page):
        return False
    linked = (ListedPost(link.url, link.label) for link in page.links if link.is_internal)
    listed = feed.posts if feed and is_feed_of(page, feed) else []
    shared = signs_of([*linked, *listed]).intersection(known)
    return len(shared) >= min(2, len(known)) if known else bool(listed)


def is_feed_of(home: Page, page: FeedPage) -> bool:
    """Whether the blog's feed has moved to this page's site, or names that as its own."""
    named = filter(None, (page.feed.url, page.feed.home_url))
    return urls.site_of(home.url) in map(urls.site_of, named)
