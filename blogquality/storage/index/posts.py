"""The posts of a collection, each joined from its page, its feed entry and its harvest.

This is `joined` of extract/blog/post.py in SQL, so that a query need not pass through Python.
"""

import json
from collections.abc import Container, Iterator, Mapping, Sequence
from datetime import UTC, date, datetime, timedelta, timezone
from pathlib import Path
from typing import Any

from blogquality.extract import urls
from blogquality.extract.article.reader import PROTECTED
from blogquality.storage.index.cells import key_of, naive
from blogquality.storage.index.preview import Preview
from blogquality.storage.index.store import CURRENT_DOCUMENTS, Index
from blogquality.utils.scratch import scratch_database

DATE_OF_KEY = """coalesce(
    max(published_at) FILTER (found_in = 'feed') OVER (PARTITION BY key),
    max(published_at) OVER (PARTITION BY key))"""
"""For a row of `documents`: when its post was published, by the feed or else by the page."""
DAY_OF_KEY = """first_value(published_on) OVER (PARTITION BY key ORDER BY
    published_on ISNULL, utc_offset = 0, found_in <> 'feed', id DESC)"""
"""The blog's own day of it, from a version that gives the blog's offset if there is one."""
# DuckDB can neither sort nor join many long texts in little memory. So a post's `body` only names
# the document that has them, and `text` and `markdown` are NULL if they are that document's.
_HEADS = """
WITH redirects AS (
    SELECT key, location_key AS target, captured_at FROM archived
    WHERE (status = 200 OR status IN (301, 308) AND location_key <> key) AND captured_at <= {until}
      AND {scope}
    QUALIFY row_number() OVER (PARTITION BY key ORDER BY captured_at DESC, id DESC) = 1),
listed AS MATERIALIZED (
    FROM harvested WHERE visited_at <= {until}
    QUALIFY row_number() OVER (PARTITION BY key ORDER BY visited_at DESC) = 1),
moves AS MATERIALIZED (
    SELECT key, arg_max(target, captured_at) AS target FROM (
        FROM redirects WHERE target <> key UNION ALL
        SELECT f.key, target, f.visited_at FROM forwarded f LEFT JOIN listed USING (key)
        WHERE f.visited_at <= {until} AND coalesce(f.visited_at >= listed.visited_at, true))
    GROUP BY key),
ends AS MATERIALIZED (
    SELECT d.id, coalesce(second.target, first.target) AS target, d.key, found_in, is_post,
        is_protected NOTNULL AS is_read, is_stand_in
    FROM (FROM {documents} WHERE {scope}) d LEFT JOIN moves first USING (key)
    LEFT JOIN moves second ON second.key = first.target),
-- A deleted post may redirect to the home page, or to another site. It then stays where it was.
places AS (
    SELECT *, if(target IN (SELECT key FROM ends WHERE is_read AND is_stand_in IS NOT TRUE
                            UNION SELECT key FROM listed), target, key) AS place
    FROM ends),
entries AS (
    SELECT id, is_post, place, count(*) OVER (PARTITION BY place) > 1 AS is_shared
    FROM places WHERE found_in = 'feed'),
pages AS (
    SELECT id, is_post, place FROM places
    WHERE found_in = 'page' AND (is_read OR place IN (SELECT key FROM listed))
      AND place NOT IN (SELECT place FROM entries WHERE is_shared)
    QUALIFY row_number() OVER (PARTITION BY place ORDER BY key = place DESC, id DESC) = 1),
pairs AS MATERIALIZED (
    SELECT entries.id AS entry, pages.id AS page, pages.place AS listed_as
    FROM entries FULL JOIN pages USING (place)
    WHERE coalesce(entries.is_post, pages.is_post) OR place IN (SELECT key FROM listed)),
heads AS MATERIALIZED (
    SELECT id, url, key, site, blog, captured_at, title, language, chars, published_at, utc_offset,
        published_on, is_protected, author, tags, feed_url, has_body
    FROM documents WHERE {scope} AND id IN (SELECT unnest([entry, page]) FROM pairs))
SELECT if(p.key = e.key OR p.url ISNULL, e.url, p.url) AS url,
    coalesce(h.blog, e.blog, p.blog) AS blog,
    coalesce(e.site, p.site) AS site,
    if(p.is_protected, regexp_replace({heading}, {protected}, ''), {heading}) AS title,
    {published_at} AS published_at,
    nullif(coalesce(h.author, e.author, p.author), '') AS author,
    coalesce(h.tags, nullif(e.tags, []), p.tags, []) AS tags,
    nullif(coalesce(h.language, if({is_from_page}, p.language, NULL), e.language), '') AS language,
    coalesce(h.text, {without_body}) AS text,
    e.feed_url AS feed_url,
    greatest(e.captured_at, p.captured_at) AS captured_at,
    coalesce(h.markdown, {without_body}) AS markdown,
    {published_on} AS published_on,
    {utc_offset} AS utc_offset,
    CASE WHEN {is_from_page} THEN if(p.is_protected, NULL, 'page')
         WHEN e.has_body THEN 'feed' END AS text_source,
    coalesce(if({is_from_page}, p.is_protected, e.is_protected), false) AS is_protected,
    h.extra AS extra,
    if({is_from_page}, page, coalesce(entry, page)) AS body
FROM pairs LEFT JOIN heads e ON e.id = entry LEFT JOIN heads p ON p.id = page
LEFT JOIN listed h ON h.key = pairs.listed_as
WHERE h.is_dropped IS NOT TRUE
"""
_WITH_TEXTS = """
WITH post_heads AS MATERIALIZED ({heads})
SELECT h.* EXCLUDE (body) REPLACE (
    coalesce(h.text, d.text, '') AS text, coalesce(h.markdown, d.markdown, '') AS markdown)
FROM (SELECT id, text, markdown FROM documents WHERE {scope}) d JOIN post_heads h ON d.id = body
"""
# Each table is read once, under a condition plain enough to spare the other sites' texts.
_OF_ONE_SITE = """
WITH documents AS MATERIALIZED (FROM main.documents WHERE site = $1),
archived AS MATERIALIZED (FROM main.archived WHERE site = $1)
FROM ({})
"""
_OF_SITES = "site IN (FROM unnest($1))"
_DATE = """CASE WHEN h.published_at NOTNULL THEN h.{0}
    WHEN e.published_at ISNULL
      OR e.utc_offset = 0 AND abs(epoch(e.published_at) - epoch(p.published_at)) < 60 THEN p.{0}
    ELSE e.{0} END"""
