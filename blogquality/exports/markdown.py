"""Posts as Markdown files with front matter, in a folder for each blog."""

import json
import posixpath
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from itertools import chain
from pathlib import Path
from typing import Any

from xxhash import xxh3_64_hexdigest

from blogquality.exports.folder import EMPTY_MARKER, ExportFolder
from blogquality.exports.post_files import (
    BASIC_FIELDS,
    UniqueNames,
    blog_folder,
    fields_of,
    front_matter,
    name_of,
    post_file,
    subject_of,
)
from blogquality.exports.posts import ExportedPost, SelectedPosts
from blogquality.exports.rendering.blogs import ExportedBlog, blogs_of, home_of
from blogquality.exports.rendering.post import Renderer
from blogquality.exports.rendering.saved_files import SavedFile, saved_files
from blogquality.exports.selection import ExportSummary, Selection
from blogquality.exports.template_tags import without_live_tags
from blogquality.posts.post import Post
from blogquality.storage.index.posts import stored_posts
from blogquality.storage.index.store import Index


def write(selection: Selection, path: Path) -> ExportSummary:
    folder = ExportFolder.of(selection, path, "markdown")
    posts, names = SelectedPosts(selection), UniqueNames()
    _adopt_unrecorded(selection.index, folder)
    with saved_files(selection.index) as files, folder.exporting():
        renderer = Renderer(files, keeps_remote_images=True)
        for blog in blogs_of(selection, posts):
            _write_blog(blog, renderer, names, folder)
    kept_posts = sum(name.endswith(".md") for name in folder.changes.kept)
    return folder.changes.added_to(renderer.added_to(posts.summary(path, unwritten=kept_posts)))


@dataclass
class _Places:
    """Where the other posts and the saved files are, seen from the folder `here`."""

    folder: ExportFolder
    paths: dict[str, str]
    written: set[str]
    here: str

    def of_post(self, head: Post) -> str:
        return posixpath.relpath(f"/{self.paths[subject_of(head)]}", f"/{self.here}")

    def of_listing(self, tag: str | None) -> None:
        return None

    def of_file(self, file: SavedFile) -> str:
        if (path := f"{self.here}/files/{file.name}") not in self.written:
            self.written.add(path)
            self.folder.write(path, path, file.body)
        return f"files/{file.name}"


def _write_blog(
    blog: ExportedBlog[ExportedPost], renderer: Renderer, names: UniqueNames, folder: ExportFolder
) -> None:
    paths, written = dict[str, str](), set[str]()
    for head in blog.heads:
        own = blog_folder(home_of(head))
        paths[subject_of(head)] = names.take(f"{own}/{name_of(head)}", head.url) + ".md"
    for post in blog.posts:
        path = paths[subject_of(post)]
        places = _Places(folder, paths, written, posixpath.dirname(path))
        content = post_file(renderer.render(post, blog, places), without_live_tags)
        folder.write(path, subject_of(post), content, _aliases(post))


def _adopt_unrecorded(index: Index, folder: ExportFolder) -> None:
    """Compare the files that have no record with the posts, as they were then and as they are."""
    if unrecorded := _unrecorded(folder):
        exported = datetime.fromtimestamp((folder.path / EMPTY_MARKER).stat().st_mtime, UTC)
        for post in chain(stored_posts(index, until=exported), stored_posts(index)):
            files = unrecorded.get(post.url, {})
            for name, fields in list(files.items()):
                if _adopt(ExportedPost(**vars(post)), name, fields, folder):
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
        stem = re.escape(name_of(version)) + r"(?:-[0-9a-f]{8})?"
        return bool(re.fullmatch(stem, Path(name).stem))

    if is_named_for(post):  # so any other spelling of the title in the file is the user's
        fields["title"] = post.title
    retitled = replace(post, title=str(fields.get("title") or ""))
    earlier = retitled if is_named_for(retitled) else post
    earlier = replace(earlier, duplicate_of=fields.get("duplicate_of"))
    content = f"{front_matter(fields_of(earlier, BASIC_FIELDS))}{post.markdown}\n".encode()
    folder.adopt(name, subject_of(post), content)
    return (folder.path / name).read_bytes() == content


def _aliases(post: ExportedPost) -> Iterator[str]:
    """A record from before posts had an `id` knows each by its URL and time."""
    when = post.published_at.timestamp() if post.published_at else ""
    for url in (post.url, *post.former_urls):
        yield xxh3_64_hexdigest(f"{url} {when}".encode(errors="replace"))
