"""Subotai's four tests on two pages. docs/figures.md says how their thresholds were set."""

import math
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from xxhash import xxh3_64_intdigest

from blogquality.analysis.similarity.fingerprint import SHINGLE_WORDS
from blogquality.analysis.similarity.structure import (
    path_cosine,
    skeleton,
    tag_paths,
    tree_similarity,
)
from blogquality.extract.html.page import Page
from blogquality.extract.text.stems import terms_of
from blogquality.extract.text.words import words

_LEAST_MAIN_WORDS = 20


@dataclass(frozen=True)
class Similarity:
    """The result of comparing two pages. It is true if the value reaches the threshold."""

    value: float
    threshold: float

    def __bool__(self) -> bool:
        return self.value >= self.threshold


def own_text(page: Page) -> str:
    """A page's main text, or all of its text if the main text has next to no words."""
    return page.main_text if len(words(page.main_text[:2_000])) >= _LEAST_MAIN_WORDS else page.text


def shingles(text: str) -> set[tuple[str, ...]]:
    """The text's runs of three words. A shorter text is one shingle, and an empty one has none."""
    found = words(text)
    width = min(SHINGLE_WORDS, len(found))
    return set(zip(*(found[n:] for n in range(width)), strict=False))


def jaccard(one: set[tuple[str, ...]], other: set[tuple[str, ...]]) -> float:
    return len(one & other) / (len(one | other) or 1)


def simhash(text: str, language: str | None) -> int | None:
    """Charikar's SimHash of a text's stems, each weighted by the logarithm of its frequency."""
    counts = Counter(stem for stem, _ in terms_of(text, language)) or Counter(words(text))
    if not counts:
        return None
    hashes = np.array([xxh3_64_intdigest(stem.encode()) for stem in counts], ">u8")
    signs = 2.0 * np.unpackbits(hashes.view(np.uint8)).reshape(-1, 64) - 1
    weights = np.array([1 + math.log(times) for times in counts.values()])
    return int.from_bytes(np.packbits(weights @ signs > 0).tobytes())


def agreement(one: int | None, other: int | None) -> float:
    """The share of equal bits in two SimHashes; 0 if either text was empty."""
    return 0 if one is None or other is None else 1 - (one ^ other).bit_count() / 64


@dataclass(frozen=True)
class SimilarityMethod:
    """A test on two pages: a description of each, a measure between those, and a threshold."""

    describe: Callable[[Page], object]
    compare: Callable[..., float]
    threshold: float

    def __call__(self, one: Page, other: Page, threshold: float | None = None) -> Similarity:
        value = round(self.compare(self.describe(one), self.describe(other)), 4)
        return Similarity(value, self.threshold if threshold is None else threshold)


TEXT_METHODS = {
    "shingles": SimilarityMethod(lambda page: shingles(own_text(page)), jaccard, 0.6),
    "fingerprint": SimilarityMethod(
        lambda page: simhash(own_text(page), page.language), agreement, 0.82
    ),
}
TEMPLATE_METHODS = {
    "paths": SimilarityMethod(lambda page: tag_paths(skeleton(page)), path_cosine, 0.4),
    "tree": SimilarityMethod(skeleton, tree_similarity, 0.41),
}
