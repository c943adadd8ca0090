"""Categories by example: naive Bayes on term vectors, in which "no category" competes too."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from scipy.special import softmax

from blogquality.analysis.graph.digraph import matrix_of
from blogquality.analysis.topics.vectors import top_terms

CATEGORY_TERMS = 10_000
SMOOTHING = 0.001
"""Added to each term's probability."""
OBSERVATIONS = 20
"""A vector's terms are far from independent, so together they count as this many."""
NO_CATEGORY_GAIN = 0.1
"""The gain of "no category": about what an unrelated text has from terms shared by chance."""
MIN_CONFIDENCE = 0.7


@dataclass(frozen=True)
class CategoryMatch:
    """The category that a text was given, if any, and how sure that is."""

    category: str | None
    """None if the match is not clear."""
    confidence: float
    nearest: str
    evidence: Any
    """What each term adds to the nearest category, as a matrix of one row."""


class CategoryClassifier:
    """A naive Bayes classifier of term vectors, learned from a few examples of each category."""

    def __init__(self, examples: Any, labels: Sequence[str], collection: Any) -> None:
        """`examples` and `collection` have a term vector in each row."""
        self.names = sorted(set(labels))
        rows = [self.names.index(label) for label in labels]
        joined = matrix_of(rows, range(len(rows)), (len(self.names), len(rows))) @ examples
        own, usual = _shares(top_terms(joined, CATEGORY_TERMS)), collection.sum(axis=0)
        usual = usual[own.indices] / max(usual.sum(), 1e-12)
        # A term that the examples lack says nothing against them: they are too few for that.
        own.data = np.maximum(0, np.log((own.data + SMOOTHING) / (usual + SMOOTHING)))
        self._gains = own

    def match(self, vectors: Any, least: float = MIN_CONFIDENCE) -> list[CategoryMatch]:
        """Classify each row. It gets a category only at a probability of `least` or more."""
        shares = _shares(vectors)
        scores = OBSERVATIONS * ((shares @ self._gains.T).toarray() - NO_CATEGORY_GAIN)
        probabilities = softmax(np.pad(scores, ((0, 0), (0, 1))), axis=1)[:, :-1]
        evidence = sparse.csr_array(shares.multiply(self._gains[probabilities.argmax(axis=1)]))
        matches = []
        for n, row in enumerate(probabilities):
            nearest, confidence = self.names[row.argmax()], float(row.max())
            category = nearest if confidence >= least else None
            matches.append(CategoryMatch(category, round(confidence, 4), nearest, evidence[[n]]))
        return matches


def _shares(vectors: Any) -> Any:
    return sparse.csr_array(vectors.multiply(1 / np.maximum(vectors.sum(axis=1), 1e-12)[:, None]))
