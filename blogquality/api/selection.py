"""Export some chosen blogs of a collection: their rows, their posts or their captures."""

import shutil
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from blogquality.api.posts import write_posts
from blogquality.errors import UserError
from blogquality.storage.importing.intake import import_archives
from blogquality.storage.index.cdxj import write_cdxj
from blogquality.storage.index.excerpt import write_excerpt
from blogquality.storage.index.store import Index
from blogquality.storage.index.wacz import WaczSummary, write_wacz
from blogquality.tables.exporting import export
from blogquality.tables.own_table import TableChunks


class Format(NamedTuple):
    """A format for export: what it holds, its name for people, and its file's name and type."""

    holds: str
    title: str
    file: str
    mime: str = "application/octet-stream"


_XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
FORMATS = {
    "opml": Format("blogs", "OPML", "blogs.opml", "text/x-opml"),
    "csv": Format("blogs", "CSV", "blogs.csv", "text/csv"),
    "xlsx": Format("blogs", "xlsx", "blogs.xlsx", _XLSX),
    "parquet": Format("blogs", "Parquet", "blogs.parquet"),
    "arff": Format("blogs", "ARFF", "blogs.arff"),
    "markdown": Format("posts", "Markdown", "posts.zip", "application/zip"),
    "jsonl": Format("posts", "JSON Lines", "posts.jsonl"),
    "posts-parquet": Format("posts", "Parquet", "posts.parquet"),
    "wacz": Format("captures", "WACZ", "blogs.wacz", "application/wacz"),
    "cdxj": Format("captures", "CDXJ", "blogs.cdxj"),
}


def export_selection(index: Index, blogs: pd.DataFrame, kind: str, scratch: Path) -> Path:
    """Write some rows' blogs in one of the `FORMATS` into an empty folder, and return the file."""
    holds, path, addresses = FORMATS[kind].holds, scratch / FORMATS[kind].file, list(blogs["url"])
    if holds == "blogs":
        export(TableChunks.of(blogs), kind, path)
        return path
    if kind == "markdown":
        if count := write_posts(index, addresses, scratch / "posts", kind).posts:
            shutil.make_archive(str(path.with_suffix("")), "zip", scratch / "posts")
    elif holds == "posts":
        count = write_posts(index, addresses, path, kind.removeprefix("posts-")).posts
    elif kind == "cdxj":
        count = write_cdxj(index, path, addresses)
    else:
        count = write_wacz_of(index, addresses, path, scratch).captures
    if not count:
        raise UserError(f"the archive has no {holds} of the chosen blogs")
    return path


def write_wacz_of(index: Index, blogs: list[str], path: Path, scratch: Path) -> WaczSummary:
    """Write some blogs' captures as a WACZ file, by way of a collection in an empty folder."""
    if not write_excerpt(index, blogs, excerpt := scratch / "excerpt.warc.gz"):
        raise UserError("the archive has no captures of the chosen blogs")
    import_archives([excerpt], own := scratch / "collection" / index.folder.resolve().name)
    with Index(own) as part:
        return write_wacz(part, path)
