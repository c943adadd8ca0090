"""The comments of a collection's posts. SQL gathers the readings, and `posts/` merges them."""

import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from datetime import UTC, datetime
from itertools import islice
from sqlite3 import Connection
from typing import Any

import pyarrow as pa

from blogquality.posts.comment import Comment
from blogquality.posts.identity import post_key
from blogquality.posts.thread.merging import CommentOrigin, CommentReading, merged_comments
from blogquality.storage.index.blog_moves import BlogMoves
from blogquality.storage.index.cells import TEXT, TIME, naive
from blogquality.storage.index.stage import Stage
from blogquality.storage.index.store import Index
from blogquality.storage.index.versions import FOREIGN
from blogquality.utils.scratch import scratch_database

_COMMENTS = pa.schema(
    {
        **dict.fromkeys(("post_id", "post_url", "blog", "id", "parent_id", "kind"), TEXT),
        **dict.fromkeys(("author", "author_url"), TEXT),
        "published_at": TIME,
        **dict.fromkeys(("text", "markdown"), TEXT),
    }
)
# A page that does not count as a version of its post gives it no comments, nor does a new owner.
_READINGS = f"""
FROM (
    SELECT coalesce(a.post_key, t.post_key) AS post_key, origin, captured_at, comments
    FROM threads t LEFT JOIN (SELECT key, arg_max(post_key, visited_at) AS post_key
                              FROM comment_notes WHERE note = 'about' GROUP BY key) a USING (key)
    WHERE capture NOT IN (SELECT capture FROM outlasted)
      AND capture NOT IN (SELECT id FROM archived WHERE {FOREIGN})
    UNION ALL
    SELECT post_key, origin, visited_at, comments
    FROM comment_notes WHERE note = 'comments')
WHERE post_key NOTNULL AND captured_at <= $1
"""
_WHOLE_LISTINGS = """
SELECT blog, max(visited_at) AS "at" FROM comment_notes
WHERE note IN ('listed', 'ended') AND visited_at <= $1 GROUP BY blog HAVING bool_or(note = 'ended')
ORDER BY 2
"""
_OF_A_POST = """
SELECT origin, comments FROM readings WHERE post_key IN (SELECT value FROM json_each(?))
ORDER BY captured_at, rowid
"""
_ROWS_AT_ONCE = 10_000
Head = Mapping[str, Any]
"""A row of `post_heads`."""


class StoredComments:
    """Gives each post its comments. The readings wait on disk until their post's turn."""

    def __init__(self, spool: Connection, listed_at: Mapping[str, datetime]) -> None:
        self._spool, self._listed_at = spool, listed_at

    def of(self, head: Head) -> list[Comment] | None:
        rows = self._spool.execute(_OF_A_POST, [json.dumps(_keys_of(head))]).fetchall()
        if rows:
            return merged_comments(_reading(*row) for row in rows)
        # A listing of all the blog's comments leaves out those under posts that are not public.
        listed_at, published_at = self._listed_at.get(head["blog"]), head.get("published_at")
        is_public = not head["is_protected"] and head["completeness"] != "teaser"
        return [] if listed_at and is_public and (published_at or listed_at) <= listed_at else None


@contextmanager
def stored_comments(
    index: Index, heads: Iterable[Head] | None, until: datetime | None = None, **tables: Any
) -> Iterator[StoredComments]:
    """For these posts or, given None, for all. It needs `update_documents`, or a preview."""
    limit = naive(until or datetime.max.replace(tzinfo=UTC))
    sql = f"SELECT * REPLACE (epoch_us(captured_at) AS captured_at) {_READINGS}"
    given: list[Any] = [limit]
    if heads is not None:
        keys = ["", *(key for head in heads for key in _keys_of(head))]
        sql, given = f"{sql} AND post_key IN (FROM unnest($2))", [limit, keys]
    with scratch_database("the posts' comments") as spool:
        spool.execute("CREATE TABLE readings (post_key, origin, captured_at, comments)")
        insert = "INSERT INTO readings VALUES (:post_key, :origin, :captured_at, :comments)"
        spool.executemany(insert, index.rows(sql, given, **tables))
        spool.execute("CREATE INDEX of_post ON readings (post_key)")
        listed = list(index.rows(_WHOLE_LISTINGS, [limit]))
        home = BlogMoves(index, until and limit).home if listed else str
        yield StoredComments(spool, {home(row["blog"]): row["at"] for row in listed})


def _keys_of(head: Head) -> list[str]:
    """An entry without a link has its blog's URL, and none of the comments there."""
    found = [url for url in (head["url"], *head["former_urls"]) if url != head["blog"]]
    return [*map(post_key, found), *head["keys"]]


def _reading(origin: int, comments: str | None) -> CommentReading:
    found = None if comments is None else list(map(Comment.from_json, json.loads(comments)))
    return CommentReading(CommentOrigin(origin), found)


def update_comments(index: Index, posts: Stage) -> None:
    """Give SQL the table `post_comments`, given the stage of `update_posts`."""
    with index.building():
        stage = Stage(index.home / "comments", {"post_comments": _COMMENTS}, posts.token)
        if not stage.cursor:
            stage.fill("post_comments", _tables_of(index, index.rows("FROM post_heads"), None))
        index.attach(stage, "post_comments")


def comments_at(index: Index, heads: Any, until: datetime) -> Any:
    """An Arrow table like `post_comments`, for the posts of `heads_at` and as of their time."""
    rows = (head for batch in heads.to_batches() for head in batch.to_pylist())
    return pa.concat_tables([_COMMENTS.empty_table(), *_tables_of(index, rows, until)])


def _tables_of(index: Index, heads: Iterable[Head], until: datetime | None) -> Iterator[Any]:
    with stored_comments(index, None, until) as comments:
        rows = (_row_of(each, head) for head in heads for each in comments.of(head) or ())
        while some := list(islice(rows, _ROWS_AT_ONCE)):
            yield pa.Table.from_pylist(some, _COMMENTS)


def _row_of(comment: Comment, head: Head) -> dict[str, Any]:
    post = {"post_id": head["id"], "post_url": head["url"], "blog": head["blog"]}
    at = comment.published_at
    return vars(comment) | post | {"published_at": at and naive(at)}
