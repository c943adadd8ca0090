"""Substack's comments, from the unofficial API that gives all of a post's in one reply."""

import html
import json
import re
from collections.abc import Iterator
from typing import Any

from blogquality.extract import urls
from blogquality.extract.html.page import Page
from blogquality.platforms.api import ApiReply
from blogquality.platforms.comments_api import CommentsApi, CommentsPage, ListedComment
from blogquality.platforms.json_values import array, text_in, time_in
from blogquality.posts.post import ListedPost

_PRELOADS = re.compile(r"window\._preloads\s*=\s*(?:JSON\.parse\()?")


def _post_url(page: Page | None, post: ListedPost) -> str | None:
    number = post.id or (page and _id_on(page))
    if not (number and number.isdigit()):
        return None
    origin = urls.origin_of(page.url if page else post.url)
    return f"{origin}/api/v1/post/{number}/comments?all_comments=true&sort=oldest_first"


def _id_on(page: Page) -> str | None:
    """The page's state is JSON, on newer pages within a JSON string."""
    if not (start := _PRELOADS.search(page.html)):
        return None
    try:
        state = json.JSONDecoder().raw_decode(page.html, start.end())[0]
        return text_in((json.loads(state) if isinstance(state, str) else state)["post"], "id")
    except (ValueError, TypeError, LookupError, RecursionError):
        return None


def _read(reply: ApiReply) -> CommentsPage:
    return CommentsPage(list(_comments(reply.json()["comments"], None)))


def _comments(items: Any, parent: str | None) -> Iterator[ListedComment]:
    for item in array(items):
        if body := text_in(item, "body"):  # plain text; a deleted comment has none
            handle = text_in(item, "handle")
            yield ListedComment(
                id=str(item["id"]),
                html="".join(f"<p>{html.escape(line)}</p>" for line in body.splitlines()),
                parent_id=parent,
                author=text_in(item, "name"),
                author_url=handle and f"https://substack.com/@{handle}",
                published_at=time_in(item, "date"),
            )
        yield from _comments(item.get("children") or [], str(item["id"]))


SUBSTACK_COMMENTS = (CommentsApi(r"/api/v1/post/\d+/comments", _read, post_url=_post_url),)
