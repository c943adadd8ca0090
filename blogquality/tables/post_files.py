"""Write posts as JSON Lines, as Parquet, or as a folder of Markdown files."""

import json
import re
import unicodedata
from collections.abc import Iterable, Mapping
from contextlib import suppress
from datetime import date, datetime
from itertools import islice
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import pyarrow as pa
from pyarrow import parquet
from xxhash import xxh3_64_hexdigest, xxh32_hexdigest

from blogquality.extract import urls
from blogquality.storage.files import replacing, replacing_path
from blogquality.tables.export_folder import EMPTY_MARKER, ExportFolder
from blogquality.tables.template_tags import without_live_tags

PostRow = Mapping[str, Any]
_TEXT, _TIME = pa.string(), pa.timestamp("us", "UTC")
SCHEMA = pa.schema(
    {
        "url": _TEXT,
        "blog": _TEXT,
        "title": _TEXT,
        "published_at": _TIME,
        "published_on": pa.date32(),
        "author": _TEXT,
        "tags": pa.list_(_TEXT),
        "language": _TEXT,
        "text": _TEXT,
        "markdown": _TEXT,
        "text_source": _TEXT,
        "is_protected": pa.bool_(),
        "captured_at": _TIME,
        "duplicate_of": _TEXT,
        "extra": _TEXT,
    }
)
_FRONT_MATTER = {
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
_ROWS_AT_ONCE = 1_000
_NAME_BYTES = 100
_LINE_BREAKING = re.compile("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")
_TAG_START = re.compile(r"\{(?=[{%])")
_DEVICE = re.compile(r"(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$)")


def write_jsonl(posts: Iterable[PostRow], path: Path) -> None:
    with replacing(path) as file:
        file.writelines(_as_json({k: post[k] for k in SCHEMA.names}) + "\n" for post in posts)


def write_parquet(posts: Iterable[PostRow], path: Path) -> None:
    rows = ({**k, "extra": _as_json(k["extra"]) if k["extra"] else None} for k in posts)
    with (
        replacing_path(path) as partial,
        parquet.ParquetWriter(partial, SCHEMA, compression="zstd") as writer,
    ):
        while batch := list(islice(rows, _ROWS_AT_ONCE)):
            writer.write_table(pa.Table.from_pylist(batch, SCHEMA))


def write_markdown(posts: Iterable[PostRow], folder: ExportFolder) -> None:
    """A folder for each blog, and in it a file for each post."""
    taken: set[int] = set()
    with folder.exporting():
        for post in posts:
            blog = _safe_name(
                urls.identity(post["blog"] or urls.origin_of(post["url"]) + "/"), keep="."
            )
            name = _name_of(post)
            while hash((blog, name)) in taken:
                name = f"{_name_of(post)}-{xxh32_hexdigest((name + post['url']).encode())}"
            taken.add(hash((blog, name)))
            # In JSON such a brace can only stand within a string, where it may be escaped.
            head = _TAG_START.sub(r"\\u007b", _front_matter(post))
            text = f"{head}{without_live_tags(post['markdown'])}\n"
            folder.write(f"{blog}/{name}.md", _subject(post), text.encode())


def unrecorded_markdown(folder: ExportFolder) -> dict[str, dict[str, dict[str, Any]]]:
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


def adopt_markdown(post: PostRow, name: str, fields: dict[str, Any], folder: ExportFolder) -> bool:
    """Record an unrecorded file as a version of a post. Returns whether it is unedited.

    It may have an earlier title, as long as its name is made of that title.
    """

    def is_named_for(version: PostRow) -> bool:
        stem = re.escape(_name_of(version)) + r"(?:-[0-9a-f]{8})?"
        return bool(re.fullmatch(stem, Path(name).stem))

    if is_named_for(post):  # so any other spelling of the title in the file is the user's
        fields["title"] = post["title"]
    retitled = {**post, "title": str(fields.get("title") or "")}
    earlier = retitled if is_named_for(retitled) else dict(post)
    earlier["duplicate_of"] = fields.get("duplicate_of")
    content = f"{_front_matter(earlier)}{post['markdown']}\n".encode()
    folder.adopt(name, _subject(post), content)
    return (folder.path / name).read_bytes() == content


def _front_matter(post: PostRow) -> str:
    fields = (f"{k}: {_as_json(post[v])}\n" for k, v in _FRONT_MATTER.items() if post[v])
    return f"---\n{''.join(fields)}---\n\n"


def _subject(post: PostRow) -> str:
    """The same under any title. The time tells apart entries without a link, which share a URL."""
    when = post["published_at"].timestamp() if post["published_at"] else ""
    return xxh3_64_hexdigest(f"{post['url']} {when}".encode(errors="replace"))


def _name_of(post: PostRow) -> str:
    title = post["title"] or unquote(urls.path_of(post["url"]))
    return _safe_name(f"{post['published_on'] or ''} {title}")


def _safe_name(text: str, keep: str = "") -> str:
    """Letters, digits and hyphens, in a form that no file system takes for another name."""
    folded = unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", text).casefold())
    kept = "".join(c if unicodedata.category(c)[0] in "LMN" or c in keep else " " for c in folded)
    name = "-".join(kept.split()).encode()[:_NAME_BYTES].decode(errors="ignore").strip("-.")
    return f"post-{name}".strip("-") if not name or _DEVICE.match(name) else name


def _as_json(value: object) -> str:
    """On one line for any reader, and valid as YAML too."""
    text = json.dumps(value, ensure_ascii=False, default=_iso)
    return _LINE_BREAKING.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


def _iso(moment: date | datetime) -> str:
    return moment.isoformat()
