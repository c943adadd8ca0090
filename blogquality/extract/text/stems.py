"""Words cut to their stems, by Snowball's rules."""

import re
from collections.abc import Iterable, Iterator
from functools import cache

import Stemmer

from blogquality.extract.text.signs import is_signed, without_signs
from blogquality.extract.text.words import stopwords, words

LATIN = frozenset("ca cs da de en eo es et eu fi fr ga hu id it lt nl no pl pt ro sv tr".split())
"""The languages in Latin script that have a stemmer. Other scripts tell their own."""
_SCRIPTS = (
    ("\u0370", "\u03ff", "el"),
    ("\u0400", "\u04ff", "ru"),
    ("\u0530", "\u058f", "hy"),
    ("\u0600", "\u06ff", "fa"),
    ("\u0900", "\u097f", "hi"),
)
_JOINERS = re.compile(r"'s$|['\u200c\u200d-]")
UNSPACED = re.compile("[\u0e00-\u0eff\u3041-\u30ff\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003134f]")
_MAX_CHARS = 60
_CACHED = 200_000


@cache
def _stemmer(language: str) -> Stemmer.Stemmer | None:
    try:
        return Stemmer.Stemmer(language, 0)
    except KeyError:
        return None


def _stem(word: str, latin: str) -> str:
    start = word[0]
    language = (
        latin if start < "\u0370" else next((k for a, z, k in _SCRIPTS if a <= start <= z), "")
    )
    stemmer = _stemmer(language) if language else None
    return (stemmer and stemmer.stemWord(word)) or word


def rules_for(language: str | None) -> str:
    """The language whose stemmer cuts a text's Latin words. In Chinese or Russian it is English."""
    return language if language in LATIN else "en"


class _Tokens(dict[str, str]):
    """From a word to its tokens, with spaces between them."""

    def __init__(self, latin: str) -> None:
        self._latin = latin

    def __missing__(self, word: str) -> str:
        if len(self) > _CACHED:
            self.clear()
        if not is_signed(word):
            tokens = " ".join(_stem(part, self._latin) for part in _parts(word))
        elif plain := without_signs(word):
            tokens = f"{_stem(plain, self._latin)} {word.removeprefix(plain)}"
        else:
            tokens = word
        self[word] = tokens
        return tokens


def _parts(word: str) -> list[str]:
    # Where a word ends in Chinese depends on its context, so a search goes by characters.
    parts = word if UNSPACED.match(word) else filter(None, _JOINERS.split(word))
    return [part[:_MAX_CHARS] for part in parts]


class _Terms(dict[str, str]):
    """From a word to its stem; to nothing if it says nothing of a topic."""

    def __init__(self, language: str | None) -> None:
        self._latin, self._common = rules_for(language), stopwords(language) | stopwords("en")

    def __missing__(self, word: str) -> str:
        if len(self) > _CACHED:
            self.clear()
        bare = word.removesuffix("'s")
        is_term = 1 < len(bare) <= _MAX_CHARS and bare not in self._common and bare[0].isalpha()
        self[word] = _stem(bare, self._latin) if is_term else ""
        return self[word]


_tokens, _terms = cache(_Tokens), cache(_Terms)


def tokens_of(found: Iterable[str], language: str | None) -> str:
    """The words' stems for the search index, with spaces between them."""
    return " ".join(map(_tokens(rules_for(language)).__getitem__, found))


def spellings_of(found: Iterable[str]) -> set[str]:
    """The words as they are spelled, in the same parts as their tokens. Chinese has no stems."""
    spellings = set()
    for word in set(found):
        if not UNSPACED.match(word):
            spellings.update(_parts(without_signs(word) or word))
    return spellings


def stems_of(found: Iterable[str], language: str | None) -> Iterator[str]:
    """The stems of those words that are content words."""
    return filter(None, map(_terms(language).__getitem__, found))


def terms_of(text: str, language: str | None) -> list[tuple[str, str]]:
    """The stem and the spelling of each content word in a text, for a term vector."""
    stems = _terms(language)
    return [(stem, word) for word in words(text) if (stem := stems[word])]


def search_term(word: str, language: str | None) -> str:
    """A word's term in a compact search index; empty for a stopword.

    Unlike a term vector, the index has signed words, and letters such as the C of "written in C".
    """
    is_letter = len(word) == 1 and word.isascii() and word.isalpha() and word not in "ai"
    return word if is_letter or is_signed(word) else _terms(language)[word]
