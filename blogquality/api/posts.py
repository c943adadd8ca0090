"""A collection's posts, read one by one or exported."""

from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from datetime import UTC, datetime
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from blogquality.analysis.changes.timeline import key_for
from blogquality.analysis.similarity.fingerprint import Fingerprint
from blogquality.analysis.similarity.grouping import groups
from blogquality.api.outputs import writing
from blogquality.blog.blog import MAX_TEXT_CHARS
from blogquality.errors import UserError
from blogquality.extract.text.words import words
from blogquality.posts.post import Post
from blogquality.settings import DUPLICATE_MIN_WORDS, DUPLICATE_THRESHOLD
from blogquality.storage.commits import warc_files
from blogquality.storage.index.cells import key_of
from blogquality.storage.index.directory import BlogDirectory
from blogquality.storage.index.posts import stored_posts
from blogquality.storage.index.store import Index
from blogquality.storage.labels import label_key
from blogquality.tables import post_files
from blogquality.tables.export_folder import EMPTY_MARKER, ExportFolder, FolderChanges
from blogquality.tables.overwriting import check_place, is_same_file
from blogquality.utils.messages import listed
from blogquality.utils.progress import progress


class ExportedPosts(NamedTuple):
    """How many posts an export holds, and how many of them repeat an earlier one."""

    posts: int
    duplicates: int
    changes: FolderChanges | None = None
    """For a format that is a folder: the files that were kept or removed there."""


def read_posts(index: Index, blog: str | None = None) -> Iterator[Post]:
    """The posts of all blogs or of one, blog by blog and oldest first."""
    wanted = None
    if blog is not None:
        index.update_documents()
        known = [row["blog"] for row in index.rows("SELECT DISTINCT blog FROM documents")]
        wanted = [url for url in known if url and key_of(url) == key_for(blog)]
        if not wanted:
            raise UserError(f"{index.folder} has no blog at {blog}")
    return stored_posts(index, wanted)


def export_posts(
    folders: Sequence[Path], out: Path, kind: str, *, only: Sequence[str] = ()
) -> ExportedPosts:
    """Write a collection's posts as `jsonl`, `parquet` or `markdown`."""
    if len(folders) > 1:
        raise UserError("posts are exported from one collection; merge them first")
    if kind == "markdown" and not is_same_file(out, folders[0]):  # which is refused as not empty
        check_place(out, folders)
    with (
        nullcontext() if kind == "markdown" else writing(out, *folders),
        Index(folders[0]) as index,
    ):
        blogs = labelled_blogs(index, only) if only else None
        written = write_posts(index, blogs, out, kind, labels=only)
    if not written.posts:
        raise UserError(f"{index.folder} has no posts; crawl or harvest some blogs first")
    return written


def write_posts(
    index: Index, blogs: list[str] | None, path: Path, kind: str, *, labels: Sequence[str] = ()
) -> ExportedPosts:
    """Write the posts of some blogs or of all. If there are none, nothing is written.

    `labels` are those by which the blogs were chosen.
    """
    folder = _markdown_folder(index, path, labels) if kind == "markdown" else None
    total, originals = _near_duplicates(stored_posts(index, blogs))
    if total:
        rows = enumerate(map(Post.to_row, stored_posts(index, blogs)))
        posts = (row | {"duplicate_of": originals.get(n)} for n, row in rows)
        if folder:
            post_files.write_markdown(posts, folder)
        else:
            (post_files.write_jsonl if kind == "jsonl" else post_files.write_parquet)(posts, path)
    return ExportedPosts(total, len(originals), folder.changes if folder else None)


def _markdown_folder(index: Index, path: Path, labels: Sequence[str]) -> ExportFolder:
    """Files without a record are compared with the posts, as they were then and as they are."""
    # A collection is known by its first WARC file, whose name stays when the folder moves.
    first = min(warc_files(index.folder / "warc"), default="")
    folder = ExportFolder(path, f"markdown {first} {sorted(set(map(label_key, labels)))}")
    if unrecorded := post_files.unrecorded_markdown(folder):
        exported = datetime.fromtimestamp((path / EMPTY_MARKER).stat().st_mtime, UTC)
        for post in map(
            Post.to_row, chain(stored_posts(index, until=exported), stored_posts(index))
        ):
            files = unrecorded.get(post["url"], {})
            for name, front_matter in list(files.items()):
                if post_files.adopt_markdown(post, name, front_matter, folder):
                    del files[name]
    return folder


def labelled_blogs(index: Index, wanted: Sequence[str]) -> list[str]:
    """The addresses of the blogs that have one of these labels."""
    directory = BlogDirectory(index.folder)
    labels = {directory.nodes.names[node]: blog.label for node, blog in directory.blogs.items()}
    keys = set(map(label_key, wanted))
    if blogs := [url for url, label in labels.items() if label and label_key(label) in keys]:
        return blogs
    known = sorted(set(labels.values()) - {""})
    there = f"the labels are {listed(known)}" if known else "none has a label"
    raise UserError(f"no blog has the label {' or '.join(wanted)}; {there}")


def _near_duplicates(posts: Iterator[Post]) -> tuple[int, dict[int, str]]:
    """The number of posts, and for each that repeats an earlier published post, that one's URL."""
    total, sketches, about = 0, list[Fingerprint](), list[tuple[bool, Any, int, str]]()
    with progress("Comparing posts") as advance:
        for total, post in enumerate(posts, 1):
            if len(found := words(post.text[:MAX_TEXT_CHARS])) >= DUPLICATE_MIN_WORDS:
                sketches.append(Fingerprint.of([found]))
                about.append((not post.published_at, post.published_at, total - 1, post.url))
            advance(1, total)
    originals: dict[int, str] = {}
    alike = groups(
        sketches, lambda a, b: sketches[a].similarity(sketches[b]) >= DUPLICATE_THRESHOLD
    )
    for group in alike:
        (*_, url), *later = sorted(about[n] for n in group)
        originals |= {position: url for _, _, position, _ in later}
    return total, originals
