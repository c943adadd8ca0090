"""The blogs of an export, each with a list of its posts that holds none of their texts."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import groupby
from operator import attrgetter
from typing import Generic, TypeVar
from unicodedata import normalize
from urllib.parse import unquote_plus

from blogquality.exports.post_files import subject_of
from blogquality.exports.rendering.html import anchor_for, anchors_in
from blogquality.exports.selection import Selection
from blogquality.extract import urls
from blogquality.extract.article.elements import key_of
from blogquality.extract.article.tags import TOPIC_URL
from blogquality.posts.identity import post_key
from blogquality.posts.post import Post
from blogquality.storage.index.named_blogs import home_title
from blogquality.storage.index.posts import stored_heads, stored_posts
from blogquality.storage.rebuilding import trusted_table
from blogquality.storage.tables import FEATURES, read_rows

P = TypeVar("P", bound=Post)
_HOME_LABEL = re.compile(r"^(?:home ?(?:page)? )?[-–—|·] | [-–—|·](?: home ?(?:page)?)?$", re.I)
"""A blog's title is that of its home page, which may say that it is one."""
_TAG_PAGE_ENDING = re.compile(r"(?:/index)?\.html$|/$")


@dataclass
class ExportedBlog(Generic[P]):
    """One blog. Its `posts` can be read once, before the next blog is asked for."""

    url: str
    title: str
    heads: list[Post]
    """Its posts without their texts and comments, oldest first, and those without a date last."""
    posts: Iterator[P]
    """In the same order."""
    reread: Callable[[], Iterable[Post]] = tuple
    """Gives its posts once more, which is needed only if one links to a part of another."""

    @cached_property
    def language(self) -> str | None:
        """That of most of its posts."""
        languages = Counter(post.language for post in self.heads if post.language)
        return max(languages, key=languages.__getitem__, default=None)

    def post_at(self, url: str) -> Post | None:
        """The head of the post that is, or once was, at a URL."""
        return self._by_key.get(post_key(url.partition("#")[0]))

    def is_home(self, url: str) -> bool:
        return post_key(url.partition("#")[0]) in self._homes

    def tag_at(self, url: str) -> str | None:
        """The tag, in lower case, whose posts the blog lists at a URL."""
        sites = (home.partition("/")[0] for home in self._homes)
        if not TOPIC_URL.search(url) or urls.site_of(url) not in sites:
            return None
        name = re.split("[/=#]", _TAG_PAGE_ENDING.sub("", url))[-1]
        return self._tags_by_slug.get(_slug(unquote_plus(name)))

    def anchor_in(self, head: Post, fragment: str) -> str | None:
        """The id that `html_of` gives the heading of a post that a URL's fragment names."""
        anchor = anchor_for(fragment)
        return anchor if anchor and anchor in self._anchors.get(subject_of(head), "") else None

    @cached_property
    def _homes(self) -> set[str]:
        """The keys of its home page, also where it was before it moved with its posts."""
        homes = {home := post_key(self.url)}
        for head in self.heads:
            path = post_key(head.url).removeprefix(home)
            moved = (key for key in map(post_key, head.former_urls) if not key.startswith(home))
            homes.update(key.removesuffix(path) for key in moved if path and key.endswith(path))
        return homes

    @cached_property
    def _anchors(self) -> dict[str, str]:
        """Each post's, joined into one string to save memory."""
        return {subject_of(post): " ".join(anchors_in(post.markdown)) for post in self.reread()}

    @cached_property
    def _tags_by_slug(self) -> dict[str, str]:
        """Less the slugs that several tags might have, as `C` and `C++` do."""
        tags = {tag.strip().casefold() for head in self.heads for tag in head.tags}
        sharing = Counter(map(_slug, tags))
        return {slug: tag for tag in tags if (slug := _slug(tag)) and sharing[slug] == 1}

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
    for (_, own), (_, whole) in zip(heads, groupby(posts, attrgetter("blog")), strict=True):
        listed = list(own)
        url = home_of(listed[0])
        title = _HOME_LABEL.sub("", titles.get(url) or home_title(selection.index, url) or "")
        reread = partial(stored_posts, selection.index, [url])
        yield ExportedBlog(url, title or urls.identity(url), listed, whole, reread)


def homes_of(selection: Selection) -> list[str]:
    """The URLs of its blogs."""
    return list(dict.fromkeys(map(home_of, stored_heads(selection.index, selection.blogs))))


def home_of(post: Post) -> str:
    return post.blog or urls.origin_of(post.url) + "/"


def _slug(name: str) -> str:
    """What a tag's name and its URL have in common: the letters and digits, without accents."""
    return key_of(normalize("NFKD", name))
