"""Write posts as JSON Lines, as Parquet, or as a folder of Markdown files."""

import json
import re
import unicodedata
from collections.abc import Iterable, Mapping
from datetime import date, datetime
from itertools import islice
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import pyarrow as pa
from pyarrow import parquet
from xxhash import xxh32_hexdigest

from blogquality.errors import UserError
from blogquality.extract import urls
from blogquality.storage.files import replacing, replacing_path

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
_MARKER = ".blogquality-posts"
_ROWS_AT_ONCE = 1_000
_NAME_BYTES = 100
_LINE_BREAKING = re.compile("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")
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


def write_markdown(posts: Iterable[PostRow], folder: Path) -> None:
    """A folder for each blog, and in it a file for each post. It may be an earlier export's."""
    if folder.is_file() or (any(folder.glob("*")) and not (folder / _MARKER).exists()):
        raise UserError(f"will not write into {folder}, which holds other files; name a new folder")
    folder.mkdir(parents=True, exist_ok=True)
    (folder / _MARKER).touch()
    taken: set[int] = set()
    for post in posts:
        blog = _safe_name(
            urls.identity(post["blog"] or urls.origin_of(post["url"]) + "/"), keep="."
        )
        name = _name_of(post)
        while hash((blog, name)) in taken:
            name = f"{_name_of(post)}-{xxh32_hexdigest((name + post['url']).encode())}"
        taken.add(hash((blog, name)))
        (folder / blog).mkdir(exist_ok=True)
        fields = (f"{k}: {_as_json(post[v])}\n" for k, v in _FRONT_MATTER.items() if post[v])
        text = f"---\n{''.join(fields)}---\n\n{post['markdown']}\n"
        (folder / blog / f"{name}.md").write_text(text, encoding="utf-8", newline="\n")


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
