"""List each WARC file's commits once, so that opening a collection reads only what is new."""

import math
from dataclasses import fields
from datetime import datetime
from pathlib import Path
from typing import Any

from blogquality.storage import memos
from blogquality.storage.commits import (
    BatchPlace,
    Commit,
    SkippedRecords,
    catalogue_of,
    read_commits,
    shared_names,
)
from blogquality.storage.fetch import refusal_from_json, refusal_to_json
from blogquality.storage.seed import Seed
from blogquality.storage.sightings import Sighting

Batches = list[tuple[str, BatchPlace]]
"""Those of harvests, each after its blog's address."""
_FORMAT = 2
_PLAIN = (
    "id",
    "url",
    "duplicate_of",
    "is_measured",
    "is_temporary",
    "is_detour",
    "was_reached",
    "offset",
    "is_check",
)


def commits_in(path: Path, damage: SkippedRecords, *, mend: bool) -> tuple[list[Commit], Batches]:
    """What `read_commits` finds. With `mend`, which needs the lock, a sound file's are kept."""
    if kept := memos.recall(catalogue_of(path), _stamp(path)):
        places = [(k, BatchPlace(datetime.fromisoformat(at), path, n)) for k, at, n in kept[1]]
        return [_from_json(data, path) for data in kept[0]], places
    batches, own = Batches(), SkippedRecords()
    commits = list(
        read_commits(
            path,
            mend=mend,
            damage=own,
            on_batch=lambda k, place: batches.append((k.url or "", place)),
        )
    )
    damage.is_found |= own.is_found
    damage.seeds |= own.seeds
    if mend and not own.is_found:
        listed = [(home, place.at.isoformat(), place.offset) for home, place in batches]
        memos.keep(catalogue_of(path), _stamp(path), [list(map(_to_json, commits)), listed])
    return commits, batches


def _stamp(path: Path) -> str:
    """The time of the last change is one that no program can set back."""
    status = path.stat()
    return f"{_FORMAT} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


def _to_json(commit: Commit) -> list[Any]:
    rejection = refusal_to_json(commit.rejection) if commit.rejection else None
    completeness = commit.completeness if commit.is_partial else None
    plain = (getattr(commit, name) for name in _PLAIN)
    seed = [getattr(commit.seed, field.name) for field in fields(Seed)]
    seen = commit.sighting and [commit.sighting.seen_at.isoformat(), commit.sighting.status]
    extras = sorted(commit.extra_columns)
    return [seed, commit.at.isoformat(), rejection, completeness, seen, extras, *plain]


def _from_json(data: list[Any], path: Path) -> Commit:
    seed, time, rejection, completeness, seen, extras, *plain = data
    at = datetime.fromisoformat(time)
    return Commit(
        seed=Seed(*seed),
        at=at,
        rejection=refusal_from_json(rejection),
        completeness=math.inf if completeness is None else completeness,
        path=path,
        sighting=seen and Sighting(min(at, datetime.fromisoformat(seen[0])), at, seen[1]),
        extra_columns=shared_names(frozenset(extras)),
        **dict(zip(_PLAIN, plain, strict=True)),
    )
