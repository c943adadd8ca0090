"""Choose among a post's versions by time. `posts/versions.py` says which of them count."""

from collections.abc import Iterable, Mapping
from datetime import UTC, timedelta, timezone
from itertools import groupby
from operator import itemgetter
from typing import Any

import pyarrow as pa

from blogquality.posts.post import Post
from blogquality.posts.versions import Version, passed_over
from blogquality.storage.index.cells import NUMBER

# A text is one document however often a feed returns to it, as when an edit is undone.
REVERTS = """
CREATE OR REPLACE TABLE reverts AS
WITH edited AS (
    SELECT id, site, post, key, digest, captured_at AS first FROM documents WHERE found_in = 'feed'
    QUALIFY count(*) OVER (PARTITION BY site, post) > 1),
seen AS MATERIALIZED (FROM edited JOIN sightings USING (key, digest)),
changes AS (
    SELECT key AS feed_key, digest AS feed_digest, captured_at, id AS capture FROM archived
    WHERE status = 200 AND key IN (SELECT feed_key FROM seen)
    QUALIFY digest IS DISTINCT FROM lag(digest) OVER (PARTITION BY key ORDER BY captured_at, id))
SELECT id, site, post, key, captured_at FROM seen JOIN changes USING (feed_key, feed_digest)
QUALIFY captured_at <> first
    AND id <> lag(id) OVER (PARTITION BY site, post, feed_key ORDER BY captured_at, capture, id)
"""
_ENTRY_VERSIONS = """(
    SELECT id, site, post, key, captured_at FROM documents WHERE found_in = 'feed'
    UNION ALL FROM reverts)"""
"""The documents of feed entries, each with every time from which a feed gave it."""
HEAD = """d.id, d.key, d.url, d.blog, d.found_in, d.captured_at, d.title, d.language, d.chars,
    d.published_at, d.utc_offset, d.author, d.tags, d.feed_url, d.has_body, d.is_post,
    d.is_protected, d.is_stand_in, d.authors, d.completeness, d.record_id"""
"""What `version_in` needs of a document `d`."""
# A redirect from http to https is no version of the page.
DOUBTED_PAGES = f"""
WITH captures AS (FROM archived WHERE content_file NOTNULL AND key IS DISTINCT FROM location_key)
SELECT c.key AS page, c.id AS capture, {HEAD} FROM captures c LEFT JOIN documents d
    ON c.status = 200 AND d.key = c.key AND d.digest = c.digest AND found_in = 'page'
WHERE c.key IN (SELECT key FROM documents WHERE found_in = 'page') AND c.key IN (
    SELECT key FROM documents WHERE is_stand_in UNION SELECT key FROM captures WHERE status <> 200)
ORDER BY c.key, c.captured_at, c.id
"""
"""The captures of the pages that have ever failed, or had something served in their place."""
_DOCUMENTS = """
FROM documents WHERE {scope} AND id IN (
    SELECT coalesce(o.document, d.id) FROM ({captures}) c LEFT JOIN outlasted o ON o.capture = c.id
    LEFT JOIN (SELECT id, key, digest FROM documents WHERE found_in = 'page' AND {scope}) d
    USING (key, digest)
    UNION ALL
    SELECT arg_max(id, (captured_at, id)) FROM {entries} WHERE {scope} AND {when}
    GROUP BY site, post)
"""
_LAST_CAPTURES = """
SELECT key, arg_max(id, (captured_at, id)) AS id, arg_max(digest, (captured_at, id)) AS digest
FROM archived WHERE status = 200 AND {} GROUP BY key
"""


def documents_sql(captures: str | None = None, when: str = "true", scope: str = "true") -> str:
    """The query for the documents that count, by default now.

    `when` is a condition on `captured_at` and `key`. `captures` gives one capture of each page, by
    default the last that meets it. `scope`, a condition on `site`, spares the work on other sites.
    """
    captures = captures or _LAST_CAPTURES.format(f"{scope} AND {when}")
    return _DOCUMENTS.format(captures=captures, entries=_ENTRY_VERSIONS, when=when, scope=scope)


def outlasted(doubted_pages: Iterable[Mapping[str, Any]]) -> Any:
    """An Arrow table of each `capture` that does not count, and the `document` that does."""
    found = [
        {"capture": capture, "document": saved.id}
        for _, rows in groupby(doubted_pages, itemgetter("page"))
        for capture, saved in passed_over(
            (row["capture"], version_in(row) if row["url"] else None) for row in rows
        )
    ]
    return pa.Table.from_pylist(found, pa.schema({"capture": NUMBER, "document": NUMBER}))


def version_in(row: Mapping[str, Any]) -> Version:
    """The version that a document's `HEAD` describes. Its post has no text."""
    post = post_in(row, text_source=row["found_in"] if row["has_body"] else None)
    post.text_source = None if post.is_protected else post.text_source
    flags = row["is_post"], bool(row["is_stand_in"])
    return Version(post, row["chars"], row["key"], row["id"], *flags)


def post_in(row: Mapping[str, Any], **more: Any) -> Post:
    """A post from the cells that documents and joined posts have in common."""
    at = row["published_at"]
    zone = timezone(timedelta(minutes=row["utc_offset"] or 0))
    more |= {
        name: row[name] or None for name in ("blog", "title", "author", "language", "feed_url")
    }
    return Post(
        row["url"],
        published_at=at and at.replace(tzinfo=UTC).astimezone(zone),
        authors=row["authors"] or [],
        tags=row["tags"] or [],
        completeness=row["completeness"],
        record_id=row["record_id"],
        is_protected=bool(row["is_protected"]),
        captured_at=row["captured_at"].replace(tzinfo=UTC),
        **more,
    )
