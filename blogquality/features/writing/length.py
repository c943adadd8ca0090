"""How long a text is, in any script."""

import re

_CHARS_A_WORD = 5.8
"""In English, with the space."""
_DENSE_SCRIPTS = (
    (re.compile("[\u3400-\u9fff]+"), 3.4, 0.6),  # Chinese characters
    (re.compile("[\u3041-\u30ff]+"), 2.0, 0.35),  # kana
    (re.compile("[\uac00-\ud7a3]+"), 2.4, 0.0),  # Korean, which has spaces
    (re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff]+"), 1.1, 0.2),  # Thai and its neighbours
)
"""What one character is worth in Latin letters, and in words that no space sets off. These are
translators' rules of thumb, such as 1,700 Chinese characters for 1,000 English words."""
_ANY_DENSE = re.compile("[\u0e00-\u109f\u1780-\u17ff\u3041-\ud7a3]")


def length_of(text: str) -> float:
    """About how many words the text would have in English, judged by its characters."""
    return (len(text) + sum(n * (letters - 1) for n, letters, _ in _dense(text))) / _CHARS_A_WORD


def rough_word_count(text: str) -> int:
    """By its spaces, or by its characters in scripts without spaces. No word is split off."""
    spaced = text.count(" ") + text.count("\n") + 1 if text else 0
    return round(spaced + sum(n * words for n, _, words in _dense(text)))


def _dense(text: str) -> list[tuple[int, float, float]]:
    if text.isascii() or not _ANY_DENSE.search(text):
        return []
    return [
        (sum(map(len, k.findall(text))), letters, words) for k, letters, words in _DENSE_SCRIPTS
    ]
