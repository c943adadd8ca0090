"""Seeds, from a file or inline, however they were written."""

import hashlib
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from blogquality.errors import UserError
from blogquality.parsing import urls
from blogquality.parsing.seed_files import SeedLine, read_seed_file

_SCHEME = re.compile(r"[a-z][a-z0-9+.-]*:(?!\d+(?:[/?#]|$))", re.I)
_HOST = re.compile(r"(?:[a-z0-9_-]{1,63}\.)+[a-z0-9-]{1,63}\.?|[0-9a-f:]*:[0-9a-f:.]+")
_WEB_ADDRESS = re.compile(r"https?://[^/\s]+(?:/[^\x00-\x1f]*)?", re.I)
_ONE_LABEL = re.compile(r"[a-z0-9_-]{1,63}")
_INLINE_GAP = re.compile(r"\s*,?\s+|,(?=\w+://|[^\s,/=&]+\.[^\W\d]{2,}(?:[/:,]|$)|[\w.]+:\d|,|$)")
_FILE_NAME = re.compile(r"\.(?:txt|csv|tsv|xlsx?|opml|xml|gz|xz|md|list)$", re.I)


@dataclass(frozen=True, slots=True)
class Seed:
    text: str
    """As it was written, trimmed. Two seeds are the same if their texts are."""
    url: str | None
    """None if the text is no web address."""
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


def is_inline(source: str) -> bool:
    """Whether `source` holds addresses. A misspelt file name is not taken for a host."""
    if "://" in source:
        return True
    if len(source) < 4096 and len(Path(source).name) < 256 and Path(source).exists():
        return False
    first = _INLINE_GAP.split(source.strip())[0]
    url = None if _FILE_NAME.search(first) or first.startswith((".", "/")) else seed_url(first)
    return url is not None and _is_known_host(urls.host_of(url))


def _is_known_host(host: str) -> bool:
    is_special = re.fullmatch(r"[\d.]+|.*:.*|localhost|.+\.(?:test|localhost|local)", host)
    return bool(is_special or urls.domain_of(host))


def read_seeds(source: str, label: str = "") -> list[Seed]:
    """The distinct seeds in order. `label` goes to those that have none of their own."""
    if is_inline(source):
        texts = _INLINE_GAP.split(source.strip())
        lines: Iterable[SeedLine] = (SeedLine(n, text) for n, text in enumerate(texts, 1))
    else:
        lines = read_seed_file(Path(source).expanduser())
    seeds: dict[str, Seed] = {}
    for line in lines:
        text = _trim(line.text)
        if text and text not in seeds:
            own_label = _trim(line.label) or label
            feed = seed_url(line.feed) if line.feed else None
            seeds[text] = Seed(text, seed_url(text), own_label, len(seeds), line.number, feed)
    if not seeds:
        raise UserError(f"{source} holds no seeds; write one address on each line")
    return list(seeds.values())


def sample_of(seeds: list[Seed], size: int, random_seed: int) -> list[Seed]:
    """A sample that does not depend on the list's order, and lies within every larger one."""

    def lot(seed: Seed) -> bytes:
        return hashlib.blake2b(f"{random_seed} {seed.text}".encode(errors="replace")).digest()

    drawn = sorted(sorted(seeds, key=lot)[:size], key=lambda seed: seed.position)
    return [replace(seed, position=n) for n, seed in enumerate(drawn)]


def _trim(text: str) -> str:
    return text.strip().strip("\ufeff\u200b\u200e\u200f\x1a\0").strip()


def seed_url(text: str) -> str | None:
    """The URL that a person means by this text. A bare host name gets `http://`."""
    text = re.sub(r"^feed:(?://|(?=http))", "", text.strip("<>\"'"), flags=re.I)
    is_bare = not _SCHEME.match(text)
    address = "http://" + text.removeprefix("//") if is_bare else text
    is_mail = is_bare and "@" in text.partition("/")[0]
    if is_mail or not _WEB_ADDRESS.fullmatch(address) or " http" in address:
        return None
    url = urls.resolve("http://seed.invalid/", address)
    if url is None:
        return None
    host = urls.host_of(url)
    # Browsers read `42` as the address 0.0.0.42; in a list it is a stray number.
    if is_bare and re.fullmatch(r"[\d.]+", host) and not text.startswith(host):
        return None
    is_explicit = not is_bare or host == "localhost" or bool(re.match(r"[^/]+:\d", text))
    return url if _HOST.fullmatch(host) or (is_explicit and _ONE_LABEL.fullmatch(host)) else None
