"""The passage that shows why a page was found, and where a text matches a query."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import islice

from blogquality.extract.text.signs import signed_word_spans, signed_words, without_signs
from blogquality.extract.text.stems import UNSPACED, tokens_of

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


def matching_spans(text: str, wanted: Sequence[str], language: str | None) -> list[Span]:
    """The start and end of each word of a query in a short text, such as a title."""
    return [(start, stop) for start, stop, _ in _matches(text, wanted, language)]


def pieces(text: str, matches: Iterable[Span]) -> list[tuple[str, bool]]:
    """A text in pieces, each with whether it is a match."""
    found, at = [], 0
    for start, stop in matches:
        found += [(text[at:start], False), (text[max(at, start) : stop], True)]
        at = max(at, stop)
    return [piece for piece in (*found, (text[at:], False)) if piece[0]]


def _matches(text: str, wanted: Sequence[str], language: str | None) -> list[tuple[int, int, str]]:
    literal = sorted((word for word in wanted if UNSPACED.match(word)), key=len, reverse=True)
    whole = {word for word in wanted if without_signs(word)}  # its two tokens match only together
    stems = set(tokens_of(set(wanted).difference(literal, whole), language).split())
    found = []
    if literal:
        hits = re.finditer("|".join(map(re.escape, literal)), text)
        found += [(*hit.span(), hit[0]) for hit in islice(hits, _MAX_MATCHES)]
    if stems or whole:
        known: dict[str, set[str]] = {}
        for start, stop in signed_word_spans(text):
            if (written := text[start:stop]) not in known:
                own, tokens = _read(written, language)
                known[written] = stems.intersection(tokens) | whole.intersection(own)
            if known[written]:
                found.append((start, stop, min(known[written])))
                if len(found) >= 2 * _MAX_MATCHES:
                    break
    return sorted(found)


@lru_cache(8_192)
def _read(written: str, language: str | None) -> tuple[list[str], list[str]]:
    """A written word's words and tokens. The results of a search have most words in common."""
    own = signed_words(written)
    return own, tokens_of(own, language).split()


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
