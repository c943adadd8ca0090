"""What every source of visits offers, and the plain description of a visit that it gives."""

from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any, NamedTuple, Self

from blogquality.crawling.sink import CommittedVisit
from blogquality.crawling.visit.visit import Visit
from blogquality.storage.seed import Seed

_NO_DETAILS: Mapping[str, Any] = {}
"""Shared by the many first visits that may wait."""


@dataclass(frozen=True, slots=True)
class VisitSpec:
    """A visit that is yet to be made, as JSON data, so that a worker or Redis can carry it."""

    seed: Seed
    kind: str = "visit"
    """Chooses the class that makes it: see `executor.py`."""
    details: Mapping[str, Any] = field(default_factory=lambda: _NO_DETAILS)
    """Whatever else that kind needs to know. With `archive`, it reads from that web archive."""

    def ranked(self, rank: int) -> Self:
        """With its seed's rank as the seed's position, for a process that has not seen the list."""
        return replace(self, seed=replace(self.seed, position=rank))

    def to_json(self) -> dict[str, Any]:
        """A first visit is its seed's fields alone, since Redis may hold millions of them."""
        is_plain = self.kind == "visit" and not self.details
        rest = {} if is_plain else {"kind": self.kind, "details": self.details}
        return asdict(self.seed) | rest

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        fields = dict(data)
        kind, details = fields.pop("kind", "visit"), fields.pop("details", {})
        return cls(Seed(**fields), kind, details)


class Progress(NamedTuple):
    """How many of a source's visits are done, and how many it has in all."""

    done: int
    total: int


class VisitSource(ABC):
    """A supply of visits. A run iterates over it once, after it has opened its sink."""

    @abstractmethod
    def __aiter__(self) -> AsyncIterator[VisitSpec]:
        """The visits to make. The next is asked for only when there is room for it."""

    def admit(self, visit: Visit) -> Sequence[Visit]:
        """The visits to commit now that this one has ended. A source may hold some back."""
        return [visit]

    def done(self, receipt: CommittedVisit) -> None:  # noqa: B027
        """Hear that one of them is committed."""

    def progress(self) -> Progress:
        return Progress(0, 0)

    async def grant(self, seed: Seed, requests: int) -> int:
        """How many of the further requests that a visit asks for it may make."""
        return requests

    async def close(self) -> None:  # noqa: B027
        """The run ends, whether or not all visits were made."""
