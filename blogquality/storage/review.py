"""What the app remembers of a review besides its labels: keys, the good label, what to undo."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, Self

from blogquality.storage.files import read_json, write_json

FORMAT = 2
_FILE = "state/review.json"
_MAX_STEPS = 1_000


class UndoStep(NamedTuple):
    """One label that was given: the blog's key, and its label from review before and after."""

    blog: str
    before: str | None
    after: str


@dataclass
class ReviewState:
    """The content of `state/review.json`. It is one folder's own, so no merge copies it."""

    folder: Path
    keys: list[str] = field(default_factory=list)
    """The label of each number key from 1 on; an empty string for a key that is free."""
    good: str | None = None
    steps: list[UndoStep] = field(default_factory=list)
    are_keys_chosen: bool = False
    """Whether the user has arranged the keys. Format 1 does not say."""

    @classmethod
    def read(cls, folder: Path) -> Self:
        data = read_json(folder / _FILE, FORMAT)
        steps = [UndoStep(*step) for step in data.get("steps", ())]
        are_keys_chosen = data.get("are_keys_chosen", False)
        return cls(folder, data.get("keys", []), data.get("good"), steps, are_keys_chosen)

    def save(self) -> None:
        data = {"format": FORMAT, "keys": self.keys, "good": self.good}
        data |= {"steps": self.steps[-_MAX_STEPS:], "are_keys_chosen": self.are_keys_chosen}
        write_json(self.folder / _FILE, data)
