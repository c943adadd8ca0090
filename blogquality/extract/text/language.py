"""Tell a text's language from the text itself: themes declare `lang="en"` for everyone."""

import re
from functools import cache
from typing import TYPE_CHECKING

from blogquality.extract.text.words import beyond_ascii

if TYPE_CHECKING:
    from blogquality.extract.text.language_model import LanguageModel

COMMON_LANGUAGES = tuple(
    "ar bg ca cs da de el en es fa fi fr he hi hu id it ja ko nl no pl "
    "pt ro ru sv th tr uk vi zh".split()
)
_SAMPLE_CHARS = 1_500
_MIN_LETTERS = 12
_URL = re.compile(r"https?://\S+")
_NO_LETTERS = re.compile(r"[\d_\ufffd][\d_\ufffd]*")
"""Written without `+`, with which `re` would try a match at every character."""
_SCRIPTS = {
    "han": re.compile("[\u4e00-\u9fff]+"),
    "kana": re.compile("[\u3041-\u30fa]+"),
    "latin": re.compile("[\u00c0-\u024f]+"),
}
_NO_ASCII_LETTERS = bytes(n for n in range(128) if not chr(n).isalpha())
_LATIN_WORD = re.compile("[A-Za-z]+")
# A Chinese character carries about as much as three Latin letters.
_HAN_WEIGHT = 3


def detect_language(
    text: str, declared: str | None = None, chars: int = _SAMPLE_CHARS
) -> str | None:
    """A text's ISO 639-1 code; None if it is too short or garbled.

    `declared`, the page's own claim, only settles close calls. So many `chars` are read.
    """
    sample = _sample(text, chars)
    if sample.count("\ufffd") > 0.02 * len(sample):
        return None
    sample = _NO_LETTERS.sub(" ", _URL.sub(" ", sample))
    han, kana, latin, letters = _count_letters(sample)
    letters += (_HAN_WEIGHT - 1) * (han + kana)
    if letters < _MIN_LETTERS:
        return None
    # Writers in other scripts quote English freely, and the reverse is rare.
    if _HAN_WEIGHT * (han + kana) > 0.3 * letters:
        return "ja" if kana > 0.2 * han else "zh"
    if latin < 0.7 * letters:
        sample = _LATIN_WORD.sub("", sample)
    ranking = _model().likeliest(sample, 5)
    best, chance = ranking[0]
    if chance < 0.5:
        likely = [code for code, p in ranking if p > chance / 3]
        best = next((code for code in (declared, "en") if code in likely), best)
    return best


def known_languages() -> list[str]:
    """The codes that `detect_language` can give."""
    return _model().codes


def _count_letters(text: str) -> tuple[int, int, int, int]:
    """How many are Chinese, kana and Latin, and how many there are in all."""
    in_ascii = len(text.encode("ascii", "ignore").translate(None, _NO_ASCII_LETTERS))
    beyond = beyond_ascii(text)
    han, kana, latin = (sum(map(len, script.findall(beyond))) for script in _SCRIPTS.values())
    return han, kana, in_ascii + latin, in_ascii + sum(map(str.isalpha, beyond))


def _sample(text: str, chars: int) -> str:
    """Slices from all over a long text, whose start may be a menu or a quotation."""
    if len(text) <= chars:
        return text
    step = len(text) // 10
    return " ".join(text[n * step : n * step + chars // 10] for n in range(10))


@cache
def _model() -> "LanguageModel":
    from blogquality.extract.text.language_model import LanguageModel  # imports numpy

    return LanguageModel()
