"""Names that are spelled with signs, such as C++, C# and .NET, as a search reads them.

`words` drops the signs. It must go on doing so, since stored fingerprints are made of its words.
"""

import re
from collections.abc import Iterator

from blogquality.extract.text.words import word_spans, words

DOT_NET = ".net"
_USUAL_SIGNS = str.maketrans("＋＃♯", "+##")
_HINT = re.compile(r"[+＋#＃♯]|\.[Nn][Ee][Tt]")
# Chinese puts no space around a Latin name, so `\b` cannot tell where one starts and ends.
_LATIN = "A-Za-z0-9\u00c0-\u024f"
_SIGNED = re.compile(
    rf"""(
        (?<![{_LATIN}]) (?<![{_LATIN}]['’]) [A-Za-z] [#＃♯]                        # C#
      | (?<![{_LATIN}]) [A-Za-z]{{1,30}}+ [+＋]{{2}}                               # C++, Notepad++
      | (?<![{_LATIN}]) [A-Za-z] [+＋] (?! [0-9(] | [A-Za-z]{{1,2}}(?![A-Za-z]) )  # B+tree, not a+b
      | (?<![{_LATIN}]) [A-Za-z]{{2,30}}+ [+＋] (?![{_LATIN}(])                    # Google+
      | (?: (?<![{_LATIN}.]) | (?<=(?i:asp|ado)) | (?<=(?i:vb)) ) \.(?i:net) (?![A-Za-z])
      | \.N(?:ET|et) (?![A-Za-z])                             # Json.NET, but not example.net
    ) (?: ['’]s(?![{_LATIN}]) )?""",
    re.X,
)


def signed_words(text: str) -> list[str]:
    """A text's lower-cased words, with the signs that belong to them."""
    if not _HINT.search(text):
        return words(text)
    found: list[str] = []
    for n, part in enumerate(_SIGNED.split(text)):
        found += [part.lower().translate(_USUAL_SIGNS)] if n % 2 else words(part)
    return found


def signed_word_spans(text: str) -> Iterator[tuple[int, int]]:
    """Where the `signed_words` lie in a text. A run of Chinese is one."""

    def between(start: int, stop: int) -> Iterator[tuple[int, int]]:
        return ((start + k.start(), start + k.end()) for k in word_spans(text[start:stop]))

    at = 0
    for name in _SIGNED.finditer(text) if _HINT.search(text) else ():
        yield from between(at, name.start())
        yield name.span(1)
        at = name.end()
    yield from between(at, len(text))


def is_signed(word: str) -> bool:
    """Whether one of the `signed_words` has signs."""
    return word == DOT_NET or word.endswith(("+", "#"))


def without_signs(word: str) -> str:
    """The plain word that also finds a signed one, as "notepad" finds Notepad++.

    It is empty where the signs make another name: "C" is not C++, and "net" is not .NET.
    """
    plain = word.rstrip("+")
    return plain if 1 < len(plain) < len(word) else ""
