"""Tell a title from what an engine puts in its place when the author has given none."""

import re
from collections.abc import Callable
from datetime import datetime, timedelta
from urllib.parse import unquote

from blogquality.extract import urls
from blogquality.extract.article.elements import key_of
from blogquality.extract.dates import parse_local_date

_NO_TITLE = re.compile(
    r"\W*(?:untitled(?: post)?|no (?:title|subject)|(?:ohne|kein) titel|sans titre|sin título"
    r"|senza titolo|sem título|без (?:названия|заголовка|темы)|بدون عنوان|无标题|無題)\W*",
    re.I,
)
_KIND_OF_POST = re.compile(r"Photo(?:set)?|Video|Audio")
_CUT_OFF = re.compile(r"(?:\.\.\.|…)\W{0,2}$")
_MAY_BE_DATE = re.compile(r"(?=.{8,50}$).*\d\d")
_NUMBERED = re.compile(r"/\d{6,}(?:[/.]|$)")
_LEAST_WORDS, _LEAST_CHARS = 3, 20


def is_placeholder_title(title: str) -> bool:
    """Such as "(no subject)"."""
    return bool(_NO_TITLE.fullmatch(title))


def is_made_up(title: str, url: str, at: datetime | None, text: Callable[[], str]) -> bool:
    """Whether a title is only the post's slug, its date or its text, cut off.

    An author may well begin a text with the words of its title, so those alone prove nothing.
    """
    path = unquote(urls.path_of(url)) if url else ""
    slug = path.rstrip("/").rpartition("/")[2].removesuffix(".html")
    is_numbered = bool(_NUMBERED.search(path))
    if is_placeholder_title(title) or (title == slug and (is_numbered or slug.count("-") > 1)):
        return True
    if at and _MAY_BE_DATE.match(title) and (named := parse_local_date(title)):
        return abs(named - at) < timedelta(days=2)
    if _CUT_OFF.search(title) and (len(title.split()) >= _LEAST_WORDS or len(title) > _LEAST_CHARS):
        return _start_of(text()).startswith(key_of(title) or " ")
    return is_numbered and (
        bool(_KIND_OF_POST.fullmatch(title)) or key_of(title) == _start_of(text())
    )


def is_first_words(title: str, text: str) -> bool:
    """Whether the title is all of a text, or the beginning of one of its first lines."""
    key = key_of(title)
    lines = [key_of(line) for line in text[:1_000].split("\n")[:3]]
    return bool(key) and (lines == [key] or any(k.startswith(key) and k != key for k in lines))


def _start_of(text: str) -> str:
    return key_of(text[:1_000])
