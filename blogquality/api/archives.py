"""Read other tools' archives, and import them."""

import logging
import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from blogquality.storage.capture import Capture
from blogquality.storage.importing.intake import (
    ImportSummary,
    archives_in,
    captures_in,
    import_archives,
)
from blogquality.storage.inputs import record_inputs

logger = logging.getLogger(__name__)


def read_archive(path: str | os.PathLike[str]) -> Iterator[Capture]:
    """The captures of a WARC, ARC or WACZ file, streamed. Damage is logged, and skipped."""
    return captures_in(Path(path), lambda damage: logger.warning("%s", damage))


def import_into(folder: Path, archives: Sequence[Path]) -> ImportSummary:
    """Import archives into a collection, and write the CDXJ index that replay tools read."""
    from blogquality.exports import cdxj
    from blogquality.exports.selection import Selection

    summary = import_archives(archives, folder)
    record_inputs(folder, archives_in(archives))
    selection = Selection([folder])
    with selection.opened:
        cdxj.write(selection, selection.index.home / "captures.cdxj")
    return summary
