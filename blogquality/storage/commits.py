"""Find the committed visits in a collection's WARC files, and cut off what was never committed."""

import logging
import math
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from functools import lru_cache
from pathlib import Path
from typing import Self

from blogquality.analysis.similarity.fingerprint import Fingerprint
from blogquality.errors import Cause, Refusal, harmless
from blogquality.extract import urls
from blogquality.features import COLUMNS
from blogquality.storage import warc
from blogquality.storage.outcome import Outcome
from blogquality.storage.seed import Seed
from blogquality.storage.sightings import Sighting

logger = logging.getLogger(__name__)
SOFTWARE = "blogquality"
OWN_FILES = f"{SOFTWARE}-*.warc.gz"
IMPORTED_FILES = "imported-*.warc.gz"
SAMPLE_ROLES = (
    *("comments feed", "post", "topic index", "topic", "blogroll"),
    *("lifetime", "lifetime feed"),
)
_FEED_WORTH = 1_000
_BUILT_IN = frozenset(column.name for column in COLUMNS)


def warc_files(folder: Path) -> dict[str, int]:
    """Their sizes by name."""
    paths = (path for pattern in (OWN_FILES, IMPORTED_FILES) for path in folder.glob(pattern))
    return {path.name: path.stat().st_size for path in sorted(paths)}


@dataclass(frozen=True, slots=True)
class Commit:
    """What memory keeps of an outcome: enough to resume and to fold, and where the rest lies."""

    seed: Seed
    at: datetime
    id: str
    url: str | None
    rejection: Refusal | None
    duplicate_of: str | None
    is_measured: bool
    is_temporary: bool
    completeness: float
    """Infinite unless the visit is partial; then it grows with what the visit did get."""
    is_detour: bool
    """Whether only a temporary redirect from another site led to the blog."""
    was_reached: bool
    path: Path
    offset: int
    is_check: bool = False
    """Whether `watch` only looked for change. Such a visit counts for `site_status` alone."""
    is_batch: bool = False
    """Whether it is a batch of a harvest, and no visit."""
    sighting: Sighting | None = None
    disowns: Sequence[str] | None = field(default=None, compare=False)
    """The ids of the visits that do not count, being of a new owner's site."""
    extra_columns: frozenset[str] = frozenset()
    """The columns of its row that a user's pipeline or a model filled, if only with unknown."""
    kept_from: tuple["Commit", ...] = field(default=(), compare=False)
    """The seed's visits with the last values of extra columns that this one lacks, best first."""
    first: "Commit | None" = field(default=None, compare=False)
    """The seed's first visit with a row, if that is another one."""

    @classmethod
    def of(cls, outcome: Outcome, path: Path, offset: int) -> Self:
        rejection = outcome.rejection
        is_provisional = rejection is None or rejection.cause in (Cause.ALIAS, Cause.DUPLICATE)
        source = outcome.redirected_from
        is_detour = bool(
            source and outcome.url and urls.site_of(source) != urls.site_of(outcome.url)
        )
        return cls(
            seed=outcome.seed,
            at=outcome.at,
            id=outcome.id,
            url=outcome.url,
            rejection=rejection,
            duplicate_of=outcome.duplicate_of,
            is_measured=outcome.features is not None and is_provisional,
            is_temporary=outcome.is_partial
            or bool(rejection and (rejection.temporary or is_detour)),
            completeness=_completeness(outcome),
            is_detour=is_detour,
            was_reached=any("status" in fetch for fetch in outcome.exchanges)
            or bool(rejection and rejection.cause is Cause.RETRY_AFTER),
            path=path,
            offset=offset,
            is_check=outcome.kind == "check",
            is_batch=outcome.harvest is not None,
            sighting=Sighting.of(outcome),
            disowns=outcome.disowns or None,
            extra_columns=shared_names(frozenset(outcome.features or ()) - _BUILT_IN),
        )

    @property
    def identity(self) -> str | None:
        """The blog that the visit arrived at, if it arrived at one."""
        cause = self.rejection.cause if self.rejection else None
        is_blog = self.is_measured or cause in (Cause.ALIAS, Cause.FILTERED)
        return urls.identity(self.url) if self.url and is_blog else None

    @property
    def is_partial(self) -> bool:
        return self.completeness < math.inf

    @property
    def has_feed(self) -> bool:
        """False only if the visit is partial for lack of its feed."""
        return self.completeness >= _FEED_WORTH

    def load(self) -> Outcome:
        return load_outcome(self.path, self.offset)

    def load_row(self) -> Outcome:
        """The outcome, with the cells and the evidence that its row keeps from other visits."""
        outcome = self.load()
        for commit in self.kept_from:
            other, row = commit.load(), outcome.features or {}
            kept = {k: v for k, v in (other.features or {}).items() if k in commit.extra_columns}
            outcome.evidence |= {
                k: v for k, v in other.evidence.items() if k in kept and k not in row
            }
            outcome.features = row | {k: v for k, v in kept.items() if k not in row}
        return outcome

    def load_fingerprints(self) -> dict[str, Fingerprint]:
        """They would be most of a commit's memory, so they stay in the WARC file."""
        return self.load().fingerprints


