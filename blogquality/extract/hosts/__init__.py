"""Lists of hosts by what they do. The lists are data, which users can extend."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from importlib.resources import files

KINDS = ("ads", "trackers", "affiliates", "popups", "paywalls", "parking", "platforms")


class HostLists:
    """The known hosts of ads, trackers, blog platforms and the like: ours, and a user's.

    An entry is a host, which covers its subdomains, and perhaps the start of a path.
    """

    def __init__(self, extra: Mapping[str, Sequence[str]]) -> None:
        self._by_host: dict[str, list[tuple[str, str, str]]] = {}
        for kind in KINDS:
            shipped = parse_entries(files(__name__).joinpath(f"{kind}.txt").read_text())
            for entry in (*shipped, *extra.get(kind, ())):
                host, _, path = entry.partition("/")
                self._by_host.setdefault(host, []).append((kind, path, entry))

    def matches(self, bare_url: str) -> Iterable[tuple[str, str]]:
        """The kind and entry of each match for a URL without its scheme."""
        host, _, path = bare_url.lower().partition("/")
        host = host.partition(":")[0]
        while host:
            for kind, start, entry in self._by_host.get(host, ()):
                if path.startswith(start):
                    yield kind, entry
            host = host.partition(".")[2]

    def kinds_of(self, url: str) -> set[str]:
        """The names of the lists that have this URL, such as `ads`."""
        return {kind for kind, _ in self.matches(url.partition("//")[2])}

    def is_platform(self, url: str) -> bool:
        return "platforms" in self.kinds_of(url)

    def is_ad_or_tracker(self, url: str) -> bool:
        return not self.kinds_of(url).isdisjoint(("ads", "trackers"))


@cache
def shipped_lists() -> HostLists:
    """The lists that come with the package, without any additions."""
    return HostLists({})


def parse_entries(text: str) -> list[str]:
    """The entries in a list. A hosts file, whose lines start with an IP address, works too."""
    lines = (line.partition("#")[0].lower().split() for line in text.splitlines())
    return [re.sub(r"^(?:https?://|\*?\.)|/$", "", fields[-1]) for fields in lines if fields]
