"""WordPress's comments: all of a blog's through the REST API, and a post's newest in its feed."""

import html
import re
from typing import Any

from blogquality.extract import urls
from blogquality.extract.html.page import Page
from blogquality.platforms.api import ApiReply
from blogquality.platforms.comment_feeds import read_comment_feed
from blogquality.platforms.comments_api import CommentsApi, CommentsPage, ListedComment
from blogquality.platforms.json_values import array, text_in
from blogquality.platforms.wordpress_api import first_url, next_url, published_at, stated_counts
from blogquality.posts.post import ListedPost

_FIELDS = "id,parent,type,link,author_name,author_url,date,date_gmt,content"


def _blog_url(home: Page) -> str | None:
    """It asks for no `type`: WordPress lists pingbacks only to those who are logged in."""
    return first_url(home, "comments", _fields=_FIELDS)


def _read(reply: ApiReply) -> CommentsPage:
    """A page may be short, for comments on private posts are taken out after they are counted."""
    comments = [_comment(item) for item in array(reply.json())]
    pages, total = stated_counts(reply)
    following = next_url(reply, pages, seems_full=bool(comments))
    return CommentsPage(comments, [following] if following else [], total)


def _comment(item: dict[str, Any]) -> ListedComment:
    return ListedComment(
        id=str(item["id"]),
        html=text_in(item["content"], "rendered") or "",
        post_url=item["link"],
        parent_id=text_in(item, "parent"),
        author=html.unescape(text_in(item, "author_name") or ""),
        author_url=html.unescape(text_in(item, "author_url") or ""),
        published_at=published_at(item),
        is_pingback=item.get("type") in ("pingback", "trackback", "webmention", "mention"),
    )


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
