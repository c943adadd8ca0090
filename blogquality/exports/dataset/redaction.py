"""Take e-mail addresses, and the names and sites of a thread's commenters, out of its comments."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from blogquality.posts.post import Post
from blogquality.storage.index.posts import lies_in

_LETTER = r"[^\W_\u0e00-\u0eff\u2e80-\ud7ff]"
"""A letter or digit of a script that puts spaces between words, and no particles after names."""
_AT = r"(?:[@＠]| ?[\[({<] ?(?:at|@) ?[\])}>] ?)"
_DOT = r"(?:\.| ?[\[({<] ?(?:dot|\.) ?[\])}>] ?)"
_LABEL = rf"(?:{_LETTER}|-){{1,63}}"
_EMAIL = re.compile(
    rf"(?<!{_LETTER})(?:mailto:|@)?(?:{_LETTER}|[_.+'%-]){{1,64}}"
    rf"(?:{_AT}(?:{_LABEL}{_DOT}){{1,8}}"
    rf"| @ (?:{_LABEL}\.){{1,8}}| (?:at|@) (?:{_LABEL} dot ){{1,3}})[^\W\d_\u2e80-\ud7ff]{{2,24}}",
    re.I,
)
_HOST = rf"(?<!{_LETTER})(?<![.-])(?:{_LABEL}\.){{1,8}}{_LABEL}(?::\d+)?"
_URL = re.compile(rf"(?:https?://)?{_HOST}(?:[/?#](?:[!#-;=?-~]*[A-Za-z0-9/])?)?", re.I)
_URL_START = re.compile(r"^(?:https?://)?(?:www\.)?")
_TOKEN = re.compile(rf"{_LETTER}+|\S")
_NAME_WORD = re.compile(r"[^\s,&/|()@]+")
_MOST_URL_CHARS = 500
_MOST_TOKENS = 24
_MOST_NAMESAKES = 8
_CLAUSE_END = re.compile(r"[ \t]*(?:[,:;!?.)，：！。、]|['’]s\b|\n|$)")
_ALONE = re.compile(r"[ \t]*(?:[,:]|\n|$)")
_UNSPACED_OR_CASELESS = re.compile(r"[^\x00-\u058f\u1e00-\u1fff]")


class _Name(NamedTuple):
    pseudonym: str
    is_whole: bool
    """False for one word of a name, and for its words run together."""
    is_word: bool
    """Whether it may be an ordinary word: it is in lower case, or a part that the post uses."""


class ThreadRedactor:
    """Redacts the comments of one post, in time linear in their length however many wrote them."""

    def __init__(self, names: Mapping[str, str], sites: Iterable[str], post: Post) -> None:
        """`names` has the pseudonym for each name, and `sites` the URLs that commenters gave.

        Links within the post's blog stay, although its owner may have given it as their site.
        """
        blog = _url_key(post.blog or post.url)
        self._sites = {site for site in map(_url_key, sites) if not lies_in(blog, {site})}
        self._names: dict[tuple[str, ...], list[_Name]] = {}
        in_post = set(_TOKEN.findall(_folded(f"{post.title or ''} {post.text}") if names else ""))
        for name, pseudonym in names.items():
            self._learn(name, _Name(pseudonym, is_whole=True, is_word=name.islower()))
            if len(words := _NAME_WORD.findall(name)) > 1:
                joined = (joint.join(words) for joint in ("", "_", ".", "-"))
                for part in (words[0], *(k for k in words[1:] if not k.islower()), *joined):
                    is_word = part.islower() or _folded(part) in in_post
                    self._learn(part, _Name(pseudonym, is_whole=False, is_word=is_word))
        self._first_tokens = {tokens[0] for tokens in self._names}

    def redact(self, text: str) -> str:
        text = _URL.sub(self._without_site, _EMAIL.sub("[e-mail]", text))
        found = list(_TOKEN.finditer(text)) if self._names else []
        tokens, parts, done = [_folded(each[0]) for each in found], list[str](), 0
        for n, token in enumerate(tokens):
            if token not in self._first_tokens or (start := found[n].start()) < done:
                continue
            for last in reversed(range(n, min(n + _MOST_TOKENS, len(tokens)))):
                names, end = self._names.get(tuple(tokens[n : last + 1]), ()), found[last].end()
                if meant := [name for name in names if _is_meant(name, text, start, end)]:
                    parts += text[done:start], _pseudonym_among(meant)
                    done = end
                    break
        return "".join([*parts, text[done:]])

    def _learn(self, written: str, name: _Name) -> None:
        tokens = tuple(map(_folded, _TOKEN.findall(written.lstrip("@"))))
        if any(token.isalnum() for token in tokens):
            known = self._names.setdefault(tokens, [])
            if name not in known and (name.is_whole or len(known) < _MOST_NAMESAKES):
                known.append(name)

    def _without_site(self, url: re.Match[str]) -> str:
        key = _url_key(url[0][:_MOST_URL_CHARS])
        return "[link]" if key in self._sites or lies_in(key, self._sites) else url[0]


def _is_meant(name: _Name, text: str, start: int, end: int) -> bool:
    """Whether some words that spell a name refer to the commenter. Many names are words too."""
    before, found = text[max(0, start - 4) : start], text[start:end]
    if before.removesuffix(" ").endswith(("@", "＠")):
        return True
    if len(found) < 2 or found.isdigit():
        return False
    starts_line = not (line := before.rstrip(" \t-–—~")) or line.endswith("\n")
    if starts_line and _ALONE.match(text, end):  # as a salutation or a signature
        return True
    if found.islower():  # only a handle such as `moss42` or `ann.moss` is surely no word
        return not found.replace(" ", "").replace("-", "").isalpha()
    is_distinct = len(found) > 2 or bool(_UNSPACED_OR_CASELESS.match(found))
    return (is_distinct and not name.is_word) or bool(_CLAUSE_END.match(text, end))


def _pseudonym_among(names: list[_Name]) -> str:
    pseudonyms = {k.pseudonym for k in names if k.is_whole} or {k.pseudonym for k in names}
    return pseudonyms.pop() if len(pseudonyms) == 1 else "[name]"


def _folded(token: str) -> str:
    return unicodedata.normalize("NFKC", token).casefold()


def _url_key(url: str) -> str:
    """The same for a URL as a profile gives it and as people type it."""
    return _URL_START.sub("", url.casefold()).partition("#")[0].rstrip("/")
