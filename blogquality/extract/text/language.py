"""Tell a text's language from the text itself: themes declare `lang="en"` for everyone."""

import lzma
import re
from functools import cache
from io import BytesIO
from typing import Any

COMMON_LANGUAGES = tuple(
    "ar bg ca cs da de el en es fa fi fr he hi hu id it ja ko nl no pl "
    "pt ro ru sv th tr uk vi zh".split()
)
_SAMPLE_CHARS = 1_500
_MIN_LETTERS = 12
_NOT_PROSE = re.compile(r"https?://\S+|[\d_\ufffd]+")
_SCRIPTS = {
    "han": re.compile("[\u4e00-\u9fff]"),
    "kana": re.compile("[\u3041-\u30fa]"),
    "latin": re.compile("[A-Za-z\u00c0-\u024f]"),
}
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
    sample = _NOT_PROSE.sub(" ", sample)
    han, kana, latin = (len(script.findall(sample)) for script in _SCRIPTS.values())
    letters = sum(map(str.isalpha, sample)) + (_HAN_WEIGHT - 1) * (han + kana)
    if letters < _MIN_LETTERS:
        return None
    # Writers in other scripts quote English freely, and the reverse is rare.
    if _HAN_WEIGHT * (han + kana) > 0.3 * letters:
        return "ja" if kana > 0.2 * han else "zh"
    if latin < 0.7 * letters:
        sample = _LATIN_WORD.sub("", sample)
    ranking: list[tuple[str, float]] = _identifier().rank(sample)
    best, chance = ranking[0]
    if chance < 0.5:
        likely = [code for code, p in ranking[:5] if p > chance / 3]
        best = next((code for code in (declared, "en") if code in likely), best)
    return best


def _sample(text: str, chars: int) -> str:
    """Slices from all over a long text, whose start may be a menu or a quotation."""
    if len(text) <= chars:
        return text
    step = len(text) // 10
    return " ".join(text[n * step : n * step + chars // 10] for n in range(10))


@cache
def _identifier() -> Any:
    """py3langid's own loader unpacks 68 MB into a temporary file, which a full disk would fail."""
    import numpy as np
    from py3langid.langid import MODEL_DIR, MODEL_FILE, LanguageIdentifier

    with np.load(BytesIO(lzma.decompress((MODEL_DIR / MODEL_FILE).read_bytes()))) as model:
        classes = model["classes"].tolist()
        # The three-letter labels are dialects and creoles, which steal short texts from their kin.
        kept = [n for n, code in enumerate(classes) if len(code) == 2]
        return LanguageIdentifier(
            np.ascontiguousarray(model["ptc"][:, kept]),
            model["pc"][kept],
            [classes[n] for n in kept],
            memoryview(model["nextmove"].ravel()),
            model["out_feat"].tolist(),
            norm_probs=True,
            tk_row=model["nextmove_row"].tolist(),
        )
