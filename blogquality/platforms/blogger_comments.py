"""Blogger's feeds of comments: the whole blog's, and each post's."""

import re
from typing import Any

from lxml import etree

from blogquality.extract import urls
from blogquality.extract.html.page import Page
from blogquality.platforms.api import ApiReply
from blogquality.platforms.comment_feeds import comment_of_entry, feed_of_comments
from blogquality.platforms.comments_api import CommentsApi, CommentsPage
from blogquality.posts.post import ListedPost

_QUERY = "?max-results=500&start-index=1"
"""Blogger may give fewer."""
_START = re.compile(r"(?<=start-index=)\d+$")
_POST_FEED = re.compile(r"/feeds/\d+/comments/default")
_ATOM = "{http://www.w3.org/2005/Atom}"


def _blog_url(home: Page) -> str:
    return f"{urls.origin_of(home.url)}/feeds/comments/default{_QUERY}"


def _post_url(page: Page | None, _: ListedPost) -> str | None:
    href = page and page.attribute('link[rel=alternate][href$="/comments/default"]', "href")
    path = _POST_FEED.search(href or "")
    return f"{urls.origin_of(page.url)}{path[0]}{_QUERY}" if page and path else None


def _read(reply: ApiReply) -> CommentsPage:
    """The feed's own link to its next page leads to blogger.com, so it is not used."""
    feed, comments = feed_of_comments(reply), []
    author_urls = _author_urls(reply.body)
    for entry in feed.entries:
        if comment := comment_of_entry(entry):
            parent = entry.related_link.partition("?")[0].rpartition("/")[2]
            comments.append(
                comment._replace(parent_id=parent, author_url=author_urls.get(entry.id))
            )
    start = int(match[0]) if (match := _START.search(reply.url)) else 1
    start += len(feed.entries)
    has_next = bool(match and feed.entries) and (feed.total is None or start <= feed.total)
    return CommentsPage(comments, [_START.sub(str(start), reply.url)] * has_next, feed.total)


def _author_urls(body: bytes) -> dict[str, str]:
    """By the ids of the entries. A parsed feed has only its authors' names."""
    root: Any = etree.fromstring(body, etree.XMLParser(resolve_entities=False, recover=True))
    entries = () if root is None else root.iterfind(f"{_ATOM}entry")
    return {k.findtext(f"{_ATOM}id"): k.findtext(f"{_ATOM}author/{_ATOM}uri") for k in entries}


BLOGGER_COMMENTS = (CommentsApi(r"/feeds/(?:\d+/)?comments/default", _read, _blog_url, _post_url),)
