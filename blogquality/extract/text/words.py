"""Words and sentences, in scripts with and without spaces."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache, lru_cache
from importlib.resources import files

_HAN = "\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U0003134f"
_HIRAGANA = "\u3041-\u3096"
_KATAKANA = "\u30a1-\u30fa\u30fc"
# `\w` lacks combining marks, without which Hindi words fall apart.
_MARKS = "".join(c for c in map(chr, range(0x300, 0x1E00)) if unicodedata.category(c)[0] == "M")
_LETTERS = rf"[^\W_{_HAN}{_HIRAGANA}{_KATAKANA}]+"
_PART = rf"{_LETTERS}(?:[{_MARKS}]+(?:{_LETTERS})?)*"
# Persian joins the parts of one word with a zero-width non-joiner.
_JOINER = r"(?:['\u200c\u200d-]|(?<=\d)[.,](?=\d))"
_WORD = re.compile(rf"{_PART}(?:{_JOINER}{_PART})*|[{_HAN}]+|[{_HIRAGANA}]+|[{_KATAKANA}]+")
_HAN_CHARACTER = re.compile(f"[{_HAN}]")
_CLAUSE_CHARS = 40
_SPELLING = {
    "’": "'",
    "ё": "е",
    "\u064a": "\u06cc",  # Arabic yeh and kaf, which Persian writers use for their own
    "\u0643": "\u06a9",
    "\u0640": "",  # tatweel
    "\u00ad": "",  # soft hyphen
    **dict.fromkeys(map(chr, range(0x064B, 0x0653)), ""),  # Arabic vowel signs
}
_SENTENCE_END = re.compile(r"""([.!?…؟।。！？][.!?…؟।。！？]*)["'”’»«“)\]]*(?=(\S)|)""")
_CONTROL = re.compile("[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\ud800-\udfff\ufffe\uffff]")
"""Control characters, except those that count as white space."""
_PIECE_CHARS = 200_000
_SPACE = re.compile(r"[ \n]")


def words(text: str) -> list[str]:
    """The lower-cased words and numbers of a text. Chinese is segmented with jieba's dictionary."""
    if len(text) <= _PIECE_CHARS:
        return _words(text)
    share = dict[str, str]().setdefault  # one string for each word takes a seventh of the memory
    return _LongList(share(word, word) for piece in _pieces(text) for word in _words(piece))


class _LongList(list[str]):
    """A list that `Counter`, `set` and the like cannot read without letting other threads run."""

    def __iter__(self) -> Iterator[str]:
        return (word for word in super().__iter__())


def _pieces(text: str) -> Iterator[str]:
    """A long text, cut at spaces. A search holds the GIL until it ends, so each must be short."""
    start = 0
    while space := _SPACE.search(text, start + _PIECE_CHARS):
        yield text[start : space.start()]
        start = space.start()
    yield text[start:]


def _words(text: str) -> list[str]:
    runs = _WORD.findall(text := _normal(text))
    if not _HAN_CHARACTER.search(text):
        return runs
    return [
        word for run in runs for word in (_cut if len(run) > _CLAUSE_CHARS else _cut_clause)(run)
    ]


def _cut(run: str) -> tuple[str, ...]:
    """The words in a run of Chinese. Any other run is one word."""
    if len(run) == 1 or not _HAN_CHARACTER.match(run):
        return (run,)
    import rjieba

    return tuple(rjieba.cut(run))


_cut_clause = lru_cache(maxsize=8_192)(_cut)
"""A blog's feed, its posts and its topic pages repeat the same clauses."""


def word_spans(text: str) -> Iterator[re.Match[str]]:
    """Where the words lie in a text as it was written. A run of Chinese is one."""
    return _WORD.finditer(text)


def _normal(text: str) -> str:
    text = unicodedata.normalize("NFC", text).lower()
    for variant, usual in _SPELLING.items():
        if variant in text:
            text = text.replace(variant, usual)
    return text


def sentence_marks(text: str) -> list[str]:
    """The marks that end sentences. `?!` and `...` are one mark; the dot in `3.14` is none."""
    ends = (_SENTENCE_END.findall(piece) for piece in _pieces(text))
    return [mark for found in ends for mark, after in found if not after or mark[-1] in "。！？"]


def squeeze(text: str) -> str:
    """The text as one line, with single spaces and no control characters."""
    if len(text) > _PIECE_CHARS:
        return " ".join(filter(None, map(_squeeze, _pieces(text))))
    return _squeeze(text)


def _squeeze(text: str) -> str:
    line = " ".join(text.split())
    return line if line.isprintable() else " ".join(_CONTROL.sub("", line).split())


@cache
def stopwords(language: str | None) -> frozenset[str]:
    """The function words of a language; empty if there is no list."""
    if language == "en":  # the Stopwords ISO list has topic words such as "computer"
        return frozenset(files(__package__).joinpath("stopwords-en.txt").read_text().split())
    import stopwordsiso

    return frozenset(map(_normal, stopwordsiso.stopwords(language))) if language else frozenset()
