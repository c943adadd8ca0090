"""Read other tools' archives, import them, and merge collections."""

import logging
import os
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from blogquality.storage.capture import Capture
from blogquality.storage.importing.intake import (
    ImportSummary,
    archives_in,
    captures_in,
    import_archives,
)
from blogquality.storage.inputs import record_inputs
from blogquality.storage.merging import merge

logger = logging.getLogger(__name__)


def read_archive(path: str | os.PathLike[str]) -> Iterator[Capture]:
    """The captures of a WARC, ARC or WACZ file, streamed. Damage is logged, and skipped."""
    return captures_in(Path(path), lambda damage: logger.warning("%s", damage))


def import_into(folder: Path, archives: Sequence[Path]) -> ImportSummary:
    """Import archives into a collection, and write the CDXJ index that replay tools read."""
    from blogquality.storage.index import cdxj
    from blogquality.storage.index.store import Index

    summary = import_archives(archives, folder)
    record_inputs(folder, archives_in(archives))
    with Index(folder) as index:
        cdxj.write_cdxj(index, index.home / cdxj.FILE)
    return summary


@dataclass(frozen=True)
class MergeSummary:
    """What a collection holds after a merge, and what the user should know of it."""

    blogs: int
    rejected: Counter[str]
    """The number of seeds without a row, by reason."""
    label_conflicts: dict[str, list[str]]
    """For a seed or a blog that had several labels, those labels. The first was kept."""
    warnings: list[str]


def merge_into(folder: Path, sources: Sequence[Path]) -> MergeSummary:
    """Join collections in `folder`, with each blog once."""
    merged = merge(sources, folder)
    reasons = Counter(str(verdict.reason) for verdict in merged.verdicts if verdict.reason)
    blogs = len(merged.verdicts) - reasons.total()
    return MergeSummary(blogs, reasons, merged.conflicts, merged.warnings)
