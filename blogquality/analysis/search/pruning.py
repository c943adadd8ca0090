"""Which postings to keep in a compact index. Each method gives every posting a priority.

TCP is Carmel and others' (SIGIR 2001). Diversifying over time is the idea of Pehlivan, Piwowarski
and Gançarski; the formulas for it are ours.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from blogquality.analysis.graph.digraph import Floats, Ints

TOP = 10
_WINDOWS = 12
_MAX_COMPONENTS, _ROUNDS = 6, 12
_LEAST_DEVIATION_DAYS = 30


@dataclass(frozen=True)
class Postings:
    """All postings of an index as parallel arrays: each is a term's occurrence in one document."""

    terms: Ints
    scores: Floats
    """Each posting's BM25 score."""
    times: Floats
    """The date of each posting's document, in days since 1970."""


def _ranks(groups: Ints, scores: Floats) -> tuple[Ints, Ints]:
    """Each posting's place in its group, and its group's size."""
    order = np.lexsort((-scores, groups))
    _, starts, sizes = np.unique(groups[order], return_index=True, return_counts=True)
    ranks, totals = np.empty(len(order), np.int32), np.empty(len(order), np.int32)
    ranks[order] = np.arange(len(order)) - np.repeat(starts, sizes)
    totals[order] = np.repeat(sizes, sizes)
    return ranks, totals


def tcp(postings: Postings) -> Floats:
    """A posting's score over its term's tenth best, or over its worst if it has fewer."""
    ranks, sizes = _ranks(postings.terms, postings.scores)
    bar, is_bar = np.zeros(postings.terms.max() + 1), ranks == np.minimum(sizes, TOP) - 1
    bar[postings.terms[is_bar]] = postings.scores[is_bar]
    return postings.scores / bar[postings.terms]


def gain(postings: Postings, aspects: Ints) -> Floats:
    """What a posting adds to the DCG of its term in its aspect of time.

    The more a term was written in some time, the likelier it is asked for: by the square root.
    """
    groups = postings.terms.astype(np.int64) * (aspects.max() + 1) + aspects
    ranks, sizes = _ranks(groups, postings.scores)
    return np.asarray(np.sqrt(sizes) * postings.scores / np.log2(ranks + 2))


def _windows(postings: Postings, shift: float) -> Ints:
    """Each posting's window of time.

    The windows' width leaves out the oldest and newest hundredth, which are often wrong dates.
    """
    first, last = np.percentile(postings.times, [1, 99])
    places = (np.clip(postings.times, first, last) - first) / max(last - first, 1) * _WINDOWS
    return np.asarray(np.minimum(places, _WINDOWS - 1e-9) + shift, np.int64)


def fixed(postings: Postings) -> Floats:
    """Prioritise by gain within fixed windows of time."""
    return gain(postings, _windows(postings, 0))


def sliding(postings: Postings) -> Floats:
    """Prioritise by gain within windows that overlap by half, so that each posting lies in two."""
    return gain(postings, _windows(postings, 0)) + gain(postings, _windows(postings, 0.5))


def gaussian(postings: Postings) -> Floats:
    """Prioritise by gain within the components of a Gaussian mixture over each term's times."""
    return gain(postings, _components(postings.terms, postings.times))


def _components(terms: Ints, times: Floats) -> Ints:
    """Fits a Gaussian mixture to each term's times, all terms at once; BIC picks its size."""
    ranks, sizes = _ranks(terms, -times)
    counts = np.maximum(np.bincount(terms), 1)
    best, chosen = np.full(len(counts), np.inf), np.zeros(len(terms), np.int64)
    for k in range(1, _MAX_COMPONENTS + 1):
        rows = np.flatnonzero(sizes >= 3 * k)
        term, time = terms[rows], times[rows]
        shares = np.eye(k, dtype=np.float32)[:, ranks[rows] * k // sizes[rows]]
        for _ in range(_ROUNDS if k > 1 else 1):
            for share in shares:
                mass = np.bincount(term, share, len(counts)) + 1e-9
                mean = np.bincount(term, share * time, len(counts)) / mass
                offset = (time - mean[term]) ** 2
                variance = np.bincount(term, share * offset, len(counts)) / mass
                variance += _LEAST_DEVIATION_DAYS**2
                height = mass / counts / np.sqrt(variance)
                share[:] = height[term] * np.exp(-offset / 2 / variance[term]) + 1e-30
            density = shares.sum(axis=0)
            shares /= density
        bic = (3 * k - 1) * np.log(counts) - 2 * np.bincount(term, np.log(density), len(counts))
        is_better = (bic < best) & (counts >= 3 * k)
        best[is_better] = bic[is_better]
        chosen[rows[is_better[term]]] = shares.argmax(axis=0)[is_better[term]]
    return chosen


def at_random(postings: Postings) -> Floats:
    return np.random.default_rng(1).random(len(postings.terms))


METHODS: dict[str, Callable[[Postings], Floats]] = {
    "gaussian": gaussian,
    "sliding": sliding,
    "fixed": fixed,
    "tcp": tcp,
    "random": at_random,
}


def kept(postings: Postings, method: str, ratio: float) -> Ints:
    """The places of the postings that are left when that share is pruned."""
    if not ratio or not len(postings.terms):
        return np.arange(len(postings.terms))
    order = np.lexsort((-postings.scores, -METHODS[method](postings)))
    return np.sort(order[: round(len(order) * (1 - ratio))])
