"""From all committed visits to one verdict for each seed, whatever order they arrived in."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import chain
from operator import attrgetter
from pathlib import Path
from typing import Self

from blogquality.analysis.similarity.index import DuplicateIndex, DuplicateRule
from blogquality.errors import Cause
from blogquality.extract import urls
from blogquality.features.status import HIJACKED, LIVE
from blogquality.storage.catalogue import commits_in
from blogquality.storage.commits import OWN_FILES, Commit, SkippedRecords
from blogquality.storage.sightings import Sighting, latest_of_each, status_after

_WRITTEN = attrgetter("at", "path", "offset")


@dataclass(frozen=True, slots=True)
class Verdict:
    """What the tables say of one seed: a row, or a rejection with its reason."""

    commit: Commit
    label: str
    reason: Cause | None = None
    """None for a blog that has a row."""
    detail: str = ""
    duplicate_of: str = ""


class CurrentCommits(dict[str, Commit]):
    """The visit that counts for each seed's text: the latest, unless it is worse.

    A rejection never replaces a row, and a partial visit only one that got no more. The other
    visits still count for the site's status, and for extra columns that the row's visit lacks.
    """

    def __init__(self) -> None:
        super().__init__()
        self.damage = SkippedRecords()
        self._batches: dict[str, list[Commit]] = {}
        self._disowned: set[str] = set()
        self._homes: dict[str, set[str]] = {}
        """For a seed's text, the blogs under which it has batches."""
        self._sightings: dict[str, tuple[Sighting, ...]] = {}
        """Of the seeds that have had more than one visit."""

    @classmethod
    def read(cls, folder: Path, *, mend: bool = False) -> Self:
        commits = cls()
        files = sorted((folder / "warc").glob(OWN_FILES))
        commits.add(*(k for file in files for k in commits_in(file, commits.damage, mend=mend)))
        return commits

    def batches_of(self, home_url: str | None, seed: str = "") -> list[Commit]:
        """The batches of all harvests of the blog at this URL, oldest first.

        With its seed's text, those at the URLs that it has moved from or to count too.
        """
        homes = {urls.identity(home_url), *self._homes.get(seed, ())} if home_url else ()
        return sorted((k for home in homes for k in self._batches.get(home, ())), key=_WRITTEN)

    def batches_by_seed(self) -> dict[str, list[Commit]]:
        """The batches of each seed's text, oldest first, also those from before its blog moved."""
        found: dict[str, list[Commit]] = {}
        for batch in sorted(chain(*self._batches.values()), key=_WRITTEN):
            found.setdefault(batch.seed.text, []).append(batch)
        return found

    def add(self, *commits: Commit) -> None:
        """A commit that disowns others must come with them or before them."""
        self._disowned.update(visit for new in commits for visit in new.disowns or ())
        for new in commits:
            if not self.counts(new):
                continue
            if new.is_batch:
                self._batches.setdefault(home := urls.identity(new.url or ""), []).append(new)
                self._homes.setdefault(new.seed.text, set()).add(home)
                if not new.sighting:
                    continue
            text, has_no_row = new.seed.text, new.is_check or new.is_batch
            if has_no_row or text in self:
                self._sightings[text] = latest_of_each([*self._sightings_of(text), new.sighting])
            if has_no_row:
                continue
            old = self.get(text, new)
            last, *others = sorted((old, *old.kept_from, new), key=_worth, reverse=True)
            first = min(
                old.first or old, new, key=lambda c: (not c.is_measured, c.is_detour, c.at, c.id)
            )
            is_another = first.is_measured and first.id != last.id
            last = replace(last, first=first) if is_another else last
            kept_from = _filling_gaps(last, others)
            self[text] = last if kept_from == last.kept_from else replace(last, kept_from=kept_from)

    def counts(self, commit: Commit) -> bool:
        """False for a visit that a merge has found to be of a new owner's site."""
        return commit.id not in self._disowned

    def _sightings_of(self, text: str) -> list[Sighting | None]:
        return [*self._sightings.get(text, ()), self[text].sighting if text in self else None]

    def is_hijacked(self, commit: Commit) -> bool:
        """By the visits to its seed, so also for a blog that has no row."""
        return status_after(self._sightings_of(commit.seed.text)) == HIJACKED

    def changes_status(self, commit: Commit) -> bool:
        """Whether adding this visit would give its seed another `site_status`."""
        known = self._sightings_of(commit.seed.text)
        return status_after(known) != status_after([*known, commit.sighting])

    def statuses(self) -> dict[str, str]:
        """The `site_status` of each measured blog that is not live, by the blog's identity.

        The visits of all seeds that led to a blog's URL count.
        """
        seen: dict[str | None, list[Sighting | None]] = {
            commit.identity: [] for commit in self.values() if commit.is_measured
        }
        for text, commit in self.items():
            if commit.url and (blog := urls.identity(commit.url)) in seen:
                seen[blog] += self._sightings_of(text)
        found = ((blog, status_after(sightings)) for blog, sightings in seen.items())
        return {blog: status for blog, status in found if blog and status != LIVE}


