"""Read seeds from a file or from the command line, and draw samples of them."""

import hashlib
import heapq
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from blogquality.errors import UserError
from blogquality.extract import urls
from blogquality.extract.typed_urls import typed_url
from blogquality.storage.seed import Seed, SeedList
from blogquality.tables.seed_files import SeedLine, is_known_host, read_seed_file
from blogquality.utils.credentials import without_credentials

_INLINE_GAP = re.compile(r"\s*,?\s+|,(?=\w+://|[^\s,/=&]+\.[^\W\d]{2,}(?:[/:,]|$)|[\w.]+:\d|,|$)")
_FILE_NAME = re.compile(r"\.(?:txt|csv|tsv|xlsx?|opml|xml|gz|xz|md|list)$", re.I)


def is_inline(source: str) -> bool:
    """Whether `source` holds URLs. A misspelt file name is not taken for a host."""
    if "://" in source:
        return True
    if len(source) < 4096 and len(Path(source).name) < 256 and Path(source).exists():
        return False
    first = _split(source)[0]
    url = None if _FILE_NAME.search(first) or first.startswith((".", "/")) else typed_url(first)
    return url is not None and is_known_host(urls.host_of(url))


def read_seeds(source: str | Sequence[str], label: str = "") -> Sequence[Seed]:
    """The distinct seeds of a file, of URLs with commas, or of a list, in their order.

    `label` goes to those that have none of their own.
    """
    if not isinstance(source, str) or is_inline(source):
        texts = _split(source) if isinstance(source, str) else source
        lines: Iterable[SeedLine] = (SeedLine(n, text) for n, text in enumerate(texts, 1))
    else:
        lines = read_seed_file(Path(source).expanduser())
    distinct = DistinctSeeds(label)
    for line in lines:
        distinct.add(line)
    if not distinct.seeds:
        name = source if isinstance(source, str) else "the list"
        raise UserError(f"{name} holds no seeds; write one URL on each line")
    return distinct.seeds


class DistinctSeeds:
    """Turns the entries of a list into seeds, and leaves out those that repeat an earlier one."""

    def __init__(self, label: str = "") -> None:
        self.seeds = SeedList()
        self._label = label
        self._feeds: dict[str, str | None] = {}

    def add(self, line: SeedLine) -> str:
        """Take the next entry. Gives the text of its seed, which is empty if it has none."""
        feeds = self._feeds
        text = site = trimmed(line.text)
        feed = typed_url(line.feed) if line.feed else None
        if line.feed and text in feeds and (feed is None or feed != feeds[text]):
            text = trimmed(line.feed)  # a further subscription to one site goes by its feed
        if text and text not in feeds:
            feeds[text] = feed
            label = (line.label and trimmed(line.label)) or self._label
            self.seeds.append(text, label, line.number, site, feed)
        return text


def sample_of(seeds: Sequence[Seed], size: int, random_seed: int) -> list[Seed]:
    """A random sample of the seeds, in their order.

    It does not depend on the list's order, and lies within every larger sample.
    """

    def random_key(seed: Seed) -> bytes:
        return hashlib.blake2b(f"{random_seed} {seed.text}".encode(errors="replace")).digest()

    drawn = sorted(heapq.nsmallest(size, seeds, key=random_key), key=lambda seed: seed.position)
    return [replace(seed, position=n) for n, seed in enumerate(drawn)]


def _split(source: str) -> list[str]:
    """Passwords go first, since a comma or a space in one parts no URLs."""
    return _INLINE_GAP.split(trimmed(source))


def trimmed(text: str) -> str:
    """A cell less any password, and less the spaces and invisible marks around it."""
    return without_credentials(text.strip().strip("\ufeff\u200b\u200e\u200f\x1a\0").strip())
