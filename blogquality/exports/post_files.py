"""The names and the front matter of posts as Markdown files, for the formats that write them."""

import re
from collections.abc import Callable, Mapping
from typing import Any
from urllib.parse import unquote

from xxhash import xxh32_hexdigest

from blogquality.exports.comments import thread_markdown
from blogquality.exports.names import safe_name
from blogquality.exports.posts import ExportedPost, as_json
from blogquality.extract import urls
from blogquality.posts.post import Post

BASIC_FIELDS = {
    "title": "title",
    "date": "published_at",
    "author": "author",
    "tags": "tags",
    "language": "language",
    "source": "url",
    "blog": "blog",
    "text_source": "text_source",
    "protected": "is_protected",
    "duplicate_of": "duplicate_of",
    "extra": "extra",
}
"""The keys that every release has written, each with the field of the post that it holds."""
_FIELDS = BASIC_FIELDS | {
    name: name
    for name in "id authors completeness former_urls record_id licence reservations".split()
}
_TAG_START = re.compile(r"\{(?=[{%])")


class UniqueNames:
    """Gives out names of files, each only once."""

    def __init__(self) -> None:
        self._taken: set[str] = set()

    def take(self, wanted: str, salt: str) -> str:
        """A name that is taken gets an ending made from `salt`, the same in every export."""
        name = wanted
        while name in self._taken:
            name = f"{wanted}-{xxh32_hexdigest((name.rpartition('/')[2] + salt).encode())}"
        self._taken.add(name)
        return name


def blog_folder(url: str) -> str:
    return safe_name(urls.identity(url), keep=".")


def name_of(post: Post) -> str:
    """Its day and its title, such as `2024-03-01-on-moss`."""
    title = post.title or unquote(urls.path_of(post.url))
    return safe_name(f"{post.published_on or ''} {title}")


def subject_of(post: Post) -> str:
    """What an `ExportFolder` knows a post by."""
    return post.id or post.url


def post_file(post: ExportedPost, escape: Callable[[str], str], **more: Any) -> bytes:
    """Front matter, text and comments. `escape` keeps the template tags in Markdown from running,
    and `more` adds to the front matter or replaces its values.
    """
    fields, texts = fields_of(post, _FIELDS), [post.markdown]
    if post.shown_on:
        fields["published_on"] = post.shown_on
    if post.comments is not None:
        fields["comment_count"] = len(post.comments)
    if post.comments:
        texts.append(thread_markdown(post.comments))
    fields |= {key: value for key, value in more.items() if value}
    # In JSON such a brace can only stand within a string, where it may be escaped.
    head = _TAG_START.sub(r"\\u007b", front_matter(fields))
    return (head + "\n\n".join(map(escape, filter(None, texts))) + "\n").encode()


def fields_of(post: ExportedPost, names: Mapping[str, str]) -> dict[str, Any]:
    return {key: value for key, name in names.items() if (value := getattr(post, name))}


def front_matter(fields: Mapping[str, Any]) -> str:
    lines = (f"{key}: {as_json(value)}\n" for key, value in fields.items())
    return f"---\n{''.join(lines)}---\n\n"
