"""Join collections: their WARC files side by side, and one fold over them all."""

import shutil
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from blogquality.errors import Cause
from blogquality.storage.commits import OWN_FILES, Commit, read_commits
from blogquality.storage.files import PARTIAL, replacing_path
from blogquality.storage.fold import in_list_order
from blogquality.storage.folder import Collection, require_collection
from blogquality.storage.labels import label_key
from blogquality.storage.redaction import redacted_copy
from blogquality.storage.state import SEED_LIST, STATE_FILES, StateFile, read_seed_list


@dataclass
class MergeSummary:
    """What a collection holds after a merge, and what the user should know of it."""

    blogs: int = 0
    rejected: Counter[str] = field(default_factory=Counter)
    """The number of seeds without a row, by reason."""
    label_conflicts: dict[str, list[str]] = field(default_factory=dict)
    """For a seed or a blog that has several labels, those labels. The first one holds."""
    warnings: list[str] = field(default_factory=list)
    has_revisits: bool = False
    """Whether it has measured some blog more than once."""


def merge(sources: Sequence[Path], out: Path) -> MergeSummary:
    """Join collections in `out`, with each blog once. What `out` holds already comes first."""
    manifests, merged = [require_collection(source) for source in sources], MergeSummary()
    with Collection(out) as collection:
        _describe(collection, [m for m in (collection.manifest, *manifests) if m], merged)
        labels = dict(collection.labels)
        for source in sources:
            for text, label in _take_in(source, collection, merged).items():
                kept = labels[text] = labels.get(text) or label
                _note(merged, text, kept, label)
        collection.set_seed_list(labels)
        verdicts = collection.write_tables()
    merged.has_revisits = any(k.commit.first or k.reason is Cause.ALIAS for k in verdicts)
    rows = {v.commit.url: v.label for v in verdicts if v.reason is None}
    for verdict in verdicts:
        _note(merged, verdict.duplicate_of, rows.get(verdict.duplicate_of, ""), verdict.label)
    merged.rejected.update(str(verdict.reason) for verdict in verdicts if verdict.reason)
    merged.blogs = len(verdicts) - merged.rejected.total()
    return merged


def _note(merged: MergeSummary, what: str, kept: str, other: str) -> None:
    known = map(label_key, merged.label_conflicts.get(what, [kept]))
    if kept and other and label_key(other) not in known:
        merged.label_conflicts.setdefault(what, [kept]).append(other)


def _describe(
    collection: Collection, manifests: list[dict[str, Any]], merged: MergeSummary
) -> None:
    settings = manifests[0]["settings"]
    differing = sorted(
        {k for m in manifests for k, v in m["settings"].items() if settings.get(k) != v}
    )
    if differing:
        merged.warnings.append(f"The crawls differ in {', '.join(differing)}.")
    extras = {name: about for m in manifests for name, about in m["extra_columns"].items()}
    collection.manifest = {"extra_columns": extras}
    collection.describe(settings, ())


def _take_in(source: Path, collection: Collection, merged: MergeSummary) -> dict[str, str]:
    """Copy the source's files, and return its seeds' labels in their order."""
    commits: list[Commit] = []
    for file in _finished(source, "warc/*"):
        copy = collection.path / "warc" / file.name
        # WARC files only grow, so of two with one name the longer holds the other.
        if not copy.exists() or copy.stat().st_size < file.stat().st_size:
            _copy(file, copy)
        if copy.match(OWN_FILES):
            commits += (k for k in read_commits(copy, mend=True) if k.sighting or not k.is_batch)
    collection.commits.add(*commits)
    for file in _finished(source, "state/**/*"):
        copy = collection.path / file.relative_to(source)
        if file == source / SEED_LIST or file.name.startswith("."):
            continue
        if file.relative_to(source).as_posix() in STATE_FILES:
            StateFile(copy).take_in(StateFile(file))
        elif not copy.exists():
            _copy(file, copy)
        elif copy.read_bytes() != file.read_bytes():
            merged.warnings.append(f"Kept {copy} and not {file}, which differs.")
    listed = read_seed_list(source)
    unlisted = (c.seed for c in in_list_order(commits, listed) if c.seed.text not in listed)
    return listed | {seed.text: seed.label for seed in unlisted}


def _finished(folder: Path, pattern: str) -> list[Path]:
    return sorted(p for p in folder.glob(pattern) if p.is_file() and p.suffix != PARTIAL)


def _copy(file: Path, copy: Path) -> None:
    copy.parent.mkdir(parents=True, exist_ok=True)
    with replacing_path(copy) as partial:
        if file.match("warc/*.warc.gz"):
            with partial.open("wb") as out:
                out.writelines(redacted_copy(file, file.stat().st_size))
        else:
            shutil.copyfile(file, partial)
