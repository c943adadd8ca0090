"""Lists of hosts by what they do. The lists are data, which users can extend.

Our own lists name hosts that serve nothing else. The far longer `third-party-*.txt` are generated
and name all of a company's domains, so they say only what a script or a frame is. They never make
an image or a link an ad, and so cost a harvest no file.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from importlib.resources import files

KINDS = ("ads", "trackers", "affiliates", "popups", "paywalls", "parking", "platforms")
_RIVALS = {"ads": "trackers", "trackers": "ads"}
_ANY_SITE = ("parking", "platforms")


class HostLists:
    """The known hosts of ads, trackers, blog platforms and the like: ours, and a user's.

    An entry is a host, which covers its subdomains, and perhaps the start of a path.
    """

    def __init__(self, extra: Mapping[str, Sequence[str]]) -> None:
        self._by_host: dict[str, list[tuple[str, str, str]]] = {}
        for kind in KINDS:
            for entry in (*_shipped_entries(kind), *extra.get(kind, ())):
                host, _, path = entry.partition("/")
                self._by_host.setdefault(host, []).append((kind, path, entry))

    def matches(self, bare_url: str) -> Iterable[tuple[str, str]]:
        """The kind and entry of each match for a URL without its scheme."""
        path = bare_url.lower().partition("/")[2]
        for domain in _domains_of(bare_url):
            for kind, start, entry in self._by_host.get(domain, ()):
                if path.startswith(start):
                    yield kind, entry

    def services(self, element: str, bare_url: str, page_url: str) -> list[tuple[str, str]]:
        """The kind and entry of each service that a page uses, by an element that loads a URL.

        `element` and `bare_url` are as `embedded_urls` gives them.
        """
        listed = found = [k for k in self.matches(bare_url) if k[0] not in _ANY_SITE]
        if not listed and element != "img":
            known = _third_parties()
            found = [(known[k], k) for k in _domains_of(bare_url) if k in known][:1]
        # A network's conversion pixel is a tracker, so of those two kinds the longer entry decides.
        lengths = {kind: len(entry) for kind, entry in sorted(found, key=lambda k: len(k[1]))}
        found = [k for k in found if lengths[k[0]] >= lengths.get(_RIVALS.get(k[0], ""), 0)]
        if element == "inline script" and ".js" not in bare_url:
            # A script may hold a post's text, with its links to a company's web site.
            site = re.sub(r"^(?:www|blog|docs|help|support)\.", "", bare_url.partition("/")[0])
            found = [k for k in found if k[1] != site or (listed and k[0] != "ads")]
        own = set(_domains_of(page_url.partition("//")[2])) if found else ()
        return [(kind, entry) for kind, entry in found if entry not in own]

    def kinds_of(self, url: str) -> set[str]:
        """The names of the lists that have this URL, such as `ads`."""
        return {kind for kind, _ in self.matches(url.partition("//")[2])}

    def is_platform(self, url: str) -> bool:
        return "platforms" in self.kinds_of(url)

    def is_ad_or_tracker(self, url: str) -> bool:
        return not self.kinds_of(url).isdisjoint(("ads", "trackers"))


def _domains_of(bare_url: str) -> Iterator[str]:
    """A URL's host, and then each domain above it."""
    host = bare_url.lower().partition("/")[0].partition(":")[0]
    while host:
        yield host
        host = host.partition(".")[2]


def _shipped_entries(name: str) -> list[str]:
    return parse_entries(files(__name__).joinpath(f"{name}.txt").read_text())


@cache
def _third_parties() -> dict[str, str]:
    """The kind of each domain in the generated lists."""
    return {
        k: kind for kind in ("ads", "trackers") for k in _shipped_entries(f"third-party-{kind}")
    }


@cache
def shipped_lists() -> HostLists:
    """The lists that come with the package, without any additions."""
    return HostLists({})


def parse_entries(text: str) -> list[str]:
    """The entries in a list. A hosts file, whose lines start with an IP address, works too."""
    lines = (line.partition("#")[0].lower().split() for line in text.splitlines())
    return [re.sub(r"^(?:https?://|\*?\.)|/$", "", fields[-1]) for fields in lines if fields]
