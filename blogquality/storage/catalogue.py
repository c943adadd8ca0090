"""List each WARC file's commits once, so that opening a collection reads only what is new."""

from dataclasses import fields
from datetime import datetime
from pathlib import Path
from typing import Any

from blogquality.storage import memos
from blogquality.storage.commits import (
    Commit,
    SkippedRecords,
    catalogue_of,
    read_commits,
    shared_names,
)
from blogquality.storage.fetch import refusal_from_json, refusal_to_json
from blogquality.storage.seed import Seed
from blogquality.storage.sightings import Sighting

_FORMAT = 6
_CONVERTED = ("seed", "at", "rejection", "sighting", "extra_columns", "path", "kept_from", "first")
_PLAIN = [field.name for field in fields(Commit) if field.name not in _CONVERTED]
"""The fields of a commit that JSON holds as they are."""


def commits_in(path: Path, damage: SkippedRecords, *, mend: bool) -> list[Commit]:
    """What `read_commits` finds. With `mend`, which needs the lock, a sound file's are kept."""
    if (kept := memos.recall(catalogue_of(path), _stamp(path))) is not None:
        return [_from_json(data, path) for data in kept]
    own = SkippedRecords()
    commits = list(read_commits(path, mend=mend, damage=own))
    damage.is_found |= own.is_found
    damage.seeds |= own.seeds
    if mend and not own.is_found:
        memos.keep(catalogue_of(path), _stamp(path), list(map(_to_json, commits)))
    return commits


def _stamp(path: Path) -> str:
    """The time of the last change is one that no program can set back."""
    status = path.stat()
    return f"{_FORMAT} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


def _to_json(commit: Commit) -> list[Any]:
    rejection = refusal_to_json(commit.rejection) if commit.rejection else None
    plain = (getattr(commit, name) for name in _PLAIN)
    seed = [getattr(commit.seed, field.name) for field in fields(Seed)]
    seen = commit.sighting and [commit.sighting.seen_at.isoformat(), commit.sighting.status]
    extras = sorted(commit.extra_columns)
    return [seed, commit.at.isoformat(), rejection, seen, extras, *plain]


def _from_json(data: list[Any], path: Path) -> Commit:
    seed, time, rejection, seen, extras, *plain = data
    at = datetime.fromisoformat(time)
    return Commit(
        seed=Seed(*seed),
        at=at,
        rejection=refusal_from_json(rejection),
        path=path,
        sighting=seen and Sighting(min(at, datetime.fromisoformat(seen[0])), at, seen[1]),
        extra_columns=shared_names(frozenset(extras)),
        **dict(zip(_PLAIN, plain, strict=True)),
    )