@lru_cache(maxsize=64)
def shared_names(names: frozenset[str]) -> frozenset[str]:
    """One object for all commits that have these columns, to save memory."""
    return names


def _completeness(outcome: Outcome) -> float:
    if not (outcome.is_partial and outcome.features):
        return math.inf
    pages = {
        fetch["url"]
        for fetch in outcome.fetches
        if fetch.get("status") in (200, 304)
        and "failure" not in fetch
        and fetch["role"] in SAMPLE_ROLES
    }
    return len(pages) + _FEED_WORTH * (outcome.features.get("feed_status") == "ok")


def catalogue_of(path: Path) -> Path:
    """Where the list of a WARC file's commits is kept: see `catalogue.py`."""
    return path.parent.parent / "index" / "commits" / f"{path.name}.json"


def forget_catalogue(path: Path) -> None:
    """A file has turned out to be damaged, so the next run must read it whole."""
    with suppress(OSError):
        catalogue_of(path).unlink()


def load_outcome(path: Path, offset: int) -> Outcome:
    try:
        with path.open("rb") as file:
            outcome = Outcome.parse(warc.read_at(file, offset))
    except warc.DamagedRecord:
        forget_catalogue(path)
        raise
    assert outcome is not None
    return outcome


@dataclass
class SkippedRecords:
    """What reading a collection's WARC files had to skip."""

    is_found: bool = False
    seeds: dict[str, Seed] = field(default_factory=dict)
    """Those of the skipped visits whose outcomes can still be read."""


def read_commits(
    path: Path,
    *,
    mend: bool = False,
    on_record: Callable[[warc.Record], None] | None = None,
    damage: SkippedRecords | None = None,
) -> Iterator[Commit]:
    """The whole visits and batches of one file. `mend` cuts off the tail after the last of them.

    A visit with damage among its records counts as not made, so the next run makes it again.
    """
    committed = expected = 0
    damaged_at, is_foreign, damage = None, False, damage or SkippedRecords()
    with path.open("rb") as file:
        for record in warc.scan(file):
            if record.offset != expected:
                damaged_at, damage.is_found = expected, True
            if record.offset == 0:
                is_foreign = f"software: {SOFTWARE}/".encode() not in record.block
            expected = record.end
            if on_record:
                on_record(record)
            if outcome := Outcome.parse(record):
                if damaged_at is not None:
                    damage.seeds[outcome.seed.text] = outcome.seed
                    message = "%s is damaged at byte %d; a visit to %s is skipped"
                    logger.warning(message, path, damaged_at, harmless(outcome.seed.text))
                elif outcome.kind in ("full", "check") or outcome.harvest:
                    yield Commit.of(outcome, path, record.offset)
                committed, damaged_at = record.end, None
    if damaged_at is not None:
        logger.warning("%s is damaged at byte %d; its last visit is skipped", path, damaged_at)
    if mend and not is_foreign and committed < max(1, path.stat().st_size):
        logger.info("Cutting an unfinished visit from %s", path)
        damage.is_found = True
        if committed:
            os.truncate(path, committed)
        else:
            path.unlink()
