"""Categories by example: naive Bayes on term vectors, with a rival for no category."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from scipy.special import softmax

from blogquality.analysis.graph.digraph import matrix_of
from blogquality.analysis.search.vectors import cut

CATEGORY_TERMS = 10_000
SMOOTHING = 0.001
"""Added to each term's chance."""
OBSERVATIONS = 20
"""A vector's terms are far from independent, so together they count as this many."""
RIVAL = 0.1
"""The rival's gain: about what an unrelated text has from terms shared by chance."""
CLEAR = 0.7


@dataclass(frozen=True)
class Match:
    category: str | None
    """None if the match is not clear."""
    confidence: float
    nearest: str
    evidence: Any
    """What each term adds to the nearest category, as a matrix of one row."""


class Categories:
    def __init__(self, examples: Any, labels: Sequence[str], collection: Any) -> None:
        """`examples` and `collection` have a term vector in each row."""
        self.names = sorted(set(labels))
        rows = [self.names.index(label) for label in labels]
        joined = matrix_of(rows, range(len(rows)), (len(self.names), len(rows))) @ examples
        own, usual = _shares(cut(joined, CATEGORY_TERMS)), collection.sum(axis=0)
        usual = usual[own.indices] / max(usual.sum(), 1e-12)
        # A term that the examples lack says nothing against them: they are too few for that.
        own.data = np.maximum(0, np.log((own.data + SMOOTHING) / (usual + SMOOTHING)))
        self._gains = own

    def match(self, vectors: Any, least: float = CLEAR) -> list[Match]:
        shares = _shares(vectors)
        scores = OBSERVATIONS * ((shares @ self._gains.T).toarray() - RIVAL)
        chances = softmax(np.pad(scores, ((0, 0), (0, 1))), axis=1)[:, :-1]
        best = chances.argmax(axis=1)
        evidence = sparse.csr_array(shares.multiply(self._gains[best]))
        return [
            Match(
                self.names[k] if chance >= least else None,
                round(float(chance), 4),
                self.names[k],
                evidence[[n]],
            )
            for n, (k, chance) in enumerate(zip(best, chances.max(axis=1), strict=True))
        ]


def _shares(vectors: Any) -> Any:
    return sparse.csr_array(vectors.multiply(1 / np.maximum(vectors.sum(axis=1), 1e-12)[:, None]))
