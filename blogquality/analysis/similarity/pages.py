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
class Likeness:
    """True if the value reaches the threshold."""

    value: float
    threshold: float

    def __bool__(self) -> bool:
        return self.value >= self.threshold


def own_text(page: Page) -> str:
    """The main text; or all text, if that is next to nothing."""
    return page.main_text if len(words(page.main_text[:2_000])) >= _LEAST_MAIN_WORDS else page.text


def shingles(text: str) -> set[tuple[str, ...]]:
    """A text shorter than a shingle is one, and an empty text has none."""
    found = words(text)
    width = min(SHINGLE_WORDS, len(found))
    return set(zip(*(found[n:] for n in range(width)), strict=False))


def jaccard(one: set[tuple[str, ...]], other: set[tuple[str, ...]]) -> float:
    return len(one & other) / (len(one | other) or 1)


def simhash(text: str, language: str | None) -> int | None:
    """Charikar's, of the stems, which are weighted by the logarithm of their frequency."""
    counts = Counter(stem for stem, _ in terms_of(text, language)) or Counter(words(text))
    if not counts:
        return None
    hashes = np.array([xxh3_64_intdigest(stem.encode()) for stem in counts], ">u8")
    signs = 2.0 * np.unpackbits(hashes.view(np.uint8)).reshape(-1, 64) - 1
    weights = np.array([1 + math.log(times) for times in counts.values()])
    return int.from_bytes(np.packbits(weights @ signs > 0).tobytes())


def agreement(one: int | None, other: int | None) -> float:
    """The share of equal bits."""
    return 0 if one is None or other is None else 1 - (one ^ other).bit_count() / 64


@dataclass(frozen=True)
class Method:
    describe: Callable[[Page], object]
    compare: Callable[..., float]
    threshold: float

    def __call__(self, one: Page, other: Page, threshold: float | None = None) -> Likeness:
        value = round(self.compare(self.describe(one), self.describe(other)), 4)
        return Likeness(value, self.threshold if threshold is None else threshold)


TEXT_METHODS = {
    "shingles": Method(lambda page: shingles(own_text(page)), jaccard, 0.6),
    "fingerprint": Method(lambda page: simhash(own_text(page), page.language), agreement, 0.82),
}
TEMPLATE_METHODS = {
    "paths": Method(lambda page: tag_paths(skeleton(page)), path_cosine, 0.4),
    "tree": Method(skeleton, tree_similarity, 0.41),
}
