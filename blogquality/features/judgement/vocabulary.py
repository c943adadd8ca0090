"""Find the words of topics in a text. Each language has its own list, in `vocabularies/`."""

import re
import tomllib
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any, NamedTuple

from blogquality.extract.text.stems import UNSPACED, stems_of
from blogquality.extract.text.words import words

_OTHER_SCRIPTS = frozenset(
    "am ar be bg bn el fa gu he hi hy ja ka kk km kn ko ky lo mk ml mn mr my ne or pa ps ru si sr "
    "ta te th ug uk ur zh".split()
)
"""Languages that are not written in Latin letters, so that a Latin word in them is English."""
_ELIDING = ("ca", "fr", "it")
HANGUL = re.compile("[\uac00-\ud7a3]")
_PARTICLE = re.compile("(?<=.)(?:에서는?|에게|으로|부터|까지|[은는이가을를의에와과도로])$")
_SHORT_KATAKANA = re.compile("[\u30a1-\u30fc]{1,3}")
_SHORT_WORD = 6
_CACHED_WORDS = 10_000


class Term(NamedTuple):
    """A word or a phrase as its vocabulary spells it, and the topics that it speaks for."""

    spelling: str
    topics: tuple[str, ...]
    is_weak: bool
    """It says little by itself, or often means something else."""


class Vocabulary:
    """The words of some topics, ready to be found in texts of one language."""

    def __init__(self, language: str | None, *, knows_language: bool = True) -> None:
        self._language = language
        self.knows_language = knows_language
        """False if it has only borrowed words, and none of the language's own."""
        self._exact: dict[str, Term] = {}
        self._inflected = defaultdict[str, list[tuple[str, Term]]](list)
        self._phrases = defaultdict[str, list[tuple[list[str], Term]]](list)
        self._unspaced: dict[str, Term] = {}
        self._unspaced_pattern: re.Pattern[str] | None = None
        self._look_up = lru_cache(_CACHED_WORDS)(self._stem_and_term)

    def add(self, topics: Mapping[str, str], *, exact: bool = False, loose: bool = False) -> None:
        """Adds each topic's words, which also stand for their inflections unless `exact`.

        With `loose`, a word stands for all that have its stem, as "customer" does for "custom".
        """
        self._look_up.cache_clear()
        by_entry = defaultdict[str, list[str]](list)
        for topic, text in topics.items():
            for entry in dict.fromkeys(text.lower().split()):
                by_entry[entry].append(topic)
        for marked, own in by_entry.items():
            entry = marked.removesuffix("?")
            term, parts = Term(entry.replace("_", " "), tuple(own), entry != marked), words(entry)
            if UNSPACED.search(entry) and len(entry) > 1 and not _SHORT_KATAKANA.fullmatch(entry):
                self._unspaced[entry] = term
            elif len(parts) > 1:
                first, *rest = map(self._stem, parts)
                self._phrases[first].append((rest, term))
                self._phrases[first].sort(key=lambda phrase: -len(phrase[0]))
            elif parts:
                self._exact.setdefault(parts[0], term)
                if not exact:
                    start = "" if loose else _fixed_start(parts[0], self._language)
                    self._inflected[self._stem(parts[0])].append((start, term))
        if self._unspaced:
            longest_first = sorted(self._unspaced, key=len, reverse=True)
            self._unspaced_pattern = re.compile("|".join(map(re.escape, longest_first)))

    def terms_in(self, text: str, its_words: Sequence[str] | None = None) -> Counter[Term]:
        """How often each term occurs. Give the text's words if they are at hand."""
        found = Counter(self._among(words(text) if its_words is None else its_words))
        if self._unspaced_pattern:
            found.update(self._unspaced[k] for k in self._unspaced_pattern.findall(text.lower()))
        return found

    def _among(self, found: Sequence[str]) -> Iterator[Term]:
        looked_up, end = list(map(self._look_up, found)), 0
        for n, (stem, term) in enumerate(looked_up):
            if n < end:
                continue
            for rest, phrase in self._phrases.get(stem, ()):
                if [k for k, _ in looked_up[n + 1 : n + 1 + len(rest)]] == rest:
                    term, end = phrase, n + 1 + len(rest)
                    break
            if term:
                yield term

    def _stem_and_term(self, word: str) -> tuple[str, Term | None]:
        stem = self._stem(word)
        return stem, self._term(bare(word, self._language), stem)

    def _stem(self, word: str) -> str:
        """A stopword has no stem, and so matches only itself."""
        word = bare(word, self._language)
        return next(stems_of([word], self._language), f"={word}")

    def _term(self, word: str, stem: str) -> Term | None:
        candidates: Iterable[str] = (word,)
        if HANGUL.match(word):  # particles, endings and further nouns follow without a space
            candidates = (*(word[:n] for n in range(len(word), 1, -1)), without_particle(word))
        for candidate in candidates:
            if candidate in self._exact:
                return self._exact[candidate]
        return next(
            (k for start, k in self._inflected.get(stem, ()) if word.startswith(start)), None
        )


def _fixed_start(word: str, language: str | None) -> str:
    """What all inflections of a word begin with. Stems alone would confuse "libro" and "libre"."""
    if language in ("id", "vi") or (language in ("es", "fr", "pt") and len(word) <= _SHORT_WORD):
        return word.removesuffix("s")
    is_long = len(word) > _SHORT_WORD
    return word[:-2] if is_long and language in ("es", "it", "pl", "pt", "ru") else word[:-1]


def bare(word: str, language: str | None) -> str:
    """A word without what an apostrophe joins to it, as in "l'art" and "Ankara'da"."""
    if language in _ELIDING and word != "aujourd'hui":
        return word.rpartition("'")[2]
    return word.partition("'")[0] if language == "tr" else word.removesuffix("'s")


def without_particle(word: str) -> str:
    """A Korean word without the particle that marks its case."""
    return _PARTICLE.sub("", word)


@cache
def shipped_vocabulary(language: str | None) -> Vocabulary:
    """A language's own words, and the technical terms of all. An unknown language is English."""
    vocabulary = Vocabulary(language, knows_language=bool(_file(language or "en")))
    vocabulary.add(_file("international")["topics"], exact=True)
    vocabulary.add(_file(language or "en").get("topics", {}))
    if language in _OTHER_SCRIPTS:
        vocabulary.add(_file("en")["topics"])
    return vocabulary


def fillers(language: str | None) -> list[str]:
    """What is never a keyword in a language, or in English. A phrase is written as one word."""
    listed = (_file(name).get("fillers", "") for name in ("international", "en", language or "en"))
    return ["".join(words(entry)) for text in listed for entry in text.split()]


@cache
def _file(name: str) -> dict[str, Any]:
    path = files(__package__).joinpath("vocabularies", f"{name}.toml")
    return tomllib.loads(path.read_text("utf-8")) if name.isalpha() and path.is_file() else {}
