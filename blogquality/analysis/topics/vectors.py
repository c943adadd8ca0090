"""Term vectors: stemmed tf-idf, cut to the important terms, for each page and each blog."""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
from pyarrow import parquet
from scipy import sparse

from blogquality.analysis.graph.digraph import Ints, matrix_of
from blogquality.analysis.topics.markup import without_markup
from blogquality.blog.placeholder_posts import is_placeholder_text
from blogquality.extract.text.language import detect_language
from blogquality.extract.text.stems import terms_of
from blogquality.storage.index.directory import BlogDirectory
from blogquality.storage.index.stage import Rows, Stage
from blogquality.storage.index.store import Index
from blogquality.utils.progress import progress

PAGE_TERMS, BLOG_TERMS = 100, 200
_SCHEMAS = {
    "counts": pa.schema(
        {"document": pa.int64(), "terms": pa.list_(pa.int32()), "times": pa.list_(pa.int32())}
    ),
    "vocabulary": pa.schema({"number": pa.int32(), "stem": pa.string(), "word": pa.string()}),
}
_AT_ONCE = 4_000
Terms = Callable[[str, str | None], list[tuple[str, str]]]
"""Gives the stem and the spelling of each term in a text of some language."""
_TEXTS = "SELECT id, title, text, language FROM documents WHERE id BETWEEN ? AND ? ORDER BY id"
# A URL has one vector: that of its page or of its feed entry, whichever has more text.
_PAGES = """
SELECT id, key, url, title, blog, language,
    bool_or(is_post IS TRUE) OVER (PARTITION BY key)
        OR key IN (SELECT key FROM harvested) AS is_post
FROM (SELECT id, key, url, title, blog, language, is_post, chars FROM current_documents)
QUALIFY row_number() OVER (PARTITION BY key ORDER BY chars DESC, id) = 1 ORDER BY id
"""


def update_counts(index: Index, name: str = "terms", terms: Terms = terms_of) -> Stage:
    """Extend the index's stage `name`: how often each of the `terms` occurs in each document."""
    with index.building():
        basis = index.update_documents()
        stage = Stage(index.home / name, _SCHEMAS, basis.token)
        start, end = stage.count("counts"), basis.count("documents")
        if start < end:
            numbers = _stem_numbers(stage)
            with progress("Counting terms") as advance:
                for first in range(start, end, _AT_ONCE):
                    documents = index.rows(_TEXTS, [first, first + _AT_ONCE - 1])
                    tables = _count(documents, numbers, terms)
                    stage.add(tables, {})
                    advance(len(tables["counts"]), end - start)
    return stage


def _vocabulary(stage: Stage) -> Any:
    return pa.concat_tables(map(parquet.read_table, stage.files("vocabulary"))).sort_by("number")


def _stem_numbers(stage: Stage) -> dict[str, int]:
    return {stem: n for n, stem in enumerate(_vocabulary(stage)["stem"].to_pylist())}


def _count(
    documents: Iterator[dict[str, Any]], numbers: dict[str, int], terms: Terms
) -> dict[str, Any]:
    rows: dict[str, Rows] = {"counts": [], "vocabulary": []}
    known, spellings = len(numbers), Counter[tuple[int, str, str]]()
    for document in documents:
        is_empty = is_placeholder_text(document["text"])
        text = "" if is_empty else without_markup(f"{document['title'] or ''}\n{document['text']}")
        counts: Counter[int] = Counter()
        for (stem, word), times in Counter(terms(text, document["language"])).items():
            number = numbers.setdefault(stem, len(numbers))
            counts[number] += times
            if number >= known:
                spellings[number, stem, word] += times
        rows["counts"].append(
            {"document": document["id"], "terms": list(counts), "times": list(counts.values())}
        )
    usual = {
        n: {"number": n, "stem": s, "word": w} for (n, s, w), _ in spellings.most_common()[::-1]
    }
    rows["vocabulary"] = list(usual.values())
    return {name: pa.Table.from_pylist(rows[name], schema) for name, schema in _SCHEMAS.items()}


def count_batches(stage: Stage, wanted: Ints | None = None) -> Iterator[tuple[Ints, Any]]:
    """Yield batches of documents' ids, each with the matrix of their term counts."""
    for file in stage.files("counts"):
        for batch in parquet.ParquetFile(file).iter_batches(_AT_ONCE):
            ids, terms, times = batch["document"].to_numpy(), batch["terms"], batch["times"]
            parts = tuple(k.to_numpy() for k in (times.flatten(), terms.flatten(), terms.offsets))
            shape = len(ids), stage.count("vocabulary")
            counts = sparse.csr_array(parts, shape, np.float32, copy=True)
            kept = slice(None) if wanted is None else np.flatnonzero(np.isin(ids, wanted))
            yield ids[kept], counts[kept]


