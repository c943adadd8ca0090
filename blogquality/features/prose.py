"""Measures of running text, shared by the columns on the home page and on posts."""

from dataclasses import dataclass

from blogquality.extract.text.words import sentence_marks, stopwords
from blogquality.features.column import mean, ratio
from blogquality.utils.caching import cached_property

_UNSPACED = ("zh", "ja", "th", "km", "lo", "my")
_WINDOW = 100
_MIN_WORDS = 30


@dataclass
class Prose:
    """A running text with its words, and the measures of style that are taken on it."""

    text: str
    """The text, with a line for each paragraph."""
    words: list[str]
    language: str | None

    @cached_property
    def marks(self) -> list[str]:
        """The marks that end the text's sentences."""
        return sentence_marks(self.text)

    @cached_property
    def stopword_count(self) -> int | None:
        known = stopwords(self.language)
        return sum(map(known.__contains__, self.words)) if known else None

    @property
    def stopword_share(self) -> float | None:
        return ratio(self.stopword_count, len(self.words))

    @property
    def word_chars(self) -> float | None:
        return ratio(sum(map(len, self.words)), len(self.words))

    @cached_property
    def sentence_words(self) -> float | None:
        """The mean sentence length. A paragraph without a final mark ends a sentence too."""
        lines = self.text.splitlines()
        unmarked = sum(not sentence_marks(line[-3:]) for line in lines if line)
        return ratio(len(self.words), len(self.marks) + unmarked) if self.words else None

    @property
    def lix(self) -> float | None:
        """Björnsson's readability index. It needs no syllables, so any spaced script will do."""
        if len(self.words) < _MIN_WORDS or self.language in _UNSPACED or not self.sentence_words:
            return None
        return self.sentence_words + 100 * sum(len(w) > 6 for w in self.words) / len(self.words)

    @property
    def variety(self) -> float | None:
        """The share of distinct words, by windows: over a whole text it would fall with length."""
        starts = range(0, len(self.words) - _WINDOW + 1, _WINDOW)
        return mean(len(set(self.words[n : n + _WINDOW])) / _WINDOW for n in starts)

    def mark_share(self, signs: str) -> float | None:
        """The share of the sentence marks that are among `signs`."""
        return mean(mark[-1] in signs for mark in self.marks)
