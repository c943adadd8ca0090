"""The blogs of an export, each with a list of its posts that holds none of their texts."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from operator import attrgetter
from typing import Generic, TypeVar

from blogquality.exports.selection import Selection
from blogquality.extract import urls
from blogquality.posts.identity import post_key
from blogquality.posts.post import Post
from blogquality.storage.index.posts import stored_heads
from blogquality.storage.rebuilding import trusted_table
from blogquality.storage.tables import FEATURES, read_rows

P = TypeVar("P", bound=Post)
_HOME_LABEL = re.compile(r"^(?:home ?(?:page)? )?[-–—|·] | [-–—|·](?: home ?(?:page)?)?$", re.I)
"""A blog's title is that of its home page, which may say that it is one."""


@dataclass
class ExportedBlog(Generic[P]):
    """One blog. Its `posts` can be read once, before the next blog is asked for."""

    url: str
    title: str
    heads: list[Post]
    """Its posts without their texts and comments, oldest first, and those without a date last."""
    posts: Iterator[P]
    """In the same order."""

    @cached_property
    def language(self) -> str | None:
        """That of most of its posts."""
        languages = Counter(post.language for post in self.heads if post.language)
        return max(languages, key=languages.__getitem__, default=None)

    def post_at(self, url: str) -> Post | None:
        """The head of the post that is, or once was, at a URL."""
        return self._by_key.get(post_key(url.partition("#")[0]))

    @cached_property
    def _by_key(self) -> dict[str, Post]:
        former = {post_key(url): post for post in self.heads for url in post.former_urls}
        found = former | {post_key(post.url): post for post in self.heads}
        found.pop(post_key(self.url), None)  # which entries without a link share
        return found


def blogs_of(selection: Selection, posts: Iterable[P]) -> Iterator[ExportedBlog[P]]:
    """`posts` are all those of the selection, in the order of `stored_posts`."""
    titles = dict(read_rows(trusted_table(selection.index.folder, FEATURES), "url", "title"))
    heads = groupby(stored_heads(selection.index, selection.blogs), attrgetter("blog"))
    for (url, own), (_, whole) in zip(heads, groupby(posts, attrgetter("blog")), strict=True):
        listed = list(own)
        url = url or urls.origin_of(listed[0].url) + "/"
        title = _HOME_LABEL.sub("", titles.get(url) or "")
        yield ExportedBlog(url, title or urls.identity(url), listed, whole)
