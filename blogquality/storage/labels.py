"""The labels that a user has given in review. They take the place of a seed's label."""

import unicodedata
from collections.abc import Iterable
from pathlib import Path

from blogquality.extract import urls
from blogquality.storage.state import LABELS, StateFile, read_seed_list


def label_key(label: str) -> str:
    """A key that is the same for the ways in which people type one label: `Good.` and `good`."""
    return unicodedata.normalize("NFKC", label).casefold().rstrip(". \t\r\n").lstrip()


def spellings_of(labels: Iterable[str | None]) -> dict[str, str]:
    """The first spelling of each label, by its key."""
    spellings: dict[str, str] = {}
    for label in filter(None, dict.fromkeys(labels)):
        spellings.setdefault(label_key(label), label)
    return spellings


class ReviewLabels:
    """The labels in `state/labels.json`, by blog."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._state = folder, StateFile(folder / LABELS)
        self.labels: dict[str, str | None] = self._state.history()
        """By a blog's identity, the latest last. None for one that was taken back."""
        self._listed: dict[str, str] | None = None
        self._spellings: dict[str, str] = {}

    def has(self, url: str) -> bool:
        return bool(self.labels and self.labels.get(_key(url)))

    def label(self, url: str, seed: str, written: str) -> str:
        """`written` is the label in a table, which may be older than the review.

        A label that was typed in several ways is spelt as the seeds have it, or else as at first.
        """
        if not self.labels or _key(url) not in self.labels:
            return written
        if self._listed is None:
            self._listed = read_seed_list(self._folder)
            self._spellings = spellings_of([*self._listed.values(), *self.labels.values()])
        given = self.labels[_key(url)]
        return self._spellings.get(label_key(given), given) if given else self._listed.get(seed, "")

    def follow(self, old_url: str, new_url: str) -> None:
        """A blog that moves keeps its label."""
        if self.has(old_url) and not self.has(new_url):
            self.set(_key(new_url), self.labels[_key(old_url)])

    def set(self, key: str, label: str | None) -> None:
        """It is on disk when this returns."""
        self._state.update({key: label})
        self.labels = {k: v for k, v in self.labels.items() if k != key} | {key: label}


def _key(url: str) -> str:
    return urls.identity(url) if url.count("/") > 2 else url
