"""A compact index: the postings of the term vectors, pruned. It knows no phrases and no anchors."""

from datetime import UTC, datetime
from typing import Any

import numpy as np
from scipy import sparse

from blogquality.analysis.changes.change_rate import days
from blogquality.analysis.graph.digraph import Floats, Ints
from blogquality.analysis.search import pruning
from blogquality.analysis.search.fields import hosts_of, stored_fields
from blogquality.analysis.search.queries import SearchFilters
from blogquality.analysis.topics.vectors import count_batches, update_counts
from blogquality.extract.text.stems import LATIN, terms_of
from blogquality.storage.files import replacing_path
from blogquality.storage.index.posts import DATE_OF_KEY, DAY_OF_KEY
from blogquality.storage.index.stage import Stage
from blogquality.storage.index.store import Index

_K1, _B = 1.2, 0.75
_ABOUT = f"""
SELECT hash(key) AS page, site, coalesce(language, '') AS language,
    epoch(coalesce({DATE_OF_KEY}, captured_at)) / 86400 AS day
FROM documents ORDER BY id
"""
_SHOWN = f"""
SELECT *, {DAY_OF_KEY} AS day FROM documents
WHERE key IN (SELECT key FROM documents WHERE id IN (FROM unnest($1)))
QUALIFY id IN (FROM unnest($1))
"""


class CompactIndex:
    """A BM25 index from which the share `ratio` of the postings was pruned by `method`.

    It is built on first use and kept in the collection's `index/`.
    """

    def __init__(self, index: Index, ratio: float, method: str) -> None:
        self._index = index
        with index.building(), index.db.cursor() as cursor:
            stage = update_counts(index)
            index.attach(stage, "vocabulary")
            self._about: dict[str, Any] = index.memory.run(cursor, _ABOUT).fetchnumpy()
            stamp = f"{stage.token}-{stage.count('counts')}"
            self.path = index.home / "pruned" / f"{stamp}-{method}-{ratio:g}.npz"
            try:
                self._postings = sparse.load_npz(self.path)
            except Exception:  # it is missing, or damaged in one of the many ways of a ZIP file
                self._postings = _build(stage, self._about["day"], ratio, method)
                self.path.parent.mkdir(exist_ok=True)
                for stale in (
                    k for k in self.path.parent.iterdir() if not k.name.startswith(f"{stamp}-")
                ):
                    stale.unlink()
                with replacing_path(self.path) as partial, partial.open("wb") as file:
                    sparse.save_npz(file, self._postings)
        self._rules = {"en"} | (LATIN & set(self._about["language"]))

    def terms(self, text: str) -> list[int]:
        """The numbers of a query's stems in the vocabulary."""
        stems = {stem for language in self._rules for stem, _ in terms_of(text, language)}
        sql = "SELECT number FROM vocabulary WHERE stem IN (FROM unnest(?))"
        return [row["number"] for row in self._index.rows(sql, [[*stems, ""]])]

    def best(self, terms: list[int], filters: SearchFilters, limit: int) -> list[tuple[float, int]]:
        """The scores and ids of the best documents. A document needs only one of the terms."""
        scores = self._postings[terms].sum(axis=0, dtype=float) / 255
        found = self._allowed(np.flatnonzero(scores), filters)
        found = found[np.lexsort((-found, -scores[found]))]
        firsts = np.sort(np.unique(self._about["page"][found], return_index=True)[1])
        return [(float(scores[n]), int(n)) for n in found[firsts[:limit]]]

    def _allowed(self, found: Ints, filters: SearchFilters) -> Ints:
        about = self._about
        if filters.since:
            found = found[about["day"][found] >= days(filters.since)]
        if filters.before:
            found = found[about["day"][found] < days(filters.before)]
        if filters.language:
            found = found[np.isin(about["language"][found], filters.languages)]
        if filters.site:
            found = found[[filters.host in hosts_of(site) for site in about["site"][found]]]
        return found if filters.documents is None else found[np.isin(found, filters.documents)]

    def best_pages(
        self, text: str, filters: SearchFilters, limit: int
    ) -> list[tuple[float, dict[str, Any]]]:
        best = self.best(self.terms(text), filters, limit)
        rows = {row["id"]: row for row in self._index.rows(_SHOWN, [[-1, *(n for _, n in best)]])}
        dates = {
            n: datetime.fromtimestamp(round(86_400 * self._about["day"][n]), UTC) for n in rows
        }
        return [
            (score, stored_fields(rows[n] | {"date": dates[n], "anchors": None}))
            for score, n in best
        ]


def _build(stage: Stage, times: Floats, ratio: float, method: str) -> Any:
    """The pruned postings, as a matrix with a row for each term. Scores are in 255ths."""
    shape = stage.count("vocabulary"), len(times)
    pieces = [(ids, counts.tocoo()) for ids, counts in count_batches(stage)]
    if not pieces:
        return sparse.csr_array(shape, dtype=np.uint16)
    documents = np.concatenate([ids[counts.row] for ids, counts in pieces]).astype(np.int32)
    terms, often = (
        np.concatenate([getattr(k, name) for _, k in pieces]) for name in ("col", "data")
    )
    lengths, found = np.bincount(documents, often, shape[1]), np.bincount(terms, minlength=shape[0])
    idf = np.log1p((shape[1] - found + 0.5) / (found + 0.5))
    damping = _K1 * (1 - _B + _B * lengths / max(lengths.mean(), 1e-9))
    scores = idf[terms] * often * (_K1 + 1) / (often + damping[documents])
    kept = pruning.kept(pruning.Postings(terms, scores, times[documents]), method, ratio)
    rounded = np.ceil(255 * scores[kept]).astype(np.uint16)
    return sparse.csr_array((rounded, (terms[kept], documents[kept])), shape)