_IS_FROM_PAGE = (
    "(p.is_protected IS TRUE OR p.has_body IS TRUE AND 2 * p.chars >= coalesce(e.chars, 0))"
)
_DOCUMENTS_UNTIL = """(FROM documents WHERE id IN (
    SELECT arg_max(id, (captured_at, id)) FROM documents WHERE {scope} AND captured_at <= '{until}'
    GROUP BY found_in, site, CASE WHEN found_in = 'page' THEN key ELSE post::TEXT END))"""
_PARTS = {
    "is_from_page": _IS_FROM_PAGE,
    "without_body": f"if({_IS_FROM_PAGE} OR entry NOTNULL, NULL, '')",
    "heading": "nullif(coalesce(h.title, e.title, p.title), '')",
    "protected": f"'{PROTECTED.pattern}'",
    **{name: _DATE.format(name) for name in ("published_at", "utc_offset", "published_on")},
}


def posts_sql(
    documents: str | None = None, until: datetime | None = None, scope: str = "true"
) -> str:
    """The query for the posts among some documents, by default the newest.

    `until` is a time in the index's form. `scope` is a condition on `site`, which spares the work
    on all other sites.
    """
    return _WITH_TEXTS.format(heads=_heads_sql(documents, until, scope), scope=scope)


def _heads_sql(documents: str | None, until: datetime | None, scope: str) -> str:
    limit = f"TIMESTAMP '{until or 'infinity'}'"
    documents = documents or f"({CURRENT_DOCUMENTS.format(scope=scope)})"
    return _HEADS.format(documents=documents, until=limit, scope=scope, **_PARTS)


