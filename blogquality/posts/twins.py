"""Recognise one post at two URLs by its writing, where no redirect says that they are one."""

import re
from typing import NamedTuple, Self

from xxhash import xxh3_64_hexdigest

from blogquality.extract import urls
from blogquality.extract.text.words import words
from blogquality.posts.post import Post
from blogquality.posts.sketch import PHRASE_WORDS, Sample, phrase_hashes

_TARGET = re.compile(r"\]\((?:[^)\s?]*/)?([^)\s?/]*)[^)\s]*")
"""A link's or an image's URL. Only its file name is the same wherever the page is served."""
_ENDING = re.compile(r"(?:\.html?)?(?:;.*)?$")
_NO_NAME = re.compile(r"^$|\.(?:php|aspx?|cgi|pl|cfm|jsp)$")
_NUMBER = re.compile(r"(?:p|id|post|post_id|entry|article|itemid)=", re.I)
_LONG_CHARS = 200
_SAMPLED_CHARS, _SAMPLE_SIZE = 20_000, 64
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
    """A digest of its `post_name`."""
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
        """What two pages share if they have the same title, date and slug."""
        return self.heading, self.name


def _digest(text: str) -> str:
    return xxh3_64_hexdigest(text.encode(errors="replace"))


class Wording(NamedTuple):
    """What is kept of a version of a post, to find its twins."""

    key: str
    """Its `writing_key`."""
    phrases: Sample
    """Empty for a short text."""

    @classmethod
    def of(cls, post: Post) -> Self:
        found = words(post.text[:_SAMPLED_CHARS]) if _is_long(post) else []
        phrases = phrase_hashes(found) if len(found) >= PHRASE_WORDS else []
        return cls(writing_key(post), Sample.of(phrases, _SAMPLE_SIZE))

    def resembles(self, other: Self, share: float = _NEARLY_ALL) -> bool:
        """Whether the two are the same, or have this share of their wording in common."""
        return (
            self.key == other.key or self.phrases.resemblance(other.phrases, _SAMPLE_SIZE) >= share
        )


def _is_long(post: Post) -> bool:
    """A teaser's text may be no more than the words of its wall."""
    return len(post.text) >= _LONG_CHARS and post.completeness != "teaser"
