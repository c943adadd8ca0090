"""Tell a text's language from the text itself: themes declare `lang="en"` for everyone."""

import re
from functools import cache
from tempfile import gettempdir
from typing import Any

COMMON_LANGUAGES = tuple(
    "ar bg ca cs da de el en es fa fi fr he hi hu id it ja ko nl no pl "
    "pt ro ru sv th tr uk vi zh".split()
)
_SAMPLE_CHARS = 1_500
_MIN_LETTERS = 12
_URL = re.compile(r"https?://\S+")
_NO_LETTERS = re.compile(r"[\d_\ufffd]+")
_SCRIPTS = {
    "han": re.compile("[\u4e00-\u9fff]+"),
    "kana": re.compile("[\u3041-\u30fa]+"),
    "latin": re.compile("[A-Za-z\u00c0-\u024f]+"),
}
_LATIN_WORD = re.compile("[A-Za-z]+")
# A Chinese character carries about as much as three Latin letters.
_HAN_WEIGHT = 3


def detect_language(
    text: str, declared: str | None = None, chars: int = _SAMPLE_CHARS
) -> str | None:
    """A text's ISO 639-1 code; None if it is too short or garbled.

    `declared`, the page's own claim, only settles close calls. At most `chars` are read.
    """
    sample = _sample(text, chars)
    if sample.count("\ufffd") > 0.02 * len(sample):
        return None
    sample = _NO_LETTERS.sub(" ", _URL.sub(" ", sample))
    han, kana, latin = (sum(map(len, script.findall(sample))) for script in _SCRIPTS.values())
    letters = sum(map(str.isalpha, sample)) + (_HAN_WEIGHT - 1) * (han + kana)
    if letters < _MIN_LETTERS:
        return None
    # Writers in other scripts quote English freely, and the reverse is rare.
    if _HAN_WEIGHT * (han + kana) > 0.3 * letters:
        return "ja" if kana > 0.2 * han else "zh"
    if latin < 0.7 * letters:
        sample = _LATIN_WORD.sub("", sample)
    ranked: list[tuple[str, float]] = load_language_model().rank(sample)
    ranking = [(code, p) for code, p in ranked if _is_offered(code)]
    best, probability = ranking[0]
    if probability < 0.5 * sum(p for _, p in ranking):
        likely = [code for code, p in ranking[:5] if p > probability / 3]
        best = next((code for code in (declared, "en") if code in likely), best)
    return best


def known_languages() -> list[str]:
    """The codes that `detect_language` can give."""
    return [code for code in load_language_model().labels if _is_offered(code)]


def _is_offered(code: str) -> bool:
    """The three-letter codes are mostly dialects and creoles, which steal short texts from kin.

    They are dropped from each ranking: py3langid's `set_languages` makes it 40% slower.
    """
    return len(code) == 2


def _sample(text: str, chars: int) -> str:
    """Slices from all over a long text, whose start may be a menu or a quotation."""
    if len(text) <= chars:
        return text
    step = len(text) // 10
    return " ".join(text[n * step : n * step + chars // 10] for n in range(10))


@cache
def load_language_model() -> Any:
    """py3langid's identifier. Loading it takes a second, and room for a temporary file."""
    from py3langid.langid import MODEL_FILE, LanguageIdentifier  # imports numpy

    try:
        return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
    except OSError as error:
        reason = f"{error.strerror}, while unpacking the 70 MB language model"
        raise OSError(error.errno, reason, error.filename or gettempdir()) from error
