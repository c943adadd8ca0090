"""Ask the index for the last capture of each URL that a recrawl may fetch."""

from collections import defaultdict
from collections.abc import Container, Iterator, Sequence
from typing import Any

from blogquality.crawling.recrawl.history import VisitHistory
from blogquality.extract import urls
from blogquality.features.status import HIJACKED
from blogquality.storage.commits import Commit
from blogquality.storage.index.store import Index
from blogquality.storage.outcome import Outcome

_BLOGS_AT_ONCE = 500
# A validator may come with a body that the archive already has, and a 304 need not repeat it.
_LAST = """
SELECT url, site, blog, captured_at, status, mime, location, content_file, content_offset,
    last_value(etag IGNORE NULLS) OVER same AS etag,
    last_value(last_modified IGNORE NULLS) OVER same AS last_modified
FROM archived WHERE {} AND content_file NOTNULL
    AND status < 500 AND status NOT IN (408, 429, 302, 303, 307)
WINDOW same AS (PARTITION BY url, digest ORDER BY captured_at, id)
QUALIFY row_number() OVER (PARTITION BY url ORDER BY captured_at DESC, id DESC) = 1
"""
_OF_SITES = "site IN (FROM unnest(?)) AND coalesce(role, '') NOT IN ('harvested page', 'listing')"
# A blog without a feed has no sampled posts, so some of its harvested ones stand in.
_KNOWN = """
WITH visits AS (
    SELECT id, seed, 'saved' AS side FROM outcomes WHERE id IN (FROM unnest($visits)) UNION ALL
    SELECT arg_max(coalesce(disowns[1], id), visited_at), seed, 'intruder' FROM outcomes
    WHERE seed IN (FROM unnest($seeds)) AND list_contains([a.kind FOR a IN alerts], 'hijacked')
    GROUP BY seed),
fetched AS (
    SELECT seed, side, c.* FROM visits v JOIN archived c ON c.visit = v.id
    WHERE status = 200 AND role IN ('seed', 'home', 'listing', 'feed', 'post')),
harvests AS (
    SELECT id, seed, visited_at FROM outcomes WHERE kind = 'harvest' AND seed IN (
        FROM unnest($seeds) EXCEPT SELECT seed FROM fetched WHERE role = 'post')),
pages AS (
    SELECT seed, 'saved' AS side, c.* REPLACE ('post' AS role)
    FROM harvests v JOIN archived c ON c.visit = v.id SEMI JOIN harvested USING (key, visited_at)
    WHERE status = 200 QUALIFY row_number() OVER (PARTITION BY seed, key ORDER BY c.id) = 1)
SELECT seed, side, role, url, captured_at, status, mime, content_file, content_offset FROM (
    FROM fetched UNION ALL BY NAME
    (FROM pages QUALIFY row_number() OVER (PARTITION BY seed ORDER BY id) <= 3
        OR row_number() OVER (PARTITION BY seed ORDER BY id DESC) <= 3))
WHERE content_file NOTNULL ORDER BY id
"""


def captures_at(index: Index, wanted: Sequence[str]) -> list[dict[str, Any]]:
    """The rows of a `RevisitCache` for these URLs, as JSON data."""
    rows = index.rows(_LAST.format("url IN (FROM unnest(?))"), [wanted])
    return [_as_json(row) for row in rows]


def captures_of_visit(index: Index, visit_id: str) -> list[dict[str, Any]]:
    """The same for all that one visit has got, each with its `role`."""
    sql = "FROM archived WHERE visit = ? AND status = 200 AND content_file NOTNULL ORDER BY id"
    return [_as_json(row) for row in index.rows(sql, [visit_id])]


def _as_json(row: dict[str, Any]) -> dict[str, Any]:
    return row | {"captured_at": row["captured_at"].isoformat() + "Z"}


def last_captures(
    index: Index, histories: Sequence[VisitHistory]
) -> Iterator[tuple[Outcome, list[dict[str, Any]], dict[str, Any]]]:
    """For each blog: the outcome that has its row, the rows of a `RevisitCache`, its known site.

    A blog gets what its last full visit fetched, and on those sites all that is no other blog's.
    What says "for now" is left out.
    """
    for start in range(0, len(histories), _BLOGS_AT_ONCE):
        some = histories[start : start + _BLOGS_AT_ONCE]
        outcomes = [history.commit.load() for history in some]
        hijacked = {k.commit.seed.text for k in some if k.status == HIJACKED}
        known = known_sites(index, [history.commit for history in some], hijacked)
        fetched = [{entry["url"] for entry in outcome.exchanges} for outcome in outcomes]
        sites = {urls.site_of(url) for each in fetched for url in each}
        rows, by_owner = {}, defaultdict(list)
        for row in index.rows(_LAST.format(_OF_SITES), [[*sites, ""]]):
            by_owner[row.pop("site"), row.pop("blog")].append(row["url"])
            rows[row["url"]] = _as_json(row)
        for outcome, own, known_site in zip(outcomes, fetched, known, strict=True):
            for site in {urls.site_of(url) for url in own}:
                own.update(by_owner[site, outcome.url], by_owner[site, None])
            yield outcome, [rows[url] for url in own if url in rows], known_site


def known_sites(
    index: Index, commits: Sequence[Commit], hijacked: Container[str | None]
) -> list[dict[str, Any]]:
    """For each blog's row, what an `OwnerCheck` compares the site with, as JSON data.

    `hijacked` has the texts of the seeds whose sites are known to be in other hands.
    """
    found: dict[str, dict[str, Any]] = {
        k.seed.text: {"is_hijacked": k.seed.text in hijacked, "saved": [], "intruder": []}
        for k in commits
    }
    given = {"visits": [k.id for k in commits], "seeds": list(found)}
    for row in index.rows(_KNOWN, given):
        found[row.pop("seed")][row.pop("side")].append(_as_json(row))
    return [found[commit.seed.text] for commit in commits]
