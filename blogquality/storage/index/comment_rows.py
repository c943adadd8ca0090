"""The index's rows about comments: what each response has of them, and what harvests have noted."""

import json
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import pyarrow as pa

from blogquality.errors import Refusal
from blogquality.extract.html.page import Page
from blogquality.platforms.api import ApiReply
from blogquality.platforms.recognition import SHIPPED
from blogquality.posts.comment import Comment
from blogquality.posts.identity import post_key
from blogquality.posts.listings.comments import comment_of, comments_api_at, read_comments
from blogquality.posts.thread.announcements import comment_service, commented_posts
from blogquality.posts.thread.merging import CommentOrigin
from blogquality.posts.thread.reading import CommentThread
from blogquality.storage.capture import Capture
from blogquality.storage.comment_steps import COMMENTS_PAGE_ROLE, CommentSource
from blogquality.storage.harvests import HarvestBatch
from blogquality.storage.index.cells import NUMBER, TEXT, TIME, key_of, naive
from blogquality.storage.outcome import Outcome

THREADS = pa.schema(
    dict.fromkeys(("key", "post_key", "comments"), TEXT)
    | {"origin": NUMBER, "capture": NUMBER, "captured_at": TIME}
)
"""One post's comments in one response, as JSON; NULL if the response withholds them. `post_key` is
NULL if only the harvest knows which post the response is about."""
COMMENT_NOTES = pa.schema(
    dict.fromkeys(("note", "key", "post_key", "blog", "comments"), TEXT)
    | {"origin": NUMBER, "visited_at": TIME}
)
"""A `note` is `about`: the URL `key` has comments of that post; `comments`: as in `THREADS`;
`listed`: a page of all the blog's comments was read; or `ended`: their last page was."""


class ThreadRow(NamedTuple):
    """The cells of `THREADS` that are read from the response."""

    post_key: str | None
    comments: str | None
    origin: int


def threads_on_page(page: Page, completeness: str | None) -> list[ThreadRow]:
    """The row of `THREADS` for a post's page, unless that says nothing of comments."""
    thread, key = CommentThread(page), post_key(page.url)
    if thread.comments is None and thread.announced:
        return [_row(key, CommentOrigin.COUNT, None)]
    if not thread.comments and completeness in ("teaser", "protected"):
        return []  # its comments lie behind the same wall
    is_silent = thread.comments is None and not comment_service([page])
    return [] if is_silent else [_row(key, CommentOrigin.PAGE, thread.comments)]


def threads_on_further_page(page: Page) -> list[ThreadRow]:
    """The rows of `THREADS` for a page whose URL says that it has more of a post's comments."""
    posts = commented_posts(page.url)
    comments = CommentThread(page).comments if posts else None
    return [_row(post_key(post), CommentOrigin.PAGE, comments) for post in posts if comments]


def threads_in(capture: Capture, role: str, home_url: str) -> list[ThreadRow]:
    """The rows of `THREADS` for a response that was fetched for its comments."""
    if role == COMMENTS_PAGE_ROLE:
        comments = capture.page and CommentThread(capture.page).comments
        return [_row(None, CommentOrigin.PAGE, comments)] if comments else []
    reply = ApiReply(capture.url, capture.body, lambda name: capture.headers.get(name.lower(), ""))
    try:
        page = read_comments(reply, comments_api_at(capture.url, SHIPPED), home_url)
    except Refusal:
        return []
    by_post: dict[str | None, list[Comment]] = {} if page.comments else {None: []}
    for listed in page.comments:
        if listed.html is not None:
            key = post_key(listed.post_url) if listed.post_url else None
            by_post.setdefault(key, []).append(comment_of(listed, home_url))
    return [_row(key, CommentOrigin.LISTING, comments) for key, comments in by_post.items()]


def _row(key: str | None, origin: CommentOrigin, comments: Sequence[Comment] | None) -> ThreadRow:
    found = None if comments is None else json.dumps([k.to_json() for k in comments])
    return ThreadRow(key, found, int(origin))


def notes_of(outcome: Outcome) -> list[dict[str, Any]]:
    """The rows of `COMMENT_NOTES` that a harvest's batch adds."""
    shared = {"blog": outcome.url, "visited_at": naive(outcome.at)}
    return [shared | note for note in _notes_in(outcome.harvest)] if outcome.harvest else []


def _notes_in(batch: HarvestBatch) -> Iterator[dict[str, Any]]:
    for post in batch.posts:
        if (count := post.listed.get("comment_count")) is not None:
            counted = _row(post_key(post.url), CommentOrigin.COUNT, None if count else [])
            yield counted._asdict() | {"note": "comments"}
    for step in batch.comments:
        if step.failure:
            continue
        if step.source in (CommentSource.API, CommentSource.PAGE):
            yield {"note": "about", "key": key_of(step.url), "post_key": post_key(step.post)}
        elif step.source is CommentSource.ALL:
            yield {"note": "listed" if step.leads else "ended"}
        elif step.source is CommentSource.RECENT and not step.ids:
            yield {"note": "ended"}
        for url, comments in step.comments.items():
            found = list(map(Comment.from_json, comments))
            yield _row(post_key(url), CommentOrigin.LISTING, found)._asdict() | {"note": "comments"}
