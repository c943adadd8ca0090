"""The URL that a visit starts from. Each outcome stores its seed."""

import sys
from array import array
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import overload

from blogquality.extract.typed_urls import typed_url
from blogquality.utils.credentials import without_credentials


@dataclass(frozen=True, slots=True)
class Seed:
    """One entry of a seed list, or a URL that discovery chose, with how it was found."""

    text: str
    """As written, trimmed and less any password. Two seeds are the same if their texts are."""
    url: str | None
    """None if the text is no URL."""
    label: str
    position: int
    line: int
    feed_url: str | None = None
    """The feed that an OPML file names for the site."""
    depth: int = 0
    """How many links discovery followed to get here."""
    via: str | None = None
    link_kind: str | None = None
    must_be_public: bool = False
    """Whether a public site led here, so that a local address is refused."""
    is_explored: bool = False
    """Whether discovery follows its links, so that its visit also reads the About page and such."""

    def __post_init__(self) -> None:
        # A seed is stored, shared and shown, whether it came from a list, an archive or Redis.
        if "@" in self.text or "@" in self.label:
            object.__setattr__(self, "text", without_credentials(self.text))
            object.__setattr__(self, "label", without_credentials(self.label))


class SeedList(Sequence[Seed]):
    """The seeds of a list as they were written. Each `Seed` is made only when it is asked for."""

    def __init__(self) -> None:
        self.texts: list[str] = []
        self.labels: list[str] = []
        self._lines = array("Q")
        self._subscriptions: dict[int, tuple[str, str | None]] = {}

    def append(self, text: str, label: str, line: int, site: str, feed_url: str | None) -> None:
        """`site` is the URL as written, which differs from `text` if that names the feed."""
        if feed_url or site != text:
            self._subscriptions[len(self.texts)] = site, feed_url
        self.texts.append(text)
        self.labels.append(sys.intern(label))
        self._lines.append(line)

    def __len__(self) -> int:
        return len(self.texts)

    @overload
    def __getitem__(self, index: int) -> Seed: ...
    @overload
    def __getitem__(self, index: slice) -> list[Seed]: ...
    def __getitem__(self, index: int | slice) -> Seed | list[Seed]:
        if isinstance(index, slice):
            return [self[n] for n in range(len(self))[index]]
        n = range(len(self))[index]
        text = self.texts[n]
        site, feed_url = self._subscriptions.get(n, (text, None))
        url = typed_url(site)
        return Seed(text, text if url == text else url, self.labels[n], n, self._lines[n], feed_url)


def labelled_texts(seeds: Sequence[Seed]) -> Iterator[tuple[str, str]]:
    """Each seed's text and label, without the cost of making the seeds of a `SeedList`."""
    if isinstance(seeds, SeedList):
        return zip(seeds.texts, seeds.labels, strict=True)
    return ((seed.text, seed.label) for seed in seeds)


def texts_of(seeds: Sequence[Seed]) -> Iterator[str]:
    return (text for text, _ in labelled_texts(seeds))