def _worth(commit: Commit) -> tuple[bool, bool, float, datetime, str]:
    """A row from a web archive has no sighting, and replaces none from the live web."""
    is_live_row = commit.is_measured and commit.sighting is not None
    return commit.is_measured, is_live_row, commit.completeness, commit.at, commit.id


def _filling_gaps(current: Commit, others: Iterable[Commit]) -> tuple[Commit, ...]:
    """Of some visits, best first, each that has an extra column which all better ones lack."""
    kept, filled = list[Commit](), current.extra_columns
    for commit in others:
        if commit.is_measured and not commit.extra_columns <= filled:
            kept.append(replace(commit, first=None, kept_from=()))
            filled |= commit.extra_columns
    return tuple(kept)


def in_list_order(commits: Iterable[Commit], labels: Mapping[str, str]) -> list[Commit]:
    """By the collection's seed list, or else by the position that each visit recorded."""
    ordered = list(commits)
    ranks = dict.fromkeys((commit.seed.text for commit in ordered), len(labels))
    ranks.update((text, n) for n, text in enumerate(labels) if text in ranks)
    return sorted(ordered, key=lambda c: (ranks[c.seed.text], c.seed.position, c.seed.text))


def fold(
    commits: Iterable[Commit], labels: Mapping[str, str], rule: DuplicateRule
) -> Iterator[Verdict]:
    """Among aliases and near-duplicates the earliest-listed seed wins.

    `commits` has one visit for each seed, and `labels` the seed list in its order.
    """
    ordered = in_list_order(commits, labels)
    holders = blog_holders(ordered)
    kept: DuplicateIndex[Commit] = DuplicateIndex(rule)
    for commit in ordered:
        label = labels.get(commit.seed.text, commit.seed.label)
        holder = holders.get(commit.identity or "", commit)
        if holder is not commit:
            detail = f"the same blog as the seed {holder.seed.text}"
            yield Verdict(commit, label, Cause.ALIAS, detail, holder.url or "")
        elif not commit.is_measured:
            assert commit.rejection
            yield Verdict(commit, label, commit.rejection.cause, commit.rejection.detail)
        elif (
            commit.rejection
            and urls.identity(commit.duplicate_of or commit.url or "") not in holders
        ):
            # The original is in another worker's folder.
            yield Verdict(
                commit, label, Cause.DUPLICATE, commit.rejection.detail, commit.duplicate_of or ""
            )
        elif matches := kept.matches(fingerprints := commit.load_fingerprints()):
            original = matches[0].original.url or ""
            yield Verdict(commit, label, Cause.DUPLICATE, matches[0].describe(original), original)
        else:
            kept.add(commit, fingerprints)
            if commit.first:  # a copy stays one when its original goes on writing
                kept.add(commit, commit.first.load_fingerprints())
            yield Verdict(commit, label)


def is_shortcut(commit: Commit) -> bool:
    """Whether the visit stopped at the home page, because an earlier seed had led there."""
    return not commit.is_measured and bool(
        commit.rejection and commit.rejection.cause is Cause.ALIAS
    )


def blog_holders(ordered: Iterable[Commit]) -> dict[str, Commit]:
    """For each blog, the first of its visits that went all the way, and not by a detour."""
    holders: dict[str, Commit] = {}
    for commit in sorted(ordered, key=lambda commit: commit.is_detour):
        if (identity := commit.identity) and not is_shortcut(commit):
            holders.setdefault(identity, commit)
    return holders
