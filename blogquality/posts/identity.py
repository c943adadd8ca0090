"""Which URLs lead to the same post. `marks.py` and `twins.py` recognise it at a new URL."""

import re

from xxhash import xxh3_64_hexdigest

from blogquality.extract import urls
from blogquality.platforms.recognition import PATTERNS
from blogquality.posts.periods import archive_date
from blogquality.sites.topics import TOPIC_WORDS

POST_FOLDERS = r"posts?|p|blog|articles?|archives?|entry|entries|notes?|essays?"
TOPIC_FOLDERS = rf"(?:all-)?(?:{TOPIC_WORDS}|authors?|autor|auteur|series|type)"
_FOLDER = re.compile(f"{POST_FOLDERS}|{TOPIC_FOLDERS}", re.I)
_COPY_NAME = f"amp|print|{PATTERNS.copy_name}"
_MAY_BE_COPY = re.compile(rf"\?|%3[fF]|/(?:{_COPY_NAME})")
_COPY_PATH = re.compile(rf"(?<=[^/]/)(?:{_COPY_NAME})(?:/|/index\.html?)?$")
_COPY_PARAMETER = re.compile(
    rf"(?:amp|noamp|print|share|{PATTERNS.copy_parameter})(?:=|$)|(?:output|format)=(?:amp|print)$"
)
_QUOTED_QUERY = re.compile(r"%3F(?=[\w-]+=)", re.I)
"""As in the links of a site that was made from a mirror."""


def post_id(first_name: str) -> str:
    """The id of the post that was first seen under this name. Users store it: never change this."""
    return xxh3_64_hexdigest(first_name.encode(errors="replace"))


def post_key(url: str) -> str:
    """A key that all URLs of one post share."""
    return urls.identity(post_url(url))


def post_url(url: str) -> str:
    """A post's own URL, given that of a copy: for AMP, print, phones, comments or tracking."""
    if not _MAY_BE_COPY.search(url):
        return url
    base, _, query = urls.without_tracking(with_query(url)).partition("?")
    kept = "&".join(p for p in query.split("&") if p and not _COPY_PARAMETER.match(p))
    origin = urls.origin_of(base)
    path = base[len(origin) :]
    own = _COPY_PATH.sub("", path)
    # A post or a tag may itself be called "amp" or "print".
    is_folder = _FOLDER.fullmatch(own.rstrip("/").rpartition("/")[2])
    if own != path and not (is_folder or archive_date(own)):
        path = own.rstrip("/") if own.endswith((".html/", ".htm/")) else own
    mark = "?" if "?" in url else "%3F"
    return origin + path + (mark + kept if kept else "")


def with_query(url: str) -> str:
    """The URL that a mirror's file is named after. It cannot be fetched."""
    return url if "?" in url else _QUOTED_QUERY.sub("?", url, count=1)
