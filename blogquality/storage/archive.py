"""Read a collection's WARC files back, visit by visit, without changing them."""

import uuid
from collections.abc import Container, Iterator
from dataclasses import replace
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any

from blogquality.analysis.similarity.fingerprint import Fingerprint
from blogquality.errors import Cause, Refusal, UserError
from blogquality.extract import urls
from blogquality.storage import warc
from blogquality.storage.capture import Capture
from blogquality.storage.commits import IMPORTED_FILES, Commit, read_commits
from blogquality.storage.fetch import Fetch, Origin, Retrieval, refusal_from_json
from blogquality.storage.fold import CurrentCommits, blog_holders, in_list_order, is_shortcut
from blogquality.storage.folder import read_manifest
from blogquality.storage.outcome import Outcome
from blogquality.storage.seed import Seed
from blogquality.storage.state import read_seed_list

_FIRST = "first "


class Archive:
    """The recorded visits of a collection, its `warc` folder or one WARC file, for a replay."""

    def __init__(self, path: Path) -> None:
        if not path.exists():
            raise UserError(f"nothing to replay at {path}; give a collection's folder")
        inside = sorted([*path.glob("*.warc.gz"), *path.glob("warc/*.warc.gz")])
        files = [path] if path.is_file() else inside
        self._responses: dict[str, tuple[Path, int | None, int]] = {}
        self._commits, found = CurrentCommits(), list[Commit]()
        for file in files:
            self._request: int | None = None
            found += read_commits(file, on_record=partial(self._locate, file))
        self._commits.add(*found)
        self.has_imports = path.is_dir() and any(file.match(IMPORTED_FILES) for file in files)
        if not self._commits and not self.has_imports:
            raise UserError(
                f"{path} holds no visits by blogquality; give a collection's folder, "
                "or take another tool's archive into one with blogquality import"
            )
        self.folder = files[0].resolve().parent.parent
        self.settings: dict[str, Any] = read_manifest(self.folder).get("settings", {})
        self._labels = read_seed_list(self.folder)
        ordered = in_list_order(self._commits.values(), self._labels)
        self._holders = blog_holders(ordered)
        self._by_url = {commit.seed.url: commit for commit in reversed(ordered)}
        self._seeds = [commit.seed for commit in ordered]
        self._statuses = self._commits.statuses()
        self._batches = self._commits.batches_by_seed()

    def site_status(self, url: str) -> str | None:
        """The status that the archive's visits leave the blog at this URL with, unless live."""
        return self._statuses.get(urls.identity(url))

    def _locate(self, file: Path, record: warc.Record) -> None:
        """A response directly follows its request, if it has one."""
        kind, record_id = record.fields.get("WARC-Type"), record.fields.get("WARC-Record-ID", "-")
        if kind in ("response", "conversion"):
            self._responses[record_id] = file, self._request, record.offset
        is_own_request = kind == "request" and not file.match(IMPORTED_FILES)
        self._request = record.offset if is_own_request else None

    def seeds(self, label: str = "") -> list[Seed]:
        def label_of(seed: Seed) -> str:
            return self._labels.get(seed.text, seed.label) or ("" if seed.depth else label)

        return [replace(s, position=n, label=label_of(s)) for n, s in enumerate(self._seeds)]

    def fetch_list(self, seed: Seed) -> list[dict[str, Any]]:
        """What the seed's visit fetched; for an alias, also what its blog's visit did."""
        commit = self._commits.get(seed.text) or self._by_url.get(seed.url)
        if commit is None:
            return []
        holder = self._holders.get(commit.identity or "") if is_shortcut(commit) else None
        return commit.load().fetches + (holder.load().fetches if holder else [])

    def first_fingerprints(self, seed: Seed) -> dict[str, Fingerprint]:
        """The fingerprints of a blog's first row, by which its copies stay copies in a replay."""
        commit = self._commits.get(seed.text)
        if commit is None:
            return {}
        first = commit.first.load_fingerprints() if commit.first else {}
        views = {_FIRST + view.removeprefix(_FIRST): mark for view, mark in first.items()}
        own = commit.load_fingerprints()
        return views | {k: v for k, v in own.items() if k.startswith(_FIRST)}

    def batches_of(self, seed: Seed, had: Container[str]) -> Iterator[tuple[Outcome, list[Fetch]]]:
        """The batches that harvested the seed's blog, to be stored anew, but for the ids in `had`.

        A copy's id follows from its original's, so a replay that was killed can go on.
        """
        commit = self._commits.get(seed.text) or self._by_url.get(seed.url)
        for batch in self._batches.get(commit.seed.text, ()) if commit else ():
            if (copy := f"<urn:uuid:{uuid.uuid5(uuid.NAMESPACE_URL, batch.id)}>") not in had:
                outcome = batch.load()
                fetches = [self.load(entry) for entry in outcome.fetches]
                roles = (entry["role"] for entry in outcome.fetches)
                entries = list(map(Fetch.to_json, fetches, roles))
                yield replace(outcome, id=copy, seed=seed, fetches=entries), fetches

    def load(self, entry: dict[str, Any]) -> Fetch:
        """An entry of a fetch list, as a fetch that can be stored anew."""
        failure = refusal_from_json(entry.get("failure"))
        fetch = Fetch(entry["url"], datetime.fromisoformat(entry["at"]), failure=failure)
        fetch.origin = Origin(entry["source"]) if "source" in entry else None
        fetch.requested, fetch.archive_requests = entry.get("requested"), entry.get("requests")
        if source := entry.get("retrieved_from"):
            fetch.provenance = Retrieval(source, datetime.fromisoformat(entry["retrieved_at"]))
        fetch.earlier = [self.load(each) for each in entry.get("earlier", ())]
        if place := self._responses.get(entry.get("refers_to") or entry.get("record_id", "")):
            with place[0].open("rb") as file:
                fetch.request = b"" if place[1] is None else warc.read_at(file, place[1]).block
                record = warc.read_at(file, place[2])
            fetch.response = Capture.of_record(record).response
            fetch.address = record.fields.get("WARC-IP-Address")
        elif failure is None:
            fetch.failure = Refusal(Cause.NOT_ARCHIVED, f"the record of {fetch.url} is missing")
        return fetch
