"""The outcome record, which commits a visit. docs/collection.md gives its format."""

import json
from dataclasses import asdict, dataclass, field
from datetime import datetime
from typing import Any, NamedTuple, Self

from blogquality.analysis.similarity.fingerprint import Fingerprint
from blogquality.blog.links import Citation, LinkKind
from blogquality.errors import Cause, Refusal, UserError
from blogquality.features.column import Value
from blogquality.posts.marks import EntryMark
from blogquality.storage import warc
from blogquality.storage.fetch import Origin, refusal_from_json, refusal_to_json
from blogquality.storage.harvests import HarvestBatch
from blogquality.storage.redaction import redact_outcome
from blogquality.storage.seed import Seed

FORMAT = 3
"""Format 2 adds `harvest`, and a fetch's `source`, `requested` and `earlier`.

Format 3 adds `owner`, `disowns`, `archive`, `survey`, and a harvest's `is_processed`.
"""


class Alert(NamedTuple):
    """A change that `watch` reports, such as `died`. docs/watching.md lists the kinds."""

    kind: str
    detail: str


@dataclass
class Outcome:
    """How one visit ended: its row or its rejection, and the list of what it fetched."""

    seed: Seed
    at: datetime
    """When the visit began."""
    url: str | None = None
    """The blog's home page, or else the URL at which the visit ended."""
    rejection: Refusal | None = None
    duplicate_of: str | None = None
    features: dict[str, Value] | None = None
    """Also kept for a duplicate, which the final tables may yet prefer to its original."""
    evidence: dict[str, list[str]] = field(default_factory=dict)
    fingerprints: dict[str, Fingerprint] = field(default_factory=dict)
    fetches: list[dict[str, Any]] = field(default_factory=list)
    is_partial: bool = False
    """Whether something failed that a later visit may well get."""
    redirected_from: str | None = None
    """The URL that led to `url` by a temporary redirect, and so the one to ask for again."""
    citations: list[Citation] = field(default_factory=list)
    was_public: bool = False
    """True if any URL came from a public site; its links may not lead to local addresses."""
    post_times: list[int] = field(default_factory=list)
    entries: list[EntryMark] | None = None
    """Those of the feed, if it was read; from `watch` also those that have left it lately."""
    importance: float | None = None
    """Of what has changed since the last visit; None unless the blog is being watched."""
    new_posts: int = 0
    edited_posts: int = 0
    alerts: list[Alert] = field(default_factory=list)
    pending: list[str] = field(default_factory=list)
    """New posts that are yet to be archived."""
    is_stale: bool = False
    """Whether the blog has changed, and is yet to be measured again."""
    owner: str | None = None
    """`other` if the site is in other hands, `unclear` if it may be, and `same` if it is back."""
    disowns: list[str] = field(default_factory=list)
    """The ids of the visits that a merge has found to be of a new owner's site."""
    harvest: HarvestBatch | None = None
    archive: str | None = None
    """The web archive that it read in place of the live web."""
    survey: dict[str, Any] = field(default_factory=dict)
    """A page of that archive's index, or the span in which the site was the blog."""
    id: str = field(default_factory=warc.new_id)
    kind: str = "full"

    @property
    def exchanges(self) -> list[dict[str, Any]]:
        """An entry for each request that was made, also for one that a middleware repeated."""
        entries = (entry for fetch in self.fetches for entry in (*fetch.get("earlier", ()), fetch))
        return [entry for entry in entries if entry.get("source") != Origin.CONVERSION]

    @property
    def requests(self) -> int:
        """What a replay sought in vain in its archive is no request."""
        return sum(
            fetch.get("requests", fetch.get("failure", {}).get("reason") != Cause.NOT_ARCHIVED)
            for fetch in self.exchanges
        )

    def record(self, warcinfo_id: str) -> bytes:
        fields = {
            "WARC-Type": "metadata",
            "WARC-Record-ID": self.id,
            "WARC-Date": warc.format_time(self.at),
            "WARC-Target-URI": self.url or self.seed.url,
            "WARC-Warcinfo-ID": warcinfo_id,
            "Content-Type": "application/json",
        }
        data: dict[str, Any] = {
            "format": FORMAT,
            "visit": {"id": self.id, "kind": self.kind, "at": warc.format_time(self.at)},
            "seed": asdict(self.seed),
            "url": self.url,
            "rejection": refusal_to_json(self.rejection) if self.rejection else None,
            "duplicate_of": self.duplicate_of,
            "partial": self.is_partial,
            "features": self.features,
            "evidence": self.evidence,
            "fingerprints": {view: mark.to_json() for view, mark in self.fingerprints.items()},
            "fetches": self.fetches,
            "links": self.citations,
            "public": self.was_public,
            "post_times": self.post_times,
        }
        if self.redirected_from:
            data["redirected_from"] = self.redirected_from
        if self.entries is not None:
            data["entries"] = self.entries
        if self.owner:
            data["owner"] = self.owner
        if self.disowns:
            data["disowns"] = self.disowns
        if self.archive:
            data["archive"] = self.archive
        if self.survey:
            data["survey"] = self.survey
        if self.harvest:
            data["harvest"] = self.harvest.to_json()
        if self.importance is not None:
            data["change"] = {
                "importance": self.importance,
                "new_posts": self.new_posts,
                "edited_posts": self.edited_posts,
                "alerts": self.alerts,
                "pending": self.pending,
                "stale": self.is_stale,
            }
        text = json.dumps(data, ensure_ascii=False, allow_nan=False, separators=(",", ":"))
        return warc.pack(fields, text.encode(errors="replace"))

    @classmethod
    def parse(cls, record: warc.Record) -> Self | None:
        """None if the record is no outcome."""
        kind = record.fields.get("WARC-Type"), record.fields.get("Content-Type")
        if kind != ("metadata", "application/json") or not record.block.startswith(b'{"format":'):
            return None
        data = json.loads(record.block)
        if data["format"] > FORMAT:
            raise UserError(
                f"the archive has format {data['format']}; upgrade blogquality to read it"
            )
        redact_outcome(data)
        change = data.get("change", {})
        return cls(
            seed=Seed(**data["seed"]),
            at=datetime.fromisoformat(data["visit"]["at"]),
            url=data["url"],
            rejection=refusal_from_json(data["rejection"]),
            duplicate_of=data["duplicate_of"],
            features=data["features"],
            evidence=data["evidence"],
            fingerprints={k: Fingerprint.from_json(v) for k, v in data["fingerprints"].items()},
            fetches=data["fetches"],
            is_partial=data["partial"],
            citations=[
                Citation(u, LinkKind(kind), votes) for u, kind, votes in data.get("links", ())
            ],
            was_public=data.get("public", False),
            post_times=data.get("post_times", []),
            redirected_from=data.get("redirected_from"),
            entries=[EntryMark(*mark) for mark in data["entries"]] if "entries" in data else None,
            edited_posts=change.get("edited_posts", 0),
            importance=change.get("importance"),
            new_posts=change.get("new_posts", 0),
            alerts=[Alert(*alert) for alert in change.get("alerts", ())],
            pending=change.get("pending", []),
            is_stale=change.get("stale", False),
            harvest=HarvestBatch.from_json(data["harvest"]) if "harvest" in data else None,
            archive=data.get("archive"),
            survey=data.get("survey", {}),
            owner=data.get("owner"),
            disowns=data.get("disowns", []),
            id=data["visit"]["id"],
            kind=data["visit"]["kind"],
        )
