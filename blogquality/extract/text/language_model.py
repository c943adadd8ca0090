"""py3langid's naive Bayes model, applied with numpy. It gives the chances that py3langid gives.

py3langid steps through a text byte by byte in Python, and its loader unpacks 68 MB into a temporary
file, which a full disk would fail.
"""

import lzma
import math
import unicodedata
from io import BytesIO

import numpy as np
from numpy.typing import NDArray
from py3langid.langid import MODEL_DIR, MODEL_FILE
from xxhash import xxh3_64_hexdigest

from blogquality.utils.user_cache import Arrays, cached_arrays


class LanguageModel:
    """The languages with two-letter codes, and an automaton that finds their runs of bytes."""

    def __init__(self) -> None:
        packed = (MODEL_DIR / MODEL_FILE).read_bytes()
        model = cached_arrays(f"languages-1-{xxh3_64_hexdigest(packed)}", lambda: _unpacked(packed))
        self._weights, self._priors = model["weights"], model["priors"]
        self._moves, self._first_move = model["moves"], model["first_move"]
        self._feature_of = model["feature_of"]
        labels: list[str] = model["labels"].tolist()
        self.codes = list(dict.fromkeys(labels))
        self._code_of = np.array([self.codes.index(label) for label in labels])
        """A language that is written in two scripts has a label for each."""

    def likeliest(self, text: str, most: int) -> list[tuple[str, float]]:
        """The codes of the languages that the text may be in, with their chances, best first."""
        text = unicodedata.normalize("NFC", text.lower() if text.isupper() else text)
        data = text.encode(errors="surrogatepass")
        scores = self._scores(data) * (1 / math.sqrt(len(data) or 1))
        odds = np.exp(scores - scores.max())
        chances = np.bincount(self._code_of, odds / odds.sum()).astype(np.float32)
        best = np.argsort(-chances, kind="stable")[:most].tolist()
        return [(self.codes[n], float(chances[n])) for n in best]

    def _scores(self, data: bytes) -> NDArray[np.float32]:
        features = self._feature_of.take(self._states(data))
        found, times = np.unique(features[features >= 0], return_counts=True)
        weights = _widened(self._weights.take(found, axis=0))
        scores: NDArray[np.float32] = np.log1p(times.astype(np.float32)) @ weights
        if len(found):  # or else all languages are as likely
            scores += self._priors
        return scores

    def _states(self, data: bytes) -> NDArray[np.uint32]:
        """The automaton's state after each byte.

        A state depends only on the last few bytes. So all positions move at once, each from the
        state before it, and after a few rounds nothing changes.
        """
        codes = np.frombuffer(data, np.uint8).astype(np.intp)
        states = np.zeros(len(data) + 1, np.uint32)
        while True:
            moved = self._moves.take(self._first_move.take(states[:-1]) + codes)
            if moved.tobytes() == states[1:].tobytes():
                return states[1:]
            states[1:] = moved


def _unpacked(packed: bytes) -> Arrays:
    with np.load(BytesIO(lzma.decompress(packed))) as model:
        labels = model["classes"]
        # The three-letter labels are dialects and creoles, which steal short texts from kin.
        kept = [n for n, code in enumerate(labels) if len(code) == 2]
        return {
            "labels": labels[kept],
            "weights": model["ptc"].take(kept, axis=1),
            "priors": model["pc"][kept],
            "moves": model["nextmove"].ravel(),
            "first_move": model["nextmove_row"].astype(np.intp) << 8,
            "feature_of": model["out_feat"],
        }


def _widened(halves: NDArray[np.float16]) -> NDArray[np.float32]:
    """Finite half-precision numbers as single ones, several times as fast as numpy's own cast."""
    bits = halves.view(np.int16).astype(np.int32)
    bits <<= 13
    bits &= ~0x70000000  # the copies of the sign
    singles = bits.view(np.float32)
    singles *= np.float32(2.0**112)  # the difference between the exponents' biases
    return singles
