"""Give labels and take them back, with number keys that keep their meaning."""

from collections.abc import Container, Iterable, Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from blogquality.analysis.learning.labels import is_undecided, leaning_of, rejects
from blogquality.errors import UserError
from blogquality.extract.text.words import squeeze
from blogquality.storage.labels import ReviewLabels, label_key, spellings_of
from blogquality.storage.review import ReviewState, UndoStep

KEYS = 9
LABEL_CHARS = 60
_SUGGESTED = ["good", "bad"]


class ReviewAction(NamedTuple):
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

    def rejects(self, url: str, label: object) -> bool:
        """Whether a blog's label turns it down. A seed's label does so only by its name."""
        if not isinstance(label, str):
            return False
        return rejects(label, self.good if self.good and self.reviewed.has(url) else None)

    def keys(self, used: Iterable[str]) -> list[str]:
        """The label of each number key. `good` and `bad` are offered until others are used."""
        keys, in_use = list(self._state.keys), spellings_of(used)
        waiting = sorted(in_use.values(), key=lambda k: (-leaning_of(k), k))
        if not keys and len(waiting) < 2:
            return list(spellings_of([*_SUGGESTED, *waiting]).values())
        is_passed_over = keys[:2] == _SUGGESTED and in_use.keys().isdisjoint(_SUGGESTED)
        if is_passed_over and len(waiting) > 1 and not self._state.are_keys_chosen:
            del keys[:2]
        for label in waiting:
            self._assign(keys, label, in_use)
        return keys

    def _assign(self, keys: list[str], label: str, in_use: Container[str]) -> None:
        """Give a new label the key of an unused one that it can stand for, or else a free key."""
        if label_key(label) in spellings_of(keys):
            return
        idle = [k for k in keys if k and label_key(k) not in in_use]
        replaced = [k for k in idle if leaning_of(k) in (leaning_of(label), 0)]
        if not leaning_of(label) and not any(k in in_use for k in _SUGGESTED):
            replaced += idle
        if replaced and not self._state.are_keys_chosen and not is_undecided(label):
            keys[keys.index(replaced[0])] = label
        elif "" in keys:
            keys[keys.index("")] = label
        elif len(keys) < KEYS:
            keys.append(label)

    def give(self, blog: str, typed: str, used: Sequence[str]) -> ReviewAction:
        """Label a blog. To give it the label that it has is no step, so one undo takes it back."""
        keys = self.keys(used)
        label = _spelt(typed, [*used, *keys])
        before = self.reviewed.labels.get(blog)
        if before and label_key(before) == label_key(label):
            return ReviewAction("repeated", blog, label)
        self._assign(keys, label, spellings_of(used))
        self._state.keys = keys
        self._state.steps.append(UndoStep(blog, before, label))
        self._state.save()
        self.reviewed.set(blog, label)
        return ReviewAction("given", blog, label)

    def undo(self) -> ReviewAction | None:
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
        return ReviewAction("undone", step.blog, step.after)

    def choose_good(self, typed: str, used: Sequence[str]) -> None:
        self._state.good = _spelt(typed, [*used, *self._state.keys]) if typed else None
        self._state.save()

    def choose_keys(self, typed: Sequence[str], used: Sequence[str]) -> None:
        keys = [text.strip() and _spelt(text, used) for text in typed[:KEYS]]
        if len(spellings_of(keys)) < sum(map(bool, keys)):
            raise UserError("two keys have the same label; give each its own")
        self._state.keys, self._state.are_keys_chosen = keys, True
        self._state.save()


def _spelt(typed: str, known: Sequence[str]) -> str:
    text = squeeze(typed)
    if not label_key(text) or len(text) > LABEL_CHARS:
        raise UserError(f"a label has from 1 to {LABEL_CHARS} characters")
    return spellings_of(known).get(label_key(text), text)
