"""WordPress's comments: all of a blog's through the REST API, and a post's newest in its feed."""

import html
import re
from contextlib import suppress
from datetime import datetime, timezone
from typing import Any

from blogquality.extract import urls
from blogquality.extract.html.page import Page
from blogquality.platforms.api import ApiReply
from blogquality.platforms.comment_feeds import read_comment_feed
from blogquality.platforms.comments_api import (
    CommentsApi,
    CommentsPage,
    ListedComment,
    array,
    text_in,
)
from blogquality.platforms.wordpress_api import api_root
from blogquality.posts.post import ListedPost

_FIELDS = "id,parent,type,link,author_name,author_url,date,date_gmt,content"
_PAGE = re.compile(r"(?<=&page=)\d+$")


def _blog_url(home: Page) -> str | None:
    """It asks for no `type`: WordPress lists pingbacks only to those who are logged in."""
    if not (root := api_root(home)):
        return None
    url = root + ("comments" if "/wp/v2/sites/" in root else "wp/v2/comments")
    return f"{url}{'&' if '?' in url else '?'}per_page=100&_fields={_FIELDS}&page=1"


def _read(reply: ApiReply) -> CommentsPage:
    """A page may be short, for comments on private posts are taken out after they are counted."""
    comments = [_comment(item) for item in array(reply.json())]
    number = int(match[0]) if (match := _PAGE.search(reply.url)) else 1
    pages, total = (_count(reply.header(name)) for name in ("X-WP-TotalPages", "X-WP-Total"))
    has_next = bool(comments) if pages is None else number < pages
    return CommentsPage(comments, [_PAGE.sub(str(number + 1), reply.url)] * has_next, total)


def _count(header: str) -> int | None:
    return int(header) if re.fullmatch(r"[0-9]{1,9}", header) else None


def _comment(item: dict[str, Any]) -> ListedComment:
    return ListedComment(
        id=str(item["id"]),
        html=text_in(item["content"], "rendered") or "",
        post_url=item["link"],
        parent_id=text_in(item, "parent"),
        author=html.unescape(text_in(item, "author_name") or ""),
        author_url=html.unescape(text_in(item, "author_url") or ""),
        published_at=_published_at(item),
        is_pingback=item.get("type") in ("pingback", "trackback", "webmention", "mention"),
    )


def _published_at(item: dict[str, Any]) -> datetime | None:
    with suppress(ValueError, TypeError, KeyError):
        local, utc = (datetime.fromisoformat(item[name]) for name in ("date", "date_gmt"))
        return local.replace(tzinfo=timezone(local - utc))
    return None


def _post_feed_url(page: Page | None, _: ListedPost) -> str | None:
    if page is None:
        return None
    own = f"{urls.identity(page.url)}/feed"
    for link in page.css('link[rel=alternate][type$="rss+xml"]'):
        url = page.resolve(link.attributes.get("href") or "")
        if url and (urls.identity(url) == own or re.search(r"[?&]feed=rss2&p=\d", url)):
            return url
    return None


WORDPRESS_COMMENTS = (
    CommentsApi(r"/wp/v2/(?:sites/[^/]+/)?comments[?&]", _read, blog_url=_blog_url),
    CommentsApi(
        r"/feed/$|[?&]feed=rss2&p=\d", read_comment_feed, post_url=_post_feed_url, is_partial=True
    ),
)
