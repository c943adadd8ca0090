"""Measures of running text, shared by the columns on the home page and on posts."""

import re
from dataclasses import dataclass

from blogquality.extract.text.lengths import word_count
from blogquality.extract.text.words import sentence_marks, stopwords
from blogquality.features.column import mean, ratio
from blogquality.utils.caching import cached_property

_UNSPACED = ("zh", "ja", "th", "km", "lo", "my")
_NO_WORD_BREAKS = ("th", "km", "lo", "my", "vi")
"""What stands between spaces is a clause in these languages, or a syllable in Vietnamese."""
_UNMARKED = ("th", "lo")
"""These languages end a sentence, and a question too, with a mere space."""
_OWN_MARKS: dict[str | None, tuple[tuple[str, str], ...]] = {
    "ja": ((r"(?:[すんたうの]か|かな|かしら)。|\?", "？"), ("!", "！")),
    "el": (("[;\u037e]", "?"),),
    "ur": (("۔", "."),),
    **dict.fromkeys(("hi", "bn", "mr", "ne", "pa"), (("[।॥]+", "। "),)),
}
"""How a language ends sentences in ways that `sentence_marks` misses, and a mark that it knows."""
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
        return sentence_marks(self._marked_text)

    @cached_property
    def _marked_text(self) -> str:
        text = self.text
        for own, usual in _OWN_MARKS.get(self.language, ()):
            text = re.sub(own, usual, text)
        return text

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
        if not self.words or self.language in _UNMARKED:
            return None
        lines = self._marked_text.splitlines()
        unmarked = sum(not sentence_marks(line[-3:]) for line in lines if line)
        return ratio(word_count(self.words, self.language), len(self.marks) + unmarked)

    @property
    def lix(self) -> float | None:
        """Björnsson's readability index. It needs no syllables, so any spaced script will do."""
        if len(self.words) < _MIN_WORDS or self.language in _UNSPACED or not self.sentence_words:
            return None
        return self.sentence_words + 100 * sum(len(w) > 6 for w in self.words) / len(self.words)

    @property
    def variety(self) -> float | None:
        """The share of distinct words, by windows: over a whole text it would fall with length."""
        if self.language in _NO_WORD_BREAKS:
            return None
        starts = range(0, len(self.words) - _WINDOW + 1, _WINDOW)
        return mean(len(set(self.words[n : n + _WINDOW])) / _WINDOW for n in starts)

    def mark_share(self, signs: str) -> float | None:
        """The share of the sentence marks that are among `signs`."""
        if self.language in _UNMARKED:
            return None
        return mean(mark[-1] in signs for mark in self.marks)
