"""DEV's comments, from the API that gives all of an article's in one reply."""

from collections.abc import Iterator
from typing import Any

from blogquality.extract import urls
from blogquality.extract.html.page import Page
from blogquality.platforms.api import ApiReply
from blogquality.platforms.comments_api import CommentsApi, CommentsPage, ListedComment
from blogquality.platforms.json_values import array, text_in, time_in
from blogquality.posts.post import ListedPost


def _post_url(page: Page | None, post: ListedPost) -> str | None:
    number = post.id or (page and page.attribute("#article-body", "data-article-id"))
    if not (number and number.isdigit()):
        return None
    return f"{urls.origin_of(page.url if page else post.url)}/api/comments?a_id={number}"


def _read(reply: ApiReply) -> CommentsPage:
    return CommentsPage(list(_comments(reply.json(), None)))


def _comments(items: Any, parent: str | None) -> Iterator[ListedComment]:
    for item in array(items):
        user = item.get("user")
        yield ListedComment(
            id=str(item["id_code"]),
            html=text_in(item, "body_html") or "",
            parent_id=parent,
            author=text_in(user, "name"),
            author_url=text_in(user, "website_url"),
            published_at=time_in(item, "created_at"),
        )
        yield from _comments(item.get("children") or [], str(item["id_code"]))


DEV_COMMENTS = (CommentsApi(r"/api/comments\?a_id=\d", _read, post_url=_post_url),)
