"""Topic distillation: a topic's hubs and authorities (Bharat and Henzinger, SIGIR 1998)."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from blogquality.analysis.graph.digraph import Floats
from blogquality.analysis.graph.scores import hits
from blogquality.analysis.topics.vectors import BLOG_TERMS, TermVectors, top_terms
from blogquality.storage.index.store import Index

ROOTS = 200
_IN_LINKS = 50
_LEAST_RELEVANCE = 0.1
"""A page is dropped below this share of the median relevance of the search's results."""
_NEIGHBOURHOOD = f"""
WITH votes AS (
    SELECT d.key AS source_key, source, target_key, target, anchor, d.site AS source_site,
        regexp_extract(target_key, '^[^/?]*') AS target_site
    FROM mentions JOIN current_documents d ON d.id = document
    WHERE votes AND kind IN ('post', 'blogroll') AND source_site <> target_site),
roots AS (SELECT unnest($1) AS key),
base AS (
    FROM roots UNION SELECT target_key FROM votes WHERE source_key IN (FROM roots)
    UNION (SELECT source_key FROM votes WHERE target_key IN (FROM roots)
           QUALIFY dense_rank() OVER (PARTITION BY target_key ORDER BY md5(source_key))
               <= {_IN_LINKS}))
SELECT source_key, target_key, source_site, target_site, min(source) AS source,
    max(target) AS target, string_agg(DISTINCT anchor, ' ' ORDER BY anchor) AS anchor
FROM votes WHERE source_key IN (FROM base) AND target_key IN (FROM base) GROUP BY ALL ORDER BY 1, 2
"""


@dataclass(frozen=True)
class DistilledPage:
    """A hub or an authority on a topic, with its HITS score and its cosine with the topic."""

    url: str
    title: str | None
    """For a page that the archive lacks, the text of a link to it."""
    score: float
    relevance: float


def distill(
    index: Index, vectors: TermVectors, roots: list[str], limit: int
) -> dict[str, list[DistilledPage]]:
    """The best authorities and hubs around `roots`, which are the keys of a search's results."""
    links = list(index.rows(_NEIGHBOURHOOD, [roots])) if roots else []
    if not links:
        return {"authorities": [], "hubs": []}
    urls = {k[f"{end}_key"]: k[end] for k in links for end in ("target", "source")}
    numbers = {key: n for n, key in enumerate(urls)}
    anchors: dict[str, list[str]] = {key: [] for key in urls}
    for link in links:
        anchors[link["target_key"]].append(link["anchor"])
    relevance = _relevance(vectors, roots, anchors)
    sources = np.array([numbers[link["source_key"]] for link in links])
    targets = np.array([numbers[link["target_key"]] for link in links])
    is_kept = (relevance[sources] > 0) & (relevance[targets] > 0)

    def weighted(site: str, page: str, by: Floats) -> Any:
        """One site has one vote for a page, and one page has one for a site."""
        times = Counter((link[site], link[page]) for link in links)
        shares = np.array([1 / times[link[site], link[page]] for link in links])
        return sparse.csr_array((shares * by * is_kept, (sources, targets)), (len(numbers),) * 2)

    hubs, authorities = hits(
        weighted("source_site", "target_key", relevance[sources]),
        weighted("target_site", "source_key", relevance[targets]),
        rounds=10,
    )

    def title_of(key: str) -> str | None:
        row = vectors.row_of_key.get(key)
        anchor = max(anchors[key], key=len, default="")
        return (anchor if row is None else vectors.pages[row]["title"]) or None

    def listed(scores: Floats) -> list[DistilledPage]:
        keys, found = list(urls), []
        for n in np.lexsort((-relevance, -scores.round(6)))[:limit]:
            if scores[n] > 0:
                score, cosine = float(f"{scores[n]:.4g}"), round(float(relevance[n]), 4)
                found.append(DistilledPage(urls[keys[n]], title_of(keys[n]), score, cosine))
        return found

    return {"authorities": listed(authorities), "hubs": listed(hubs)}


def _relevance(vectors: TermVectors, roots: list[str], anchors: dict[str, list[str]]) -> Floats:
    """Each node's cosine with the topic, or 0 if that is too low.

    A page that the archive lacks is known by its URL and the links to it.
    """
    rows = vectors.row_of_key
    results = vectors.of_pages[[rows[key] for key in roots if key in rows]]
    topic = top_terms(results.sum(axis=0)[None], BLOG_TERMS).toarray().ravel()
    described = [
        " ".join([*texts, key.partition("/")[2].replace("-", " ")])
        for key, texts in anchors.items()
    ]
    relevance = vectors.of_texts(described, "en") @ topic
    own = vectors.of_pages[[rows[key] for key in anchors if key in rows]] @ topic
    is_archived = np.array([key in rows for key in anchors])
    relevance[is_archived] = np.maximum(own, relevance[is_archived])
    least = _LEAST_RELEVANCE * np.median(results @ topic) if results.shape[0] else 0
    return np.where(relevance >= least, relevance, 0)
