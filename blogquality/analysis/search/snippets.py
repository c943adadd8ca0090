"""The passage that shows why a page was found."""

import re
from collections.abc import Iterable, Sequence
from itertools import islice

from blogquality.extract.text.stems import UNSPACED, tokens_of
from blogquality.extract.text.words import word_spans, words

_CHARS = 220
_LEAD = 50
_MAX_MATCHES = 200
Span = tuple[int, int]


def snippet(
    texts: Iterable[str | None], wanted: Sequence[str], language: str | None
) -> tuple[str, list[Span]]:
    """A passage of the first text that has a word of the query, and the spans that match."""
    given = [text for text in texts if text]
    for text in given:
        if matches := _matches(text, wanted, language):
            return _passage(text, matches)
    return _passage(given[0], []) if given else ("", [])


def _matches(text: str, wanted: Sequence[str], language: str | None) -> list[tuple[int, int, str]]:
    literal = sorted((word for word in wanted if UNSPACED.match(word)), key=len, reverse=True)
    stems = set(tokens_of((word for word in wanted if word not in literal), language).split())
    found = []
    if literal:
        hits = re.finditer("|".join(map(re.escape, literal)), text)
        found += [(*hit.span(), hit[0]) for hit in islice(hits, _MAX_MATCHES)]
    if stems:
        known: dict[str, set[str]] = {}
        for hit in word_spans(text):
            if hit[0] not in known:
                known[hit[0]] = stems.intersection(tokens_of(words(hit[0]), language).split())
            if known[hit[0]]:
                found.append((*hit.span(), min(known[hit[0]])))
                if len(found) >= 2 * _MAX_MATCHES:
                    break
    return sorted(found)


def _passage(text: str, matches: list[tuple[int, int, str]]) -> tuple[str, list[Span]]:
    def variety(first: int) -> int:
        end = matches[first][0] + _CHARS - _LEAD
        return len({stem for _, stop, stem in matches[first : first + 20] if stop <= end})

    at = matches[max(range(len(matches)), key=variety)][0] if matches else 0
    start = max(0, at - _LEAD)
    start = max(text.rfind("\n", start, at) + 1, start and text.find(" ", start, at) + 1, start)
    stop = start + _CHARS
    if stop < len(text) and (space := text.rfind(" ", stop - 30, stop)) > at:
        stop = space
    lead = "… " if start and text[start - 1] != "\n" else ""
    shift = len(lead) - start
    spans = [(a + shift, b + shift) for a, b, _ in matches if start <= a and b <= stop]
    return lead + text[start:stop].replace("\n", " ") + " …" * (stop < len(text)), spans
