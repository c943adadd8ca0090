"""Find hosts that serve the same pages at the same paths (Bharat and Broder, WWW 1999)."""

from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter

from blogquality.analysis.similarity.fingerprint import Fingerprint
from blogquality.blog.placeholder_posts import is_placeholder_text
from blogquality.extract.text.words import words
from blogquality.storage.index.store import Index

_COMMON = 10
_SAMPLE = 10
_MIN_WORDS = 20
_SIMILAR = _AGREEING = 0.8
# A path on many hosts says nothing. Engines number their posts alike, so a path with its title
# counts as a feature too.
_CANDIDATES = f"""
WITH pages AS MATERIALIZED (
    SELECT id, site, key[length(site) + 1:] AS path, title FROM current_documents
    WHERE chars >= {2 * _MIN_WORDS}
    QUALIFY row_number() OVER (PARTITION BY key ORDER BY found_in DESC) = 1),
features AS (
    SELECT site, path AS feature FROM pages UNION SELECT site, path || ' ' || title FROM pages),
rare AS (
    SELECT *, count(*) OVER (PARTITION BY feature) AS hosts FROM features WHERE feature IS NOT NULL
    QUALIFY hosts BETWEEN 2 AND {_COMMON}),
sizes AS (SELECT site, count(*) AS size FROM features GROUP BY site),
pairs AS (
    SELECT a.site AS one, b.site AS other FROM rare a JOIN rare b USING (feature)
    JOIN sizes x ON x.site = a.site JOIN sizes y ON y.site = b.site WHERE a.site < b.site
    GROUP BY ALL HAVING count(*) >= 2 AND 4 * count(*) >= least(min(x.size), min(y.size))),
-- On its own, or DuckDB may first join all pages that have one path, such as /about.
sought AS MATERIALIZED (SELECT one, other, id AS ours, path FROM pairs JOIN pages ON site = one),
sample AS MATERIALIZED (
    SELECT one, other, ours, id AS theirs
    FROM sought a JOIN pages b ON b.site = other AND b.path = a.path
    QUALIFY row_number() OVER (PARTITION BY one, other ORDER BY hash(a.path), ours) <= {_SAMPLE})
SELECT one, other, a.text AS ours, b.text AS theirs
FROM sample JOIN documents a ON a.id = sample.ours JOIN documents b ON b.id = sample.theirs
ORDER BY 1, 2
"""


def mirror_pairs(index: Index) -> Iterator[tuple[str, str]]:
    """Yield pairs of sites that share rare paths, and the texts at up to ten common paths."""
    index.update_documents()
    for sites, rows in groupby(index.rows(_CANDIDATES), itemgetter("one", "other")):
        own = (row for row in rows if not is_placeholder_text(row["ours"]))
        pairs = ((words(row["ours"]), words(row["theirs"])) for row in own)
        agreeing = [
            Fingerprint.of([ours]).similarity(Fingerprint.of([theirs])) >= _SIMILAR
            for ours, theirs in pairs
            if min(len(ours), len(theirs)) >= _MIN_WORDS
        ]
        if len(agreeing) >= 2 and sum(agreeing) >= _AGREEING * len(agreeing):
            yield sites
