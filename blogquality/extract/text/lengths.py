"""The length of a text in words, so that it means the same in every script."""

import re
from collections.abc import Sequence

_RUNS_PER_WORD = {"ko": 0.7, "vi": 1.3}
"""Korean attaches its particles to a word, and Vietnamese puts spaces between syllables."""
_CHARS_PER_WORD = {"th": 4.5, "lo": 4.5, "km": 5.5, "my": 6.0}
"""These languages put spaces only between clauses. The figures are rough."""
_UNSPACED = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff]")


def word_count(words: Sequence[str], language: str | None) -> int:
    """About how many words a text has, given the runs of letters that `words.words` finds in it."""
    if chars := _CHARS_PER_WORD.get(language or ""):
        return round(sum(max(1, len(k) / chars) if _UNSPACED.match(k) else 1 for k in words))
    return round(len(words) / _RUNS_PER_WORD.get(language or "", 1))
