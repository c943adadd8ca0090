"""Read the rules of a robots.txt (RFC 9309).

Protego matches the paths. The groups are chosen here, because Protego takes a group for any name
that starts ours, and ends one at any record that it does not know.
"""

import re
from collections.abc import Collection, Iterator
from functools import lru_cache

from protego import Protego
from w3lib.encoding import html_to_unicode

from blogquality.utils.caching import cached_property

MAX_ROBOTS_BYTES = 512 * 1024
"""The RFC asks that at least 500 KiB be read; the rest is ignored."""
_LINE_END = re.compile(r"[\r\n]")
_RECORD = re.compile(
    r"(?:(?P<agent>user[- ]?agent)|(?P<allow>allow)|(?P<disallow>di[as]{1,3}ll?[oa]w)"
    r"|(?P<delay>crawl[- ]delay)|(?P<signal>content-(?:signal|usage)))(?:\s*:|\s|$)",
    re.I,
)
"""With the usual misspellings, and with or without the colon."""
_SITEMAP = re.compile(r"\s*site-?map\s*:\s*([^\s#]+)", re.I)
_FIELDS = {"allow": "Allow", "disallow": "Disallow", "delay": "Crawl-delay"}
_TOKEN = re.compile(r"\*(?!\S)|[\w-]+(?:\.[\w-]+)*")
_ANYONE = "*"
AI_CRAWLERS = frozenset(
    "ai2bot ai2bot-dolma amazonbot anthropic-ai applebot-extended bytespider ccbot chatgpt-user "
    "claude-searchbot claude-user claude-web claudebot cohere-ai cohere-training-data-crawler "
    "deepseekbot diffbot duckassistbot facebookbot google-cloudvertexbot google-extended gptbot "
    "meta-externalagent meta-externalfetcher mistralai-user oai-searchbot omgili omgilibot "
    "pangubot perplexity-user perplexitybot timpibot webzio-extended youbot".split()
)
"""The names of the crawlers that gather text for language models."""
_TRAINING = re.compile(r"(?<![\w-])(?:ai-train|train-ai)\s*=\s*(n|y)(?:o|es)?\b", re.I)
_PATH_OF_SIGNAL = re.compile(r"/\S*")


class RobotsRules:
    """What one site's robots.txt allows one user agent. An empty body allows everything."""

    def __init__(self, body: bytes, agent: str) -> None:
        is_cut, body = len(body) >= MAX_ROBOTS_BYTES, body[:MAX_ROBOTS_BYTES]
        _, text = html_to_unicode("charset=utf-8", body)  # as the RFC says, unless there is a BOM
        lines = _LINE_END.split(text)
        if is_cut:
            lines.pop()  # half a rule is another rule
        name = _product_token(agent) or _ANYONE
        self._groups = _groups(lines, {name, *AI_CRAWLERS})
        self._rules = _matcher(self._groups.get(name, self._groups.get(_ANYONE, ())))
        self.size = len(body)
        named = (match[1] for line in lines if (match := _SITEMAP.match(line)))
        self.sitemaps = list(dict.fromkeys(named))
        """The URLs of the sitemaps that it names, as written. They belong to no group."""

    def allows(self, url: str) -> bool:
        return self._rules.can_fetch(url, _ANYONE)

    def bars_ai(self, url: str) -> bool:
        """Whether the URL is closed to an AI crawler, or a signal forbids training on it."""
        matchers, signals = self._for_ai
        is_barred = not all(matcher.can_fetch(url, _ANYONE) for matcher in matchers)
        return is_barred or any(_is_training_forbidden(each, url) for each in signals)

    @cached_property
    def _for_ai(self) -> tuple[list[Protego], list[list[str]]]:
        """The rules of each distinct group that AI crawlers obey, and each group's signals."""
        obeyed = {self._groups.get(name, self._groups.get(_ANYONE, ())) for name in AI_CRAWLERS}
        groups = set(self._groups.values())
        signals = ([value for kind, value in group if kind == "signal"] for group in groups)
        return [_matcher(group) for group in obeyed if group], list(filter(None, signals))

    @property
    def crawl_delay(self) -> float:
        """The seconds that the site asks for between requests; 0 if it asks for none."""
        delay = self._rules.crawl_delay(_ANYONE) or 0.0
        return delay if delay > 0 else 0.0


def forbids_training(signal: str) -> bool:
    """Whether the value of a Content-Signal or a Content-Usage says no to training AI."""
    return any(answer.lower() == "n" for answer in _TRAINING.findall(signal))


def matches_path(pattern: str, url: str) -> bool:
    """Whether a path with `*` and `$`, as robots.txt has them, matches a URL."""
    return not _path_matcher(pattern).can_fetch(url, _ANYONE)


@lru_cache(maxsize=1_024)
def _path_matcher(pattern: str) -> Protego:
    return _matcher([("disallow", "".join(pattern.splitlines()))])


def _matcher(records: Collection[tuple[str, str]]) -> Protego:
    rules = (f"{_FIELDS[kind]}: {value}" for kind, value in records if kind in _FIELDS)
    return Protego.parse("\n".join([f"User-agent: {_ANYONE}", *rules]))


def _is_training_forbidden(signals: list[str], url: str) -> bool:
    """A signal may start with a path. Of those that speak of training, the longest path counts."""
    said = [(0, False)]
    for signal in filter(_TRAINING.search, signals):
        path = found[0] if (found := _PATH_OF_SIGNAL.match(signal)) else "/"
        if matches_path(path, url):
            said.append((len(path), forbids_training(signal)))
    return max(said)[1]


def _product_token(agent: str) -> str:
    """The name alone, of `Name/1.0 (+url)` or `Mozilla/5.0 (compatible; Name/1.0)`."""
    token = _TOKEN.match(agent.lower().rpartition("compatible;")[2].strip())
    return token[0] if token else ""


def _groups(lines: list[str], wanted: set[str]) -> dict[str, tuple[tuple[str, str], ...]]:
    """The records of all groups for each of these names, and for anyone.

    Only a rule ends a group's list of names (2.2.4). A Crawl-delay is for the names above it.
    A signal that stands before all groups is kept under the empty name.
    """
    found: dict[str, list[tuple[str, str]]] = {}
    names, has_rules, has_groups = set[str](), False, False
    for kind, value in _records(lines):
        if kind == "agent":
            has_groups = True
            if has_rules:
                names, has_rules = set(), False
            if (token := _product_token(value)) and (token == _ANYONE or token in wanted):
                names.add(token)
                found.setdefault(token, [])
        elif kind == "signal" and not has_groups:
            found.setdefault("", []).append((kind, value))
        else:
            has_rules |= kind in ("allow", "disallow")
            record = kind, value
            for token in names:
                found[token].append(record)
    return {name: tuple(records) for name, records in found.items()}


def _records(lines: list[str]) -> Iterator[tuple[str, str]]:
    for line in lines:
        line = line.partition("#")[0].strip()
        if (record := _RECORD.match(line)) and record.lastgroup:
            yield record.lastgroup, line[record.end() :].strip()
