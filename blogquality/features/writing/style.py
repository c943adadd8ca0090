"""How much a text reads like a chatbot's, by its words alone.

The model is linear in hashed runs of characters and of words, so it holds no passage of any text.
"""

import re
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from blogquality.extract.text.words import stopwords
from blogquality.features.writing.phrases import phrases_in, plain

BUCKETS = 2**15
"""For each of the two kinds of run."""
Floats = NDArray[np.float64]
_FRAME_WEIGHT, _HABIT_WEIGHT = 0.4, 0.2
_MAX_CHARS = 3_000
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_MARKUP = re.compile(r"[*#`|]+|https?://\S+")
_TOKEN = re.compile(r"[\u3041-\u9fff]|[^\W\d]+(?:'\w+)?|\d+|[^\w\s]")
_SENTENCE_END = re.compile(r"[.!?]+[\"')]* |[。！？]+")
_RATES = ("stock", "aside", "first_person", "experience")


def style_vector(text: str, language: str | None) -> tuple[NDArray[np.intp], Floats]:
    """The places and values of a text's inputs that are not 0. White space plays no part."""
    text = plain(" ".join(_MARKUP.sub(" ", text[: 2 * _MAX_CHARS]).split())[:_MAX_CHARS])
    tokens, common = _TOKEN.findall(text), stopwords(language)
    # Content words tell the subject, so the runs of words keep only their endings.
    frame = [
        k if k in common or len(k) < 4 else "0" if k.isdigit() else f"-{k[-2:]}" for k in tokens
    ]
    characters = np.frombuffer(text.encode("utf-32-le", "replace"), np.uint32)
    codes = np.array([crc32(k.encode(errors="replace")) for k in frame], np.uint32)
    parts = [
        _runs(characters, range(1, 3) if language in ("zh", "ja") else range(3, 6)),
        _runs(codes, range(1, 4)),
    ]
    habits = _habits(text, tokens, language)
    places = [parts[0][0], BUCKETS + parts[1][0], 2 * BUCKETS + np.arange(len(habits))]
    return np.concatenate(places), np.concatenate(
        [parts[0][1], _FRAME_WEIGHT * parts[1][1], habits]
    )


def _runs(codes: NDArray[np.uint32], lengths: range) -> tuple[NDArray[np.intp], Floats]:
    hashes, found = np.zeros(len(codes), np.uint64), [np.zeros(0, np.uint64)]
    for length in range(1, min(lengths.stop, len(codes) + 1)):
        hashes = (
            hashes[: len(codes) - length + 1] + codes[length - 1 :] + np.uint64(1)
        ) * _MULTIPLIER
        if length in lengths:
            found.append(hashes >> np.uint64(49))
    counts = np.bincount(np.concatenate(found).astype(np.intp))
    places = np.flatnonzero(counts > 0)  # many times as fast for booleans
    values = 1 + np.log(counts[places])
    return places, values / (np.sqrt(values @ values) or 1)


def _habits(text: str, tokens: list[str], language: str | None) -> Floats:
    """Each is near 0 for a usual text, and small beside the runs together."""
    size = max(30, len(tokens))
    rates = [np.sqrt(100 * len(phrases_in(text, kind, language) or ()) / size) for kind in _RATES]
    lengths = np.array([len(k) for k in _SENTENCE_END.split(text)[:-1]] or [0])
    unevenness = lengths.std() / lengths.mean() - 0.45 if len(lengths) > 2 and lengths.any() else 0
    windows = [tokens[n : n + 80] for n in range(0, len(tokens) - 79, 40)]
    is_english = language == "en"
    variety = np.mean([len(set(k)) / 80 for k in windows]) - 0.73 if windows and is_english else 0
    long_words = sum(len(k) > 7 for k in tokens) / size - 0.15 if is_english else 0
    participles = len(re.findall(r", \w+ing ", text)) * 100 / size
    habits = [*rates, 4 * unevenness, 12 * variety, 8 * long_words, np.sqrt(participles)]
    return np.array([_HABIT_WEIGHT * habit for habit in habits])


SIZE = 2 * BUCKETS + len(_habits("", [], None))
