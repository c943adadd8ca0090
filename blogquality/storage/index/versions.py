"""Choose among a post's versions by time. `posts/version_history.py` says which of them count."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from datetime import UTC, timedelta, timezone
from itertools import groupby
from operator import itemgetter
from typing import Any

import pyarrow as pa

from blogquality.posts.post import Post
from blogquality.posts.version_history import PAGE, Appearance, passed_over
from blogquality.posts.versions import Version
from blogquality.storage.capture import SavedAs
from blogquality.storage.index.cells import NUMBER, TEXT, TIME

SCHEMAS = {
    "reverts": pa.schema(
        {"id": NUMBER, "site": TEXT, "post": TEXT, "key": TEXT}
        | {"captured_at": TIME, "capture": NUMBER}
    ),
    "outlasted": pa.schema({"capture": NUMBER, "document": NUMBER}),
    "passed_entries": pa.schema({"capture": NUMBER, "id": NUMBER}),
    "never_counted": pa.schema({"id": NUMBER}),
}
FOREIGN = """coalesce(visit IN (
    SELECT id FROM outcome_heads WHERE site_owner IN ('other', 'unclear')
    UNION ALL SELECT unnest(disowns) FROM outcome_heads), false)"""
"""Whether a capture was made while its site was in other hands, or may have been."""
# A text is one document however often a feed returns to it, as when an edit is undone, or when
# a site is in its owner's hands again. A recovery stores a feed's earlier captures after its last.
REVERTS = f"""
WITH edited AS (
    SELECT id, site, post, key, digest, capture AS first FROM documents WHERE found_in <> 'page'
    QUALIFY count(*) OVER (PARTITION BY site, post, found_in) > 1
        OR capture IN (SELECT id FROM archived WHERE {FOREIGN})
        OR capture IN (
            SELECT id FROM archived WHERE status = 200 AND key IN (SELECT feed_key FROM sightings)
            QUALIFY captured_at > min(captured_at) OVER (PARTITION BY key ORDER BY id DESC))),
seen AS MATERIALIZED (FROM edited JOIN sightings USING (key, digest)),
changes AS (
    SELECT key AS feed_key, digest AS feed_digest, captured_at, id AS capture, {FOREIGN} AS lost
    FROM archived WHERE status = 200 AND key IN (SELECT feed_key FROM seen)
    QUALIFY (digest, lost) IS DISTINCT FROM
        lag((digest, lost)) OVER (PARTITION BY key ORDER BY captured_at, id))
SELECT id, site, post, key, captured_at, capture
FROM seen JOIN changes USING (feed_key, feed_digest)
QUALIFY capture <> first AND (id, lost) IS DISTINCT FROM
    lag((id, lost)) OVER (PARTITION BY site, post, feed_key ORDER BY captured_at, capture, id)
"""
_ENTRY_VERSIONS = """(
    SELECT id, site, post, key, found_in, captured_at, capture FROM documents
    WHERE found_in <> 'page' UNION ALL BY NAME
    FROM reverts JOIN (SELECT id, found_in FROM documents) USING (id))"""
"""The documents of listings' entries, each with every capture from which a listing gave it."""
HEAD = """d.id, d.key, d.url, d.blog, d.found_in, d.captured_at, d.title, d.language, d.chars,
    d.published_at, d.utc_offset, d.published_on, d.author, d.tags, d.feed_url, d.has_body,
    d.is_post, d.is_protected, d.is_stand_in, d.authors, d.completeness, d.record_id, d.sketch,
    d.shows_post"""
