"""Tell the co-authors in a byline apart, and tell which names mean one person."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import lru_cache

AND = r"and|und|et|y|e|en|och|og|i|и|و|with|&|\+"
"""The words between two names."""
_AND = re.compile(rf",? (?:{AND}) | / ")
_ALWAYS_BETWEEN = re.compile(r" ?[;、，] ?")
_PARTICLES = frozenset(
    "and und et y e & de del della da di du dos la le van von der den ter al bin the of".split()
)
_TITLE = re.compile(r"(?:[JS]r|I{2,3}|Ph\.? ?D|M\.?D|MBA|MSc|Esq|R\.?[DN]|CPA|CFA)\.?")
_NO_PERSON = re.compile(
    r"\b(?:the|of|for|inc|ltd|llc|llp|gmbh|co|company|sons|partners|associates|group|team|staff"
    r"|foundation|institute|university|college|school|department|office|cent(?:er|re)|society"
    r"|association|agency|administration|services?|solutions|studios?|media|news|press|times"
    r"|labs?|magazine|blog|editor|writer|reporter|correspondent|contributor|director|manager|president"
    r"|founder|officer|engineer|developer|analyst|specialist|consultant|professor|scientist"
    r"|educator|expert|coach|journalist|author|abteilung|redaktion"
    r"|senior|chief|lead|head|marketing|ceo|cto)\b",
    re.I,
)
MAX_AUTHORS = 20


def split_names(byline: str) -> list[str]:
    """The people in "Ada Marsh, Ben Stone and Cy Moor".

    It takes full names to tell, so "Smith, John" and "Barnes and Noble" stay whole.
    """
    return distinct(name for part in _ALWAYS_BETWEEN.split(byline) for name in _people(part))


def _people(text: str) -> list[str]:
    if text.count(" ") < 3:
        return [text]
    parts = _AND.split(text)
    names = [name for part in parts for name in _between_commas(part)]
    return names if all(map(is_full_name, names)) else [text]


def _between_commas(text: str) -> list[str]:
    names: list[str] = []
    for part in text.split(", "):
        if names and _TITLE.fullmatch(part):
            names[-1] += f", {part}"
        else:
            names.append(part)
    is_surname_first = len(names) == 2 and names[0].split(" ")[0].lower() in _PARTICLES
    return names if all(map(is_full_name, names)) and not is_surname_first else [text]


def is_full_name(text: str) -> bool:
    """Of a person, as far as the words tell: not of a firm, nor a job's title."""
    return 2 <= len(text.split()) <= 5 and is_capitalised(text) and not _NO_PERSON.search(text)


def is_capitalised(name: str) -> bool:
    """As a name is, and a sentence about its bearer is not."""
    return all(not word[0].islower() or word in _PARTICLES for word in name.split())


def is_same_person(full: str, short: str) -> bool:
    """Whether `short` may spell the name `full`: "Ada", "Marsh, A." and "amarsh" for Ada Marsh."""
    words, given = _words_of(full), _words_of(short)
    if not (words and given):
        return False
    orders = ((words[0], words[-1]), (words[-1], words[0]))
    logins = {login for a, b in orders for login in (a + b, a[0] + b, a + b[0])}
    if "".join(given) in (*logins, "".join(words)):
        return True
    # An initial fits a word, on either side. At least one word must be the same in full.
    fitting = (any(k == w or k == w[0] or k[0] == w for w in words) for k in given)
    return all(fitting) and any(len(k) > 1 and k in words for k in given)


@lru_cache(maxsize=512)
def _words_of(name: str) -> tuple[str, ...]:
    """In lower case, and without accents."""
    letters = unicodedata.normalize("NFKD", name.casefold())
    return tuple(re.findall(r"[^\W_]+", re.sub("[\u0300-\u036f]", "", letters)))


def distinct(names: Iterable[str]) -> list[str]:
    """Each name once, in its first spelling."""
    found: dict[str, str] = {}
    for name in filter(None, map(str.strip, names)):
        found.setdefault(name.casefold(), name)
    return list(found.values())[:MAX_AUTHORS]


def with_co_authors(trusted: Sequence[str], other: Sequence[str]) -> list[str]:
    """The trusted names, unless another source has them all and more: many give only the first."""
    is_part = {name.casefold() for name in trusted} < {name.casefold() for name in other}
    return list(other if is_part else trusted)
