"""Read the rules of a robots.txt (RFC 9309).

Protego matches the paths. The groups are chosen here, because Protego takes a group for any name
that starts ours, and ends one at any record that it does not know.
"""

import re
from collections.abc import Iterator

from protego import Protego
from w3lib.encoding import html_to_unicode

MAX_ROBOTS_BYTES = 512 * 1024
"""The RFC asks that at least 500 KiB be read; the rest is ignored."""
_LINE_END = re.compile(r"[\r\n]")
_RECORD = re.compile(
    r"(?:(?P<agent>user[- ]?agent)|(?P<allow>allow)|(?P<disallow>di[as]{1,3}ll?[oa]w)"
    r"|(?P<delay>crawl[- ]delay))(?:\s*:|\s|$)",
    re.I,
)
"""With the usual misspellings, and with or without the colon."""
_SITEMAP = re.compile(r"\s*site-?map\s*:\s*([^\s#]+)", re.I)
_FIELDS = {"allow": "Allow", "disallow": "Disallow", "delay": "Crawl-delay"}
_TOKEN = re.compile(r"\*(?!\S)|[\w-]+(?:\.[\w-]+)*")
_ANYONE = "*"


class RobotsRules:
    """What one site's robots.txt allows one user agent. An empty body allows everything."""

    def __init__(self, body: bytes, agent: str) -> None:
        is_cut, body = len(body) >= MAX_ROBOTS_BYTES, body[:MAX_ROBOTS_BYTES]
        _, text = html_to_unicode("charset=utf-8", body)  # as the RFC says, unless there is a BOM
        lines = _LINE_END.split(text)
        if is_cut:
            lines.pop()  # half a rule is another rule
        ours = _records_for(_product_token(agent), lines)
        self._rules = Protego.parse("\n".join([f"User-agent: {_ANYONE}", *ours]))
        self.size = len(body)
        named = (match[1] for line in lines if (match := _SITEMAP.match(line)))
        self.sitemaps = list(dict.fromkeys(named))
        """The URLs of the sitemaps that it names, as written. They belong to no group."""

    def allows(self, url: str) -> bool:
        return self._rules.can_fetch(url, _ANYONE)

    @property
    def crawl_delay(self) -> float:
        """The seconds that the site asks for between requests; 0 if it asks for none."""
        delay = self._rules.crawl_delay(_ANYONE) or 0.0
        return delay if delay > 0 else 0.0


def _product_token(agent: str) -> str:
    """The name alone, of `Name/1.0 (+url)` or `Mozilla/5.0 (compatible; Name/1.0)`."""
    token = _TOKEN.match(agent.lower().rpartition("compatible;")[2].strip())
    return token[0] if token else ""


def _records_for(name: str, lines: list[str]) -> list[str]:
    """The records of all groups for this name, or, if there is none, of those for anyone.

    Only a rule ends a group's list of names (2.2.4). A Crawl-delay is for the names above it.
    """
    found: dict[str, list[str]] = {}
    names, has_rules = set[str](), False
    for kind, value in _records(lines):
        if kind == "agent":
            if has_rules:
                names, has_rules = set(), False
            if (token := _product_token(value)) and token in (name, _ANYONE):
                names.add(token)
                found.setdefault(token, [])
        else:
            has_rules |= kind != "delay"
            for token in names:
                found[token].append(f"{_FIELDS[kind]}: {value}")
    return found.get(name, found.get(_ANYONE, []))


def _records(lines: list[str]) -> Iterator[tuple[str, str]]:
    for line in lines:
        line = line.partition("#")[0].strip()
        if (record := _RECORD.match(line)) and record.lastgroup:
            yield record.lastgroup, line[record.end() :].strip()