def top_terms(weights: Any, most: int) -> Any:
    """Keep only each row's heaviest terms, and scale the row to a length of 1."""
    weights = sparse.csr_array(weights)
    rows = np.repeat(np.arange(weights.shape[0]), np.diff(weights.indptr))
    order = np.lexsort((-weights.data, rows))
    kept = order[np.arange(len(order)) - weights.indptr[rows] < most]
    data, rows = weights.data[kept], rows[kept]
    lengths = np.sqrt(np.bincount(rows, data**2, weights.shape[0]))
    data = (data / np.maximum(lengths, 1e-12)[rows]).astype(np.float32)
    return sparse.csr_array((data, (rows, weights.indices[kept])), weights.shape)


class TermVectors:
    """The tf-idf vectors of a collection's pages and blogs, as sparse matrices."""

    def __init__(self, index: Index, directory: BlogDirectory) -> None:
        self._directory, self._stage = directory, update_counts(index)
        self.pages = list(index.rows(_PAGES))
        ids = np.array([page["id"] for page in self.pages], np.int64)
        size = self._stage.count("vocabulary")
        found = np.zeros(size)
        for _, counts in count_batches(self._stage, ids):
            found += np.bincount(counts.indices, minlength=size)
        self._idf = np.log((len(ids) + 1) / (found + 0.5)).astype(np.float32)
        pieces = [(k, self._weighted(counts)) for k, counts in count_batches(self._stage, ids)]
        pieces.append((ids[:0], sparse.csr_array((0, size), dtype=np.float32)))
        order = np.argsort(np.concatenate([k for k, _ in pieces]))
        self.of_pages = sparse.vstack([piece for _, piece in pieces], format="csr")[order]

    def _weighted(self, counts: Any) -> Any:
        counts.data = (1 + np.log(counts.data)) * self._idf[counts.indices]
        return top_terms(counts, PAGE_TERMS)

    @cached_property
    def row_of_key(self) -> dict[str, int]:
        return {page["key"]: n for n, page in enumerate(self.pages)}

    @cached_property
    def of_blogs(self) -> Any:
        """A row for each node: the sum of its posts, or of its pages if no feed names its posts."""
        owners = np.array([self._directory.owner(p["url"], p["blog"]) for p in self.pages], int)
        is_post = np.array([page["is_post"] for page in self.pages], bool)
        rows = np.flatnonzero(is_post | ~np.isin(owners, owners[is_post]))
        shape = len(self._directory.nodes.names), len(self.pages)
        sums = matrix_of(owners[rows], rows, shape) @ self.of_pages
        # A sum brings back the words that are in a few posts of every blog.
        found = np.bincount(sums.indices, minlength=sums.shape[1])
        sums.data *= np.log((len(set(owners)) + 1) / (found[sums.indices] + 0.5))
        return top_terms(sums, BLOG_TERMS)

    def of_texts(self, texts: list[str], language: str | None = None) -> Any:
        """A row for each text, of those of its terms that the collection has."""
        numbers = self._numbers
        pairs = [
            (n, numbers[stem])
            for n, text in enumerate(texts)
            for stem, _ in terms_of(text, language or detect_language(text))
            if stem in numbers
        ]
        places = np.array(pairs, np.int32).reshape(-1, 2).T
        counts = sparse.csr_array((np.ones(len(pairs)), tuple(places)), (len(texts), len(numbers)))
        return self._weighted(counts)

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return _stem_numbers(self._stage)

    @cached_property
    def _words(self) -> Any:
        return _vocabulary(self._stage)["word"].combine_chunks()

    def top_words(self, vector: Any, most: int) -> list[str]:
        """The heaviest words of a vector, which is given as a matrix of one row."""
        row = sparse.csr_array(vector)
        order = np.lexsort((row.indices, -row.data))[:most]
        return [self._words[int(row.indices[n])].as_py() for n in order if row.data[n] > 0]

    def keywords(self, node: int, most: int = 10) -> list[str]:
        """The heaviest words of a blog."""
        return self.top_words(self.of_blogs[[node]], most) if node < self.of_blogs.shape[0] else []
