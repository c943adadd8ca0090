"""Give labels and take them back, with number keys that keep their meaning."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from blogquality.analysis.learning.labels import leaning_of
from blogquality.errors import UserError
from blogquality.extract.text.words import squeeze
from blogquality.storage.labels import ReviewLabels, label_key, spellings_of
from blogquality.storage.review import ReviewState, UndoStep

KEYS = 9
LABEL_CHARS = 60


class Action(NamedTuple):
    """What was done about a blog, which is named by its key."""

    kind: Literal["given", "repeated", "undone"]
    blog: str
    label: str


class Labelling:
    """A collection's review. All that it does is on disk when a method returns.

    `used` are the labels that the collection's blogs and its model have.
    """

    def __init__(self, folder: Path) -> None:
        self.reviewed, self._state = ReviewLabels(folder), ReviewState.read(folder)

    @property
    def good(self) -> str | None:
        """The label that the user has called the good one."""
        return self._state.good

    def keys(self, used: Iterable[str]) -> list[str]:
        """The label of each number key. One that has none yet takes the first that is free."""
        keys = list(self._state.keys)
        waiting = sorted(spellings_of(used).values(), key=lambda k: (-leaning_of(k), k))
        if not keys and len(waiting) < 2:
            waiting = ["good", "bad", *waiting]
        for label in waiting:
            _assign(keys, label)
        return keys

    def give(self, blog: str, typed: str, used: Sequence[str]) -> Action:
        """Label a blog. To give it the label that it has is no step, so one undo takes it back."""
        keys = self.keys(used)
        label = _spelt(typed, [*used, *keys])
        before = self.reviewed.labels.get(blog)
        if before and label_key(before) == label_key(label):
            return Action("repeated", blog, label)
        _assign(keys, label)
        self._state.keys = keys
        self._state.steps.append(UndoStep(blog, before, label))
        self._state.save()
        self.reviewed.set(blog, label)
        return Action("given", blog, label)

    def undo(self) -> Action | None:
        """Take back the last label. Where no step is on record, the seed's label returns."""
        labels, steps = self.reviewed.labels, self._state.steps
        while steps and labels.get(steps[-1].blog) != steps[-1].after:  # as after a merge
            steps.pop()
        unrecorded = (UndoStep(k, None, label) for k, label in reversed(labels.items()) if label)
        step = steps.pop() if steps else next(unrecorded, None)
        if step is None:
            return None
        self.reviewed.set(step.blog, step.before)
        self._state.save()
        return Action("undone", step.blog, step.after)

    def choose_good(self, typed: str, used: Sequence[str]) -> None:
        self._state.good = _spelt(typed, [*used, *self._state.keys]) if typed else None
        self._state.save()

    def choose_keys(self, typed: Sequence[str], used: Sequence[str]) -> None:
        keys = [text.strip() and _spelt(text, used) for text in typed[:KEYS]]
        if len(spellings_of(keys)) < sum(map(bool, keys)):
            raise UserError("two keys have the same label; give each its own")
        self._state.keys = keys
        self._state.save()


def _spelt(typed: str, known: Sequence[str]) -> str:
    text = squeeze(typed)
    if not label_key(text) or len(text) > LABEL_CHARS:
        raise UserError(f"a label has from 1 to {LABEL_CHARS} characters")
    return spellings_of(known).get(label_key(text), text)


def _assign(keys: list[str], label: str) -> None:
    if label_key(label) in spellings_of(keys):
        return
    if "" in keys:
        keys[keys.index("")] = label
    elif len(keys) < KEYS:
        keys.append(label)
