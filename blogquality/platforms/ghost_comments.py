"""Ghost's comments, from the API that its pages load them from."""

import re
from typing import Any

from blogquality.extract import urls
from blogquality.extract.html.page import Page
from blogquality.platforms.api import ApiReply
from blogquality.platforms.comments_api import CommentsApi, CommentsPage, ListedComment
from blogquality.platforms.json_values import array, text_in, time_in
from blogquality.posts.post import ListedPost

_PATH = "members/api/comments/"
_QUERY = "limit=100&page=1"
_PAGE = re.compile(r"(?<=&page=)\d+$")
_OF_REPLIES = re.compile(r"/comments/(\w+)/replies/")
_NAMES_ONLY = "include=post,replies&fields=id,post_id,url"
"""Without texts, since the listing also has the comments under posts that are for members."""


def _post_url(page: Page | None, _: ListedPost) -> str | None:
    """A post that is for members has no such script, and its comments are not asked for."""
    script = "script[data-ghost-comments]"
    post = page and page.attribute(script, "data-post-id")
    if not (page and post and post.isalnum()):
        return None
    site = page.resolve(page.attribute(script, "data-ghost-comments") or "/") or page.url
    return f"{urls.origin_of(page.url)}{urls.folder_of(site)}{_PATH}post/{post}/?{_QUERY}"


def _news_url(home: Page) -> str:
    return f"{urls.origin_of(home.url)}{urls.folder_of(home.url)}{_PATH}?{_NAMES_ONLY}&{_QUERY}"


def _read(reply: ApiReply) -> CommentsPage:
    data, page = reply.json(), CommentsPage([])
    root = reply.url.partition(_PATH)[0] + _PATH
    thread = match[1] if (match := _OF_REPLIES.search(reply.url)) else None
    has_texts = _NAMES_ONLY not in reply.url
    for item in array(data["comments"]):
        replies = array(item.get("replies") or [])
        found = [_comment(item, thread), *(_comment(each, item["id"]) for each in replies)]
        count = (item.get("count") or {}).get("replies", 0)
        has_more = not thread and count > len(replies)
        if has_texts:
            page.comments += (comment for comment in found if comment.html)  # or it is hidden
            page.next_urls += [f"{root}{item['id']}/replies/?{_QUERY}"] * has_more
        else:  # the count stands for the replies that are left out
            ids = [*(comment.id for comment in found), *[f"{item['id']}+{count}"] * has_more]
            page.comments += (ListedComment(each, None, item["post"]["url"]) for each in ids)
    if number := data["meta"]["pagination"]["next"]:
        page.next_urls.append(_PAGE.sub(str(int(number)), reply.url))
    return page


def _comment(item: dict[str, Any], thread: str | None) -> ListedComment:
    """A thread has two levels, and `in_reply_to_id` tells which of its replies one answers."""
    return ListedComment(
        id=str(item["id"]),
        html=text_in(item, "html"),
        parent_id=text_in(item, "in_reply_to_id") or thread,
        author=text_in(item.get("member"), "name"),
        published_at=time_in(item, "created_at"),
    )


GHOST_COMMENTS = (CommentsApi(f"/{_PATH}", _read, post_url=_post_url, news_url=_news_url),)
