"""Posts as Markdown files with front matter, in a folder for each blog."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from itertools import chain
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from xxhash import xxh3_64_hexdigest, xxh32_hexdigest

from blogquality.exports.comments import thread_markdown
from blogquality.exports.folder import EMPTY_MARKER, ExportFolder
from blogquality.exports.names import safe_name
from blogquality.exports.posts import ExportedPost, SelectedPosts, as_json
from blogquality.exports.selection import ExportSummary, Selection
from blogquality.exports.template_tags import without_live_tags
from blogquality.extract import urls
from blogquality.storage.index.posts import stored_posts
from blogquality.storage.index.store import Index

# What the files of an export without a record have.
_BASIC_FRONT_MATTER = {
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
_FRONT_MATTER = _BASIC_FRONT_MATTER | {
    name: name for name in ("id", "authors", "completeness", "former_urls", "record_id")
}
_TAG_START = re.compile(r"\{(?=[{%])")


def write(selection: Selection, path: Path) -> ExportSummary:
    folder = ExportFolder.of(selection, path, "markdown")
    posts = SelectedPosts(selection)
    _adopt_unrecorded(selection.index, folder)
    _write_files(posts, folder)
    return folder.changes.added_to(posts.summary(path, unwritten=len(folder.changes.kept)))


def _write_files(posts: Iterable[ExportedPost], folder: ExportFolder) -> None:
    taken: set[int] = set()
    with folder.exporting():
        for post in posts:
            blog = safe_name(urls.identity(post.blog or urls.origin_of(post.url) + "/"), keep=".")
            name = _name_of(post)
            while hash((blog, name)) in taken:
                name = f"{_name_of(post)}-{xxh32_hexdigest((name + post.url).encode())}"
            taken.add(hash((blog, name)))
            folder.write(f"{blog}/{name}.md", post.id or post.url, _file_of(post), _aliases(post))


def _file_of(post: ExportedPost) -> bytes:
    fields, texts = _fields(post, _FRONT_MATTER), [post.markdown]
    if post.shown_on:
        fields["published_on"] = post.shown_on
    if post.comments is not None:
        fields["comment_count"] = len(post.comments)
    if post.comments:
        texts.append(thread_markdown(post.comments))
    # In JSON such a brace can only stand within a string, where it may be escaped.
    head = _TAG_START.sub(r"\\u007b", _front_matter(fields))
    return (head + "\n\n".join(map(without_live_tags, filter(None, texts))) + "\n").encode()


def _adopt_unrecorded(index: Index, folder: ExportFolder) -> None:
    """Compare the files that have no record with the posts, as they were then and as they are."""
    if unrecorded := _unrecorded(folder):
        exported = datetime.fromtimestamp((folder.path / EMPTY_MARKER).stat().st_mtime, UTC)
        for post in chain(stored_posts(index, until=exported), stored_posts(index)):
            files = unrecorded.get(post.url, {})
            for name, front_matter in list(files.items()):
                if _adopt(ExportedPost(**vars(post)), name, front_matter, folder):
                    del files[name]


def _unrecorded(folder: ExportFolder) -> dict[str, dict[str, dict[str, Any]]]:
    """The front matter of the files that were exported without a record, by post's URL and path."""
    found: dict[str, dict[str, dict[str, Any]]] = {}
    for file in folder.path.glob("*/*.md") if (folder.path / EMPTY_MARKER).exists() else ():
        name = file.relative_to(folder.path).as_posix()
        if folder.is_recorded(name):
            continue
        with suppress(OSError, ValueError, KeyError, TypeError):
            head = file.read_text("utf-8").removeprefix("---\n").partition("\n---\n")[0]
            pairs = (line.split(": ", 1) for line in head.split("\n"))
            fields = {key: json.loads(value) for key, value in pairs}
            found.setdefault(fields["source"], {})[name] = fields
    return found


def _adopt(post: ExportedPost, name: str, fields: dict[str, Any], folder: ExportFolder) -> bool:
    """Record an unrecorded file as a version of a post. Returns whether it is unedited.

    It may have an earlier title, as long as its name is made of that title.
    """

    def is_named_for(version: ExportedPost) -> bool:
        stem = re.escape(_name_of(version)) + r"(?:-[0-9a-f]{8})?"
        return bool(re.fullmatch(stem, Path(name).stem))

    if is_named_for(post):  # so any other spelling of the title in the file is the user's
        fields["title"] = post.title
    retitled = replace(post, title=str(fields.get("title") or ""))
    earlier = retitled if is_named_for(retitled) else post
    earlier = replace(earlier, duplicate_of=fields.get("duplicate_of"))
    content = f"{_front_matter(_fields(earlier, _BASIC_FRONT_MATTER))}{post.markdown}\n".encode()
    folder.adopt(name, post.id or post.url, content)
    return (folder.path / name).read_bytes() == content


def _fields(post: ExportedPost, names: Mapping[str, str]) -> dict[str, Any]:
    return {key: value for key, name in names.items() if (value := getattr(post, name))}


def _front_matter(fields: Mapping[str, Any]) -> str:
    lines = (f"{key}: {as_json(value)}\n" for key, value in fields.items())
    return f"---\n{''.join(lines)}---\n\n"


def _aliases(post: ExportedPost) -> Iterator[str]:
    """A record from before posts had an `id` knows each by its URL and time."""
    when = post.published_at.timestamp() if post.published_at else ""
    for url in (post.url, *post.former_urls):
        yield xxh3_64_hexdigest(f"{url} {when}".encode(errors="replace"))


def _name_of(post: ExportedPost) -> str:
    title = post.title or unquote(urls.path_of(post.url))
    return safe_name(f"{post.published_on or ''} {title}")
