"""Recognise one post at two URLs by its writing, where no redirect says that they are one."""

import heapq
import re
from typing import NamedTuple, Self

from xxhash import xxh3_64_hexdigest, xxh32_intdigest

from blogquality.extract import urls
from blogquality.extract.text.words import words
from blogquality.posts.post import Post

_TARGET = re.compile(r"\]\((?:[^)\s?]*/)?([^)\s?/]*)[^)\s]*")
"""A link's or an image's URL. Only its file name is the same wherever the page is served."""
_ENDING = re.compile(r"(?:\.html?)?(?:;.*)?$")
_NO_NAME = re.compile(r"^$|\.(?:php|aspx?|cgi|pl|cfm|jsp)$")
_NUMBER = re.compile(r"(?:p|id|post|post_id|entry|article|itemid)=", re.I)
_LONG_CHARS = 200
_SKETCH_CHARS, _SKETCH_SIZE = 20_000, 64
_NEARLY_ALL = 0.8


def post_name(url: str) -> str:
    """The part of a post's URL that outlasts a move: its slug, or else its number."""
    slug = _ENDING.sub("", urls.decoded_path(url).rstrip("/").rpartition("/")[2].casefold())
    parameters = urls.without_tracking(url).partition("?")[2].split("&")
    numbers = [each for each in parameters if _NUMBER.match(each)]
    return "&".join([slug, *(numbers or (parameters if _NO_NAME.search(slug) else ()))])


def writing_key(post: Post) -> str:
    """A digest that two pages share only if they are one post.

    Two posts may well have the same few words or the same image, so then the names in their URLs
    must agree too.
    """
    is_long, is_headed = _is_long(post), bool(post.title or post.published_at)
    if is_long and is_headed:
        rest = str(post.published_on)
    elif is_long or is_headed:
        rest = f"{post.published_at} {post_name(post.url)}"
    else:
        rest = urls.identity(post.url).casefold()
    text = _TARGET.sub(r"](\1", post.markdown)
    return _digest(f"{post.title}\0{rest}\0{text}")


class WritingMark(NamedTuple):
    """What a harvest remembers of a post. Outcomes store it as a text."""

    heading: str
    """A digest of its title and its date, if it has both."""
    name: str
    key: str
    """Its `writing_key`."""

    @classmethod
    def of(cls, post: Post) -> Self:
        has_both = post.title and post.published_at
        heading = _digest(f"{post.title} {post.published_at}") if has_both else ""
        return cls(heading[:10], _digest(post_name(post.url))[:6], writing_key(post))

    @classmethod
    def parse(cls, text: str) -> Self:
        return cls(*text.split("."))

    def __str__(self) -> str:
        return ".".join(self)

    @property
    def namesakes(self) -> tuple[str, str]:
        return self.heading, self.name


def _digest(text: str) -> str:
    return xxh3_64_hexdigest(text.encode(errors="replace"))


class Writing(NamedTuple):
    """What is kept of a version of a post, to compare it with others."""

    key: str
    sketch: frozenset[int]
    """The least hashes of its runs of three words. Empty for a short text."""

    @classmethod
    def of(cls, post: Post) -> Self:
        found = words(post.text[:_SKETCH_CHARS]) if _is_long(post) else []
        runs = map(" ".join, zip(found, found[1:], found[2:], strict=False))
        hashes = {xxh32_intdigest(run.encode(errors="replace")) for run in runs}
        return cls(writing_key(post), frozenset(heapq.nsmallest(_SKETCH_SIZE, hashes)))

    def resembles(self, other: Self, share: float = _NEARLY_ALL) -> bool:
        """Whether the two are the same, or have this share of their wording in common."""
        sample = set(heapq.nsmallest(_SKETCH_SIZE, self.sketch | other.sketch))
        common = sample & self.sketch & other.sketch
        return self.key == other.key or bool(common and len(common) >= share * len(sample))


def _is_long(post: Post) -> bool:
    """A teaser's text may be no more than the words of its wall."""
    return len(post.text) >= _LONG_CHARS and post.completeness != "teaser"
