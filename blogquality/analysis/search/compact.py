"""A compact index: the postings of titles and main texts, pruned. It knows no phrases."""

from typing import Any

import numpy as np
from scipy import sparse

from blogquality.analysis.changes.change_rate import days
from blogquality.analysis.graph.digraph import Floats, Ints
from blogquality.analysis.search import pruning
from blogquality.analysis.search.fields import hosts_of, spelling_term, stored_fields
from blogquality.analysis.search.queries import SearchFilters, stemmer_weights, words_of_query
from blogquality.analysis.topics.vectors import count_batches, update_counts
from blogquality.extract.text.signs import signed_words, without_signs
from blogquality.extract.text.stems import rules_for, search_term
from blogquality.storage.files import replacing_path
from blogquality.storage.index.posts import DATED_DOCUMENTS, update_posts
from blogquality.storage.index.stage import Stage
from blogquality.storage.index.store import Index

_K1, _B = 1.2, 0.75
QueryTerms = dict[int, Floats]
"""The number of each term of a query, with its weight in each of the index's languages."""
_ABOUT = f"""
SELECT hash(key) AS page, site, coalesce(language, '') AS language,
    epoch(coalesce(published_at, captured_at)) / 86400 AS day
FROM {DATED_DOCUMENTS} ORDER BY id
"""
_STEMS = "SELECT number FROM vocabulary WHERE ':' NOT IN stem"
_SHOWN = f"""
SELECT *, coalesce(published_at, captured_at) AS date, published_on AS day, NULL AS anchors
FROM {DATED_DOCUMENTS} WHERE id IN (FROM unnest($1))
"""


class CompactIndex:
    """A BM25 index from which the share `ratio` of the postings was pruned by `method`.

    It is built on first use and kept in the collection's `index/`.
    """

    def __init__(self, index: Index, ratio: float, method: str) -> None:
        self._index = index
        with index.building(), index.db.cursor() as cursor:
            stage = update_counts(index, "compact", _terms_of)
            index.attach(stage, "vocabulary")
            update_posts(index)
            self._about: dict[str, Any] = index.memory.run(cursor, _ABOUT).fetchnumpy()
            self._passed_over = [row["id"] for row in index.rows("FROM never_counted")]
            stamp = f"{stage.token}-{stage.count('counts')}"
            self.path = index.home / "pruned" / f"{stamp}-{method}-{ratio:g}.npz"
            try:
                self._postings = sparse.load_npz(self.path)
            except Exception:  # it is missing, or damaged in one of the many ways of a ZIP file
                stems = index.memory.run(cursor, _STEMS).fetchnumpy()["number"]
                self._postings = _build(stage, stems, self._about["day"], ratio, method)
                self.path.parent.mkdir(exist_ok=True)
                for other in self.path.parent.iterdir():
                    if not other.name.startswith(f"{stamp}-"):
                        other.unlink()
                with replacing_path(self.path) as partial, partial.open("wb") as file:
                    sparse.save_npz(file, self._postings)
        self._languages, self._language_numbers = np.unique(
            self._about["language"], return_inverse=True
        )

    def terms(self, text: str) -> QueryTerms:
        """A query's terms. Each counts only in the languages whose rules made it."""
        found: QueryTerms = {}
        for word in set(words_of_query(text)):
            for number, weights in self._terms_of_word(word).items():
                found[number] = np.maximum(weights, found.get(number, 0))
        return found

    def _terms_of_word(self, word: str) -> QueryTerms:
        terms = [search_term(word, language or None) for language in self._languages]
        rules = [rules_for(language) for language in self._languages]
        sql = "SELECT number, stem FROM vocabulary WHERE stem IN (FROM unnest(?))"
        sought = ["", *terms, *(spelling_term(word, language) for language in rules)]
        numbers = {row["stem"]: row["number"] for row in self._index.rows(sql, [sought])}
        by_rules = stemmer_weights(rules, [k for k in rules if spelling_term(word, k) in numbers])
        weights = np.array([by_rules[language] for language in rules], float)
        return {numbers[k]: weights * (np.array(terms) == k) for k in terms if k in numbers}

    def best(
        self, terms: QueryTerms, filters: SearchFilters, limit: int
    ) -> list[tuple[float, int]]:
        """The scores and ids of the best documents. A document needs only one of the terms."""
        scores = np.zeros(len(self._language_numbers))
        for term, weights in terms.items():
            row = self._postings[[term]]
            scores[row.indices] += row.data * weights[self._language_numbers[row.indices]]
        scores /= 255
        scores[self._passed_over] = 0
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
        return [(score, stored_fields(rows[n])) for score, n in best]


def _terms_of(text: str, language: str | None) -> list[tuple[str, str]]:
    """The term and the spelling of each word to index. Notepad++ is also "notepad"."""
    found = signed_words(text)
    found += [plain for word in found if word[-1] == "+" and (plain := without_signs(word))]
    terms = [(term, word) for word in found if (term := search_term(word, language))]
    return terms + [(spelling_term(word, language), word) for _, word in dict.fromkeys(terms)]


def _build(stage: Stage, stems: Ints, times: Floats, ratio: float, method: str) -> Any:
    """The pruned postings, as a matrix with a row for each term. Scores are in 255ths.

    Only the terms among `stems` get postings; the others are spellings.
    """
    shape = stage.count("vocabulary"), len(times)
    is_stem = sparse.diags_array(np.isin(np.arange(shape[0]), stems).astype(np.float32))
    pieces = [(ids, (counts @ is_stem).tocoo()) for ids, counts in count_batches(stage)]
    if not pieces:
        return sparse.csr_array(shape, dtype=np.uint16)
    documents = np.concatenate([ids[counts.row] for ids, counts in pieces]).astype(np.int32)
    terms = np.concatenate([counts.col for _, counts in pieces])
    often = np.concatenate([counts.data for _, counts in pieces])
    lengths, found = np.bincount(documents, often, shape[1]), np.bincount(terms, minlength=shape[0])
    idf = np.log1p((shape[1] - found + 0.5) / (found + 0.5))
    damping = _K1 * (1 - _B + _B * lengths / max(lengths.mean(), 1e-9))
    scores = idf[terms] * often * (_K1 + 1) / (often + damping[documents])
    kept = pruning.kept(pruning.Postings(terms, scores, times[documents]), method, ratio)
    rounded = np.ceil(255 * scores[kept]).astype(np.uint16)
    return sparse.csr_array((rounded, (terms[kept], documents[kept])), shape)
