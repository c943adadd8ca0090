"""A sample of a text's phrases and words, from which its overlap with another text is estimated.

The samples are the smallest hashes (Broder, "On the resemblance and containment of documents",
1997). Unlike a MinHash they tell how much of a short text is in a long one, and where.
"""

import re
import unicodedata
from array import array
from collections.abc import Iterable, Sequence
from typing import NamedTuple, Self

from xxhash import xxh32_intdigest

from blogquality.extract.text.words import stopwords
from blogquality.posts.post import Post

_PHRASES, _TERMS, _OPENING, _IMAGES = 192, 96, 24, 8
PHRASE_WORDS, _TERM_LETTERS, _STEM_LETTERS = 3, 4, 6
_MAX_CHARS, _END_CHARS = 100_000, 400
_ALL = 2**32 - 1
_HAN = "\u3400-\u9fff\uf900-\ufaff"
_WORD = re.compile(rf"[{_HAN}]|[^\W_{_HAN}]+")
_CJK_PAIR = re.compile(rf"(?=([{_HAN}\u30a1-\u30fa\uac00-\ud7a3]{{2}}))")
_IMAGE = re.compile(r"!\[[^\]\n]*\]\(<?(?:[^)\s]*/)?([^)\s/.?]+)")
_SENTENCE_END = re.compile(r"""(?<!\.\.)[.!?؟।。！？]["'”’»)」]*$""")
_INVITATION = re.compile(
    r"subscri|members?\b|\b(?:sign|log) ?(?:in|up)\b|(?:read|continue|keep) (?:more|on|reading)"
    r"|unlock|premium|coming soon|abonn|weiterlesen|anmeld|mitglied|la suite|suscr|assinante"
    r"|abbona|подпис|читать дал|اشتراک|ادامه مطلب|会员|订阅|登录|阅读全文|会員|続きを|구독"
    r"|(?:…|\.\.\.)\]?$"
)


class Sample(NamedTuple):
    """A set's smallest hashes, which are all up to `limit`, in the order of the text."""

    hashes: Sequence[int]
    limit: int = _ALL

    @classmethod
    def of(cls, hashes: Iterable[int], most: int) -> Self:
        distinct = dict.fromkeys(hashes)
        limit = sorted(distinct)[most - 1] if len(distinct) > most else _ALL
        return cls([each for each in distinct if each <= limit], limit)

    def found_in(self, other: Self) -> list[bool]:
        """For each hash that is within the other sample's limit, whether that has it too."""
        theirs = set(other.hashes)
        return [each in theirs for each in self.hashes if each <= other.limit]

    def overlap(self, other: Self, least: int = 1) -> float:
        """The share of the smaller set that is in the larger.

        0 if fewer than `least` hashes can be compared.
        """
        fewer = min(self.found_in(other), other.found_in(self), key=len)
        return sum(fewer) / len(fewer) if len(fewer) >= least else 0

    def resemblance(self, other: Self, most: int) -> float:
        """The share of both sets together that is in each. Both were sampled with this `most`."""
        either = Sample.of([*self.hashes, *other.hashes], most).hashes
        both = set(either).intersection(self.hashes, other.hashes)
        return len(both) / len(either) if both else 0


class Sketch(NamedTuple):
    """What is needed of a post's text to compare it with another, in at most 1.3 kB."""

    words: int
    """How many it has. A Chinese character counts as one."""
    is_finished: bool
    """Whether it ends with a sentence's end."""
    invites: bool
    """Whether its end seems to invite the reader to more. Whole posts may do so too."""
    is_cut: bool
    """Whether the response that had it was cut off."""
    phrases: Sample
    opening: Sample
    """Its first phrases. A teaser of a long text may have none of the sampled ones."""
    terms: Sample
    """The stems of the words that tell its subject."""
    images: Sample
    """Their file names."""

    @classmethod
    def of(cls, post: Post, *, is_cut: bool = False) -> Self:
        text = _folded(post.text[:_MAX_CHARS])
        words, end = _WORD.findall(text), _folded(post.text[-_END_CHARS:]).strip()
        phrases = phrase_hashes(words)
        telling = set(words) - stopwords(post.language)
        terms = {word[:_STEM_LETTERS] for word in telling if len(word) >= _TERM_LETTERS}
        terms.update(() if text.isascii() else _CJK_PAIR.findall(text))
        return cls(
            words=len(words),
            is_finished=bool(_SENTENCE_END.search(end)),
            invites=bool(_INVITATION.search(end)),
            is_cut=is_cut,
            phrases=Sample.of(phrases, _PHRASES),
            opening=Sample(phrases[:_OPENING]),
            terms=Sample.of(sorted(_hashes(terms)), _TERMS),
            images=Sample(_hashes(_IMAGE.findall(post.markdown[:_MAX_CHARS])[:_IMAGES])),
        )

    def to_bytes(self) -> bytes:
        numbers = array("I", self[:4])
        for sample in self[4:]:
            numbers.extend((len(sample.hashes), sample.limit, *sample.hashes))
        return numbers.tobytes()

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        numbers, samples, start = array("I", data), [], 4
        while start < len(numbers):
            end = start + 2 + numbers[start]
            samples.append(Sample(numbers[start + 2 : end], numbers[start + 1]))
            start = end
        return cls(numbers[0], bool(numbers[1]), bool(numbers[2]), bool(numbers[3]), *samples)


def words_in(text: str | None) -> list[str]:
    """The words of a title or a name, as a sketch splits a text."""
    return _WORD.findall(_folded(text or ""))


def phrase_hashes(words: Sequence[str]) -> list[int]:
    """A hash for each run of three words. Fewer words are one run."""
    runs = zip(*(words[n:] for n in range(min(PHRASE_WORDS, len(words)))), strict=False)
    return _hashes(map(" ".join, runs))


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).lower()


def _hashes(texts: Iterable[str]) -> list[int]:
    return list(map(xxh32_intdigest, map(str.encode, texts)))
