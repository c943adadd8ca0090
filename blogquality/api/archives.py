"""Read other tools' archives, and import them or a folder of saved pages."""

import logging
import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from blogquality.errors import UserError
from blogquality.extract.typed_urls import typed_url
from blogquality.storage.capture import Capture
from blogquality.storage.importing.intake import (
    ImportSummary,
    archives_in,
    captures_in,
    import_archives,
)
from blogquality.storage.inputs import record_inputs

if TYPE_CHECKING:
    from blogquality.storage.importing.folders.intake import FolderSummary

logger = logging.getLogger(__name__)


def read_archive(path: str | os.PathLike[str]) -> Iterator[Capture]:
    """The captures of a WARC, ARC or WACZ file, streamed. Damage is logged, and skipped."""
    return captures_in(Path(path), lambda damage: logger.warning("%s", damage))


def import_into(folder: Path, archives: Sequence[Path]) -> ImportSummary:
    """Import archives into a collection, and write the CDXJ index that replay tools read."""
    summary = import_archives(archives, folder)
    record_inputs(folder, archives_in(archives))
    _write_cdxj(folder)
    return summary


def import_saved_pages(
    folder: Path, sources: Sequence[Path], url: str, *, keep_all: bool = False
) -> "FolderSummary":
    """Import a folder of a blog's saved pages into a collection, and count the blog's posts."""
    from blogquality.storage.importing.folders.intake import import_folder
    from blogquality.storage.index.holdings import BlogHoldings
    from blogquality.storage.index.posts import stored_heads
    from blogquality.storage.index.store import Index

    if not (home := typed_url(url.strip())):
        raise UserError("--url takes the blog's own address, such as https://example.com/blog/")
    if missing := [path for path in sources if not path.exists()]:
        raise UserError(f"no folder {missing[0]}; check the path")
    if len(sources) > 1 or not sources[0].is_dir():
        raise UserError("--url goes with one folder of saved pages; leave it out for WARC files")
    if sources[0].resolve() == folder.resolve():
        raise UserError(f"{folder} holds the saved pages; name another folder with --out")
    summary = import_folder(sources[0], home, folder, BlogHoldings, keep_all=keep_all)
    _write_cdxj(folder)
    with Index(folder, is_frugal=True) as index:
        summary.posts = sum(1 for _ in stored_heads(index, [summary.blog]))
    return summary


def _write_cdxj(folder: Path) -> None:
    from blogquality.exports import cdxj
    from blogquality.exports.selection import Selection

    selection = Selection([folder])
    with selection.opened:
        cdxj.write(selection, selection.index.home / "captures.cdxj")