"""What `version_in` needs of a document `d`."""
# An entry's `post` begins with the key that it first had. A redirect from http to https is no
# version of the page. Only a harvest knows which listing has named a page, so its word holds.
# A web archive only fills in: what it gives of a post or a home page that the collection already
# had from the live web, or whole from a folder, counts as little as a new owner's.
HISTORIES = f"""
WITH captures AS (
    SELECT id, key, digest, status, captured_at, visit FROM archived
    WHERE content_file NOTNULL AND key IS DISTINCT FROM location_key
      AND key IN (SELECT key FROM documents WHERE found_in = 'page')),
pages AS MATERIALIZED (
    SELECT c.key AS place, 'page' AS source, c.id AS capture, c.captured_at AS seen_at, visit, d.id
    FROM captures c LEFT JOIN (SELECT id, key, digest FROM documents WHERE found_in = 'page') d
    ON c.status = 200 AND d.key = c.key AND d.digest = c.digest),
saved AS (
    SELECT p.id FROM pages p JOIN outcome_heads o ON o.id = visit
    JOIN harvested h ON h.key = place AND h.visited_at = o.visited_at),
entries AS MATERIALIZED (FROM {_ENTRY_VERSIONS}),
edits AS MATERIALIZED (
    SELECT capture, count(*) AS fresh, count(earlier) AS edited FROM (
        SELECT capture, wording, lag(wording) OVER (
            PARTITION BY site, post, found_in ORDER BY captured_at, id) AS earlier
        FROM entries JOIN (
            SELECT id, hash(sketch) AS wording FROM documents WHERE found_in <> 'page') USING (id))
    WHERE wording IS DISTINCT FROM earlier GROUP BY capture HAVING edited > 0),
steady AS (
    SELECT e.capture FROM edits e JOIN archived c ON c.id = e.capture
    JOIN sightings s ON s.feed_key = c.key AND s.feed_digest = c.digest
    GROUP BY e.capture, fresh, edited HAVING count(DISTINCT (s.key, s.digest)) - fresh >= edited),
shown AS MATERIALIZED (
    FROM pages UNION ALL BY NAME
    SELECT split_part(post, ' ', 1) AS place, found_in AS source, post AS entry, capture,
        captured_at AS seen_at, id
    FROM entries),
origins AS MATERIALIZED (
    SELECT s.*, web_archive, visited_at, role IN ('seed', 'home', 'listing') AS is_listing
    FROM shown s JOIN archived c ON c.id = capture JOIN outcome_heads o ON o.id = c.visit
    WHERE reason ISNULL AND EXISTS (FROM outcome_heads WHERE web_archive NOTNULL)),
superfluous AS (
    SELECT a.place, a.capture FROM origins a JOIN origins live USING (place)
    WHERE a.web_archive NOTNULL AND live.web_archive ISNULL AND live.visited_at < a.visited_at
        AND live.id NOTNULL AND if(a.source = 'page', a.is_listing AND live.seen_at < a.seen_at,
            live.source <> 'page' OR live.id IN (FROM saved))
    UNION ALL
    SELECT place, capture FROM origins WHERE web_archive NOTNULL AND source <> 'page' AND place IN (
        SELECT place FROM shown s JOIN archived c ON c.id = capture JOIN documents d ON d.id = s.id
        WHERE role IN {tuple(map(str, SavedAs))} AND (is_post OR role = '{SavedAs.LISTED_POST}')
            AND has_body AND NOT is_stand_in AND coalesce(completeness, 'whole') = 'whole')),
seen AS MATERIALIZED (
    SELECT *, capture IN (SELECT id FROM archived WHERE {FOREIGN})
        OR (place, capture) IN (SELECT (place, capture) FROM superfluous) AS is_foreign
    FROM shown),
changed AS (
    SELECT place FROM seen GROUP BY place
    HAVING count(DISTINCT coalesce(id, -1)) > count(DISTINCT (source, entry)) OR bool_or(is_foreign)
        OR count(DISTINCT source) > 1 AND max(seen_at) - min(seen_at) > INTERVAL 1 HOUR)
SELECT place, source, entry, s.capture, seen_at, is_foreign, {HEAD},
    d.id IN (FROM saved WHERE id NOTNULL) AS is_saved,
    s.capture IN (FROM steady) AS is_among_unchanged
FROM seen s LEFT JOIN documents d USING (id) WHERE place IN (FROM changed)
ORDER BY place, seen_at, s.capture, d.id
"""
"""All that was seen at each URL where there is something to choose."""
OWN_HARVESTED = """
CREATE TABLE IF NOT EXISTS overruled (key TEXT, visited_at TIMESTAMP);
CREATE OR REPLACE VIEW own_harvested AS
FROM harvested ANTI JOIN overruled USING (key, visited_at) UNION ALL
SELECT * REPLACE ('{}' AS listed, NULL AS edits, NULL AS extra)
FROM harvested h SEMI JOIN overruled USING (key, visited_at)
WHERE visited_at = (SELECT min(visited_at) FROM harvested WHERE key = h.key)
"""
"""`harvested`, less what listings and pipelines said of a page that does not count."""
OVERRULED = """
CREATE OR REPLACE TABLE overruled AS
SELECT DISTINCT key, visited_at FROM (
    SELECT key, visit FROM archived WHERE status = 200 AND id IN (SELECT capture FROM outlasted)
    UNION ALL SELECT d.key, visit FROM passed_entries p JOIN archived c ON c.id = p.capture
    JOIN (SELECT id, key FROM documents WHERE found_in = 'api') d ON d.id = p.id)
JOIN outcome_heads o ON o.id = visit WHERE kind = 'harvest'
"""
_DOCUMENTS = """
FROM documents WHERE {scope} AND id IN (
    SELECT coalesce(o.document, d.id) FROM ({captures}) c LEFT JOIN outlasted o ON o.capture = c.id
    LEFT JOIN (SELECT id, key, digest FROM documents WHERE found_in = 'page' AND {scope}) d
    USING (key, digest)
    UNION ALL
    SELECT arg_max(id, (captured_at, id))
    FROM {entries} ANTI JOIN passed_entries USING (id, capture)
    WHERE {scope} AND {when} GROUP BY site, post, found_in)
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


def not_counted(histories: Iterable[Mapping[str, Any]]) -> dict[str, Any]:
    """Arrow tables of what does not count, given the rows of `HISTORIES`.

    `outlasted` has each such `capture` of a page, and the `document` that counts or else -1.
    `passed_entries` has the `id` of each such entry, and the `capture` that showed it.
    `never_counted` has the `id` of each document that only such captures have.
    """
    pages, entries, never = [], [], list[dict[str, Any]]()
    for _, rows in groupby(histories, itemgetter("place")):
        history = list(_appearances(rows))
        seen = Counter(each.version.id for each in history if each.version)
        for each, saved in passed_over(history):
            if each.version:
                seen[each.version.id] -= 1
            if each.source == PAGE:
                pages.append({"capture": each.capture, "document": saved.id if saved else -1})
            elif each.version:
                entries.append({"capture": each.capture, "id": each.version.id})
        never += ({"id": number} for number, count in seen.items() if not count)
    found = {"outlasted": pages, "passed_entries": entries, "never_counted": never}
    return {name: pa.Table.from_pylist(rows, SCHEMAS[name]) for name, rows in found.items()}


def _appearances(rows: Iterable[Mapping[str, Any]]) -> Iterator[Appearance]:
    versions: dict[int | None, Version | None] = {None: None}
    for row in rows:
        if row["id"] not in versions:
            version = versions[row["id"]] = version_in(row)
            version.is_stand_in &= not (row["is_saved"] and row["is_post"] is not None)
        said = row["source"], row["entry"], row["is_foreign"], row["is_among_unchanged"]
        yield Appearance(row["capture"], row["seen_at"], versions[row["id"]], *said)


def version_in(row: Mapping[str, Any]) -> Version:
    """The version that a document's `HEAD` describes. Its post has no text."""
    post = post_in(row, text_source=row["found_in"] if row["has_body"] else None)
    post.text_source = None if post.is_protected else post.text_source
    flags = row["is_post"], bool(row["is_stand_in"]), row["sketch"], row["shows_post"] is not False
    return Version(post, row["chars"], row["key"], row["id"], *flags)


def post_in(row: Mapping[str, Any], **more: Any) -> Post:
    """A post from the cells that documents and joined posts have in common."""
    at = row["published_at"]
    zone = timezone(timedelta(minutes=row["utc_offset"] or 0))
    more |= {
        name: row[name] or None for name in ("blog", "title", "author", "language", "feed_url")
    }
    at, day = at and at.replace(tzinfo=UTC).astimezone(zone), row.get("published_on")
    return Post(
        row["url"],
        published_at=at,
        shown_on=day if at and day != at.date() else None,
        authors=row["authors"] or [],
        tags=row["tags"] or [],
        completeness=row["completeness"],
        record_id=row["record_id"],
        is_protected=bool(row["is_protected"]),
        captured_at=row["captured_at"].replace(tzinfo=UTC),
        **more,
    )
