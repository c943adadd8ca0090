"""What a visit tells discovery."""

import json
from dataclasses import dataclass
from typing import Self

from blogquality.analysis.similarity.fingerprint import Fingerprint
from blogquality.blog.links import Citation, LinkKind
from blogquality.storage.commits import Commit


@dataclass(frozen=True)
class DiscoveryResult:
    """The part of an outcome that discovery chooses by. Machines share it through Redis."""

    url: str | None
    is_blog: bool
    is_measured: bool
    was_reached: bool
    was_public: bool
    score: float | None
    citations: list[Citation]
    fingerprints: dict[str, Fingerprint]

    @classmethod
    def of(cls, commit: Commit) -> Self:
        outcome = commit.load()
        row = outcome.features or {}
        score = row.get("score", row.get("judged_quality"))
        return cls(
            url=commit.url,
            is_blog=commit.identity is not None,
            is_measured=commit.is_measured,
            was_reached=commit.was_reached,
            was_public=outcome.was_public,
            score=score if isinstance(score, float) else None,
            citations=outcome.citations,
            fingerprints=outcome.fingerprints,
        )

    def to_json(self) -> str:
        return json.dumps(vars(self), default=Fingerprint.to_json, separators=(",", ":"))

    @classmethod
    def from_json(cls, text: str | bytes) -> Self:
        data = json.loads(text)
        data["citations"] = [
            Citation(url, LinkKind(k), votes) for url, k, votes in data["citations"]
        ]
        data["fingerprints"] = {
            k: Fingerprint.from_json(v) for k, v in data["fingerprints"].items()
        }
        return cls(**data)
