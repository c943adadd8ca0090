"""The formats that `blogquality export` and the app offer.

A new one is a module with a function `write(selection, path)`, and a line in `FORMATS`.
"""

from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Literal, NamedTuple

if TYPE_CHECKING:
    from blogquality.exports.selection import ExportSummary, Selection


class Format(NamedTuple):
    """A format for export. Its module is imported only when it is written."""

    holds: Literal["blogs", "posts", "captures"]
    title: str
    writer: str
    """`module:function`, in this package."""
    mime: str = "application/octet-stream"
    """The type of the app's download. A folder is sent as a ZIP file."""
    has_columns: bool = False
    """Whether it is a table of blogs, whose columns can be chosen."""
    is_folder: bool = False
    purpose: str = ""
    """What it is good for, in everyday words. A blog's page in the app offers it with these."""

    def write(self, selection: "Selection", path: Path) -> "ExportSummary":
        summary: ExportSummary = resolve_name(f"{__package__}.{self.writer}")(selection, path)
        return summary


_XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
FORMATS = {
    "opml": Format("blogs", "OPML", "opml:write", "text/x-opml"),
    "csv": Format("blogs", "CSV", "csv:write", "text/csv", has_columns=True),
    "xlsx": Format("blogs", "xlsx", "xlsx:write", _XLSX, has_columns=True),
    "parquet": Format("blogs", "Parquet", "parquet:write_blogs", has_columns=True),
    "arff": Format("blogs", "ARFF", "arff:write", has_columns=True),
    "site": Format(
        "posts",
        "Offline site",
        "site.writing:write",
        "application/zip",
        is_folder=True,
        purpose="To read and search the blog without the internet. Open index.html in it.",
    ),
    "epub": Format(
        "posts",
        "EPUB book",
        "epub.book:write",
        "application/epub+zip",
        purpose="A book of all the posts, for an e-reader or a phone.",
    ),
    "hugo": Format(
        "posts",
        "Hugo site",
        "hugo.site:write",
        "application/zip",
        is_folder=True,
        purpose="To publish the blog again with Hugo, with every post at its old path.",
    ),
    "markdown": Format(
        "posts",
        "Markdown",
        "markdown:write",
        "application/zip",
        is_folder=True,
        purpose="A text file for each post, to edit or to put among your notes.",
    ),
    "jsonl": Format("posts", "JSON Lines", "jsonl:write"),
    "posts-parquet": Format("posts", "Parquet", "parquet:write_posts"),
    "dataset": Format(
        "posts",
        "Dataset",
        "dataset.writing:write",
        "application/zip",
        is_folder=True,
        purpose="Tables and a datasheet for research, with pseudonyms for the commenters.",
    ),
    "wacz": Format(
        "captures",
        "WACZ",
        "wacz:write",
        "application/wacz",
        purpose="The pages as they looked, for an archive. Open it at ReplayWeb.page.",
    ),
    "cdxj": Format("captures", "CDXJ", "cdxj:write"),
}


def name_of(kind: str) -> str:
    """A format's name in `--format` and as a file's ending. `--posts` stands for the prefix."""
    return kind.removeprefix("posts-")
