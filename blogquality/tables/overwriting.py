"""Refuse to write over a command's inputs, a collection's files, or what it was made from."""

import os
import re
import zipfile
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path

from blogquality.errors import UserError
from blogquality.extract import urls
from blogquality.extract.typed_urls import typed_url
from blogquality.storage.commits import warc_files
from blogquality.storage.folder import MANIFEST, MODEL_FOLDER, read_manifest
from blogquality.storage.inputs import read_inputs, read_outputs, short_checksum
from blogquality.storage.state import OUTSIDE_RANKS, read_seed_list
from blogquality.tables.declared import BY_NAME, OF_A_MODEL, OWN_NAMES
from blogquality.tables.rank_files import look_up
from blogquality.tables.seed_files import read_seed_file
from blogquality.tables.user_files import ZIP_START, stream_lines

_OWN_FOLDERS = ("warc", "state", "index", MODEL_FOLDER)
_OWN_FILES = re.compile(
    r"collection\.json|\.lock|harvest(?:-failures)?\.csv"
    r"|(?:features|rejected)(?:\.edited(?:-\d+)?)?\.csv"
)
_MODEL = re.compile(r'\{\s*"format":\s*\d+,\s*"program":\s*"blogquality[^"]*",\s*"kind"')
_NO_LIST = re.compile(r"\s*(?:[{\[]|PAR1|<!doctype html|@relation|<\?xml[^>]*>\s*<graphml)", re.I)
_OUR_OPML = re.compile(r'<opml version="2\.0">\n<head><title>\d+ blogs</title>')
_SEED_COLUMNS = frozenset({"url", "seed", "label", "title", "feed_url"})
_WIDE_TABLE_COLUMNS = 8
"""Nobody types a seed list whose columns are this many, and all have our names."""


def check_output(path: Path, inputs: Iterable[Path | None], columns: Sequence[str] = ()) -> None:
    """Raise a UserError if writing the file `path` would cost the user something.

    `inputs` are the files and collections that the command reads. `columns` are those of the
    table that is to be written, by which an earlier result of the same command is recognised.
    """
    given = [each for each in inputs if each]
    check_place(path, given)
    if path.is_dir():
        raise UserError(f"will not write over {path}, which is a folder; name a file")
    if path.is_file() and (what := _source_at(path, collections_among(given), columns)):
        raise UserError(
            f"will not write over {path}, which {what}; name another file, or delete it first"
        )


def check_place(path: Path, inputs: Sequence[Path], *, is_model: bool = False) -> None:
    """Raise a UserError if `path` is one of `inputs` or part of a collection, by any of its names.

    A folder among the inputs need not be a collection yet. A model may go into `model/`.
    """
    if any(is_same_file(path, each) for each in inputs):
        raise UserError(f"will not write over {path}, which is an input; name another file")
    names = {Path(os.path.abspath(path)), Path(os.path.realpath(path))}  # noqa: PTH100
    around = [up for name in names for up in name.parents if (up / MANIFEST).is_file()]
    for folder in (*inputs, *collections_among(inputs), *filter(_is_collection, around)):
        if _is_part(path, folder, is_model=is_model):
            raise UserError(
                f"will not write over {path}, which belongs to the collection {folder}; "
                "name another place"
            )


def is_same_file(one: Path, other: Path) -> bool:
    """Through symbolic and hard links, and also for files that do not exist yet."""
    with suppress(OSError):
        return one.samefile(other)
    return os.path.realpath(one) == os.path.realpath(other)


def collections_among(inputs: Iterable[Path | None]) -> list[Path]:
    """The collections that are named by their folder or by one of their own tables."""
    folders = (k.parent if _OWN_FILES.fullmatch(k.name) else k for k in inputs if k)
    return list(filter(_is_collection, folders))


def _is_collection(folder: Path) -> bool:
    """A file of the user's may have the manifest's name, and the manifest may be damaged."""
    with suppress(OSError):
        return (folder / MANIFEST).is_file() and (
            (folder / "warc").is_dir() or (folder / "features.csv").is_file()
        )
    return False


def _is_part(path: Path, folder: Path, *, is_model: bool) -> bool:
    real = Path(os.path.realpath(path))
    if is_same_file(real.parent, folder) and _OWN_FILES.fullmatch(real.name.lower()):
        return True
    own = [folder / name for name in _OWN_FOLDERS if not (is_model and name == MODEL_FOLDER)]
    if any(is_same_file(up, each) for up in (real, *real.parents) for each in own):
        return True
    if not (path.is_file() and _is_collection(folder)):
        return False
    # A file of the collection may be a link to `path`, or have it as a second name.
    files = [file for file in folder.iterdir() if _OWN_FILES.fullmatch(file.name)]
    files += [file for each in own for file in each.glob("*")]
    return any(is_same_file(path, file) for file in files)