def post_rows(
    index: Index,
    blogs: list[str] | None = None,
    *,
    texts_only: bool = False,
    until: datetime | None = None,
) -> Iterator[dict[str, Any]]:
    """The posts of all blogs or of some, blog by blog and oldest first, with times in zones.

    With `until`, each is joined from the last documents that had been captured by then.
    """
    index.update_documents()
    texts = ("text",) if texts_only else ("text", "markdown")
    for row in _sorted_posts(index, blogs, texts, until and naive(until)):
        if not texts_only:
            row["published_at"], row["extra"] = _local_time(row), json.loads(row["extra"] or "{}")
            row["captured_at"] = row["captured_at"].replace(tzinfo=UTC)
            del row["utc_offset"], row["site"], row["feed_url"]
        yield row


def _sorted_posts(
    index: Index, blogs: list[str] | None, texts: tuple[str, ...], until: datetime | None = None
) -> Iterator[dict[str, Any]]:
    """The heads are sorted, while the texts wait for them on disk."""
    sites = {urls.site_of(url) for url in blogs or ()}
    scope, given = ("true", []) if blogs is None else (_OF_SITES, [[*sites, ""]])
    documents = _DOCUMENTS_UNTIL.format(scope=scope, until=until) if until else None
    heads, columns = _heads_sql(documents, until, scope), ", ".join(texts)
    bodies = (
        f"SELECT id, {columns} FROM documents WHERE {scope} AND id IN (SELECT body FROM ({heads}))"
    )
    with scratch_database("the posts' texts") as spool:
        spool.execute(f"CREATE TABLE bodies (id INTEGER PRIMARY KEY, {columns})")
        insert = f"INSERT INTO bodies VALUES (?{', ?' * len(texts)})"
        spool.executemany(insert, (tuple(row.values()) for row in index.rows(bodies, given)))
        rows = index.rows(f"FROM ({heads}) ORDER BY blog, published_at, url, title", given)
        for row in rows if blogs is None else _within(blogs, rows):
            found = spool.execute(f"SELECT {columns} FROM bodies WHERE id = ?", [row.pop("body")])
            for name, text in zip(texts, found.fetchone() or ("",) * len(texts), strict=True):
                row[name] = text or "" if row[name] is None else row[name]
            yield row


def posts_of(index: Index | Preview, blog: str, sql: str) -> Iterator[dict[str, Any]]:
    """Run a query on a blog's posts. It has `{}` for them, and must give `url` and `blog`."""
    query = sql.format(_OF_ONE_SITE.format(posts_sql()))
    return _within([blog], index.rows(query, [urls.site_of(blog)]))


def _within(blogs: Sequence[str], rows: Iterator[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    """A post within a blog's address counts too, as if imported, unless an inner blog has it."""
    keys = set(map(key_of, blogs))
    for row in rows:
        owner = key_of(row["blog"] or "")
        if owner in keys or (lies_in(key_of(row["url"]), keys) and not lies_in(owner, keys)):
            yield row


def lies_in(key: str, folders: Container[str]) -> bool:
    """Whether the key of an address is one of these, or below one of them."""
    parts = key.partition("?")[0].split("/")
    return any("/".join(parts[:n]) in folders for n in range(1, len(parts) + 1))


def harvested_rows(
    folder: Path, blogs: list[str], since: datetime | None
) -> Iterator[dict[str, Any]]:
    """These blogs' posts as JSON data: all, or those that a harvest has saved since a time."""
    with Index(folder) as index:
        index.update_captures()
        fresh = "SELECT DISTINCT key FROM harvested WHERE visited_at >= ?"
        keys = {row["key"] for row in index.rows(fresh, [naive(since)])} if since else None
        for row in post_rows(index, blogs):
            if keys is None or key_of(row["url"]) in keys:
                yield {k: v.isoformat() if isinstance(v, date) else v for k, v in row.items()}


def has_work_of_pipelines(folder: Path) -> bool:
    """Whether a pipeline has ever dropped a post of the collection, or added to its `extra`."""
    with Index(folder) as index:
        index.update_captures()
        return bool(index.value("SELECT bool_or(is_dropped OR extra NOTNULL) FROM harvested"))


def _local_time(row: Mapping[str, Any]) -> datetime | None:
    """When a row's post was published, with the blog's own offset."""
    if (moment := row["published_at"]) is None:
        return None
    zone = timezone(timedelta(minutes=row["utc_offset"]))
    local: datetime = moment.replace(tzinfo=UTC).astimezone(zone)
    return local