def _source_at(path: Path, collections: Sequence[Path], columns: Sequence[str]) -> str | None:
    """Why an existing file is taken for a source, in words that follow "which"; or None.

    Checksums settle it where a collection has them. Otherwise the content has to tell, since a
    list may have been edited after the crawl, and not every collection has recorded its inputs.
    """
    checksum = short_checksum(path)
    for folder in collections:
        if checksum in read_inputs(folder):
            return f"{folder} was made from"
    if any(checksum in read_outputs(folder) for folder in collections):
        return None
    if path.suffix.lower() in (".py", ".toml"):
        return "may hold your code or rules"
    if path.suffix.lower() == ".wacz" or _packed_names(path) & {"datapackage.json"}:
        return _archive_at(path, collections) if _packed_names(path) else None
    head = _head(path)
    if head.startswith(("WARC/", "filedesc://")):
        return "is a web archive"
    if _MODEL.match(head):
        return "is a model"
    for folder in () if _NO_LIST.match(head) else collections:
        if path.name.lower().removesuffix(".txt") in _host_lists(folder):
            return f"is a host list of {folder}"
        if (folder / OUTSIDE_RANKS).exists() and _is_rank_file(path):
            return "is a rank file"
        if not _is_result(path, head, folder, columns) and _lists_seeds(path, folder):
            return f"looks like the seed list of {folder}"
    return None


def _head(path: Path) -> str:
    with suppress(UserError, ValueError):
        if not _packed_names(path):
            return "".join(islice(stream_lines(path, "file"), 5))
    return ""


def _packed_names(path: Path) -> set[str]:
    with path.open("rb") as file, suppress(zipfile.BadZipFile):
        if file.read(4) == ZIP_START:
            return set(zipfile.ZipFile(file).namelist())
    return set()


def _archive_at(path: Path, collections: Sequence[Path]) -> str | None:
    """A WACZ file is replaced only if it is an export of ours, and none that was imported."""
    with zipfile.ZipFile(path) as package, suppress(KeyError, zipfile.BadZipFile):
        if re.search(rb'"software":\s*"blogquality', package.read("datapackage.json")):
            importers = (k for k in collections if any((k / "warc").glob("imported-*")))
            return next((f"{k} may be made from" for k in importers if _predates(path, k)), None)
    return "is another tool's web archive"


def _host_lists(folder: Path) -> Iterable[str]:
    return read_manifest(folder).get("settings", {}).get("HOST_LISTS") or ()


def _is_rank_file(path: Path) -> bool:
    with suppress(UserError):
        return bool(look_up(path, ()))
    return False


def _is_result(path: Path, head: str, folder: Path, columns: Sequence[str]) -> bool:
    """Whether a file has the form of our own output, and nothing says that it was an input too."""
    recorded = read_inputs(folder)
    if path.resolve().name in recorded.values() or _predates(path, folder):
        return False
    if _OUR_OPML.search(head):
        return True
    header = _header(path, head)
    extra = read_manifest(folder).get("extra_columns", ())
    if len(header) >= _WIDE_TABLE_COLUMNS:
        return set(header) <= {*columns, *BY_NAME, *OWN_NAMES, *OF_A_MODEL, *extra}
    return header == list(columns) and bool(header and (recorded or set(header) - _SEED_COLUMNS))


def _header(path: Path, head: str) -> list[str]:
    if "xl/workbook.xml" not in _packed_names(path):
        return head.partition("\n")[0].strip().split(",")
    import openpyxl

    with path.open("rb") as file, suppress(zipfile.BadZipFile, KeyError, ValueError, SyntaxError):
        sheets = openpyxl.load_workbook(file, read_only=True).worksheets
        if len(sheets) == 1:
            return list(map(str, next(sheets[0].iter_rows(values_only=True), ())))
    return []


def _predates(path: Path, folder: Path) -> bool:
    """Whether a file is older than a collection that has no record of its inputs."""
    starts = [
        datetime.strptime(found[0], "%Y%m%d%H%M%S").replace(tzinfo=UTC).timestamp()
        if (found := re.search(r"(?<=^blogquality-)\d{14}", name))
        else (folder / "warc" / name).stat().st_mtime
        for name in warc_files(folder / "warc")
    ]
    return not read_inputs(folder) and path.stat().st_mtime < min(starts, default=0)


def _lists_seeds(path: Path, folder: Path) -> bool:
    def key(text: str) -> str | None:
        return urls.identity(url) if (url := typed_url(text.strip())) else None

    seeds = set(map(key, read_seed_list(folder))) - {None}
    with suppress(UserError):
        return any(key(line.text) in seeds for line in read_seed_file(path))
    return False
