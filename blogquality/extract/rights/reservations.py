"""What an owner forbids: robots meta tags, `X-Robots-Tag`, and the TDM Reservation Protocol."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence

from blogquality.extract.html.page import Page
from blogquality.extract.robots import AI_CRAWLERS, forbids_training, matches_path

Directives = frozenset[str]
"""Reservations, or `TDM_ALLOWED`, as one page or one response's headers state them."""
NOAI, NOARCHIVE, NOINDEX, TDM = "noai", "noarchive", "noindex", "tdm"
TDM_ALLOWED = "tdm-allowed"
"""`tdm-reservation: 0`, which overrules a reservation that is made for the whole site."""
TDM_PATH = "/.well-known/tdmrep.json"
TdmRules = Sequence[tuple[str, bool]]
"""Patterns of paths, each with whether mining is reserved there. The first that matches counts."""

_MEANINGS = {"noai": NOAI, "noarchive": NOARCHIVE, "nocache": NOARCHIVE}
_MEANINGS |= {"noindex": NOINDEX, "none": NOINDEX}
_FOR_US = ("robots", "x-robots-tag", "*", "blogquality")
_TDM_VALUES = {"1": TDM, "0": TDM_ALLOWED}
_SIGNALS = ("content-signal", "content-usage")
_HEADERS = frozenset(name.encode() for name in ("x-robots-tag", "tdm-reservation", *_SIGNALS))
_WITH_VALUE = re.compile(r"(?:max-[\w-]+|unavailable_after)\s*:\s*[^,\s]*")
_TOKEN = re.compile(r"([\w*.-]+)\s*(:)?")
_MAX_TDM_RULES, _MAX_CHARS = 1_000, 2_000


def directives_on(page: Page) -> Directives:
    """Those of a page's `<meta>` elements."""
    return _directives(page.metas)


def directives_in(headers: Iterable[tuple[bytes, bytes]]) -> Directives:
    """Those of a response's headers."""
    wanted = ((name.lower(), value) for name, value in headers if name.lower() in _HEADERS)
    return _directives((name.decode(), value.decode("latin-1")) for name, value in wanted)


def overruling(weaker: Directives, stronger: Directives) -> Directives:
    """Both together. Where they differ on mining, the stronger holds, as a tag does on a header."""
    return (weaker - {TDM, TDM_ALLOWED} if stronger & {TDM, TDM_ALLOWED} else weaker) | stronger


def reservations_in(directives: Directives) -> list[str]:
    return sorted(directives - {TDM_ALLOWED})


def read_tdm_rules(body: bytes) -> TdmRules:
    """The rules of a tdmrep.json. Anything else, such as a page that says "not found", has none."""
    try:
        data = json.loads(body)
    except (ValueError, RecursionError):
        return []
    rules = []
    for rule in (data if isinstance(data, list) else [data])[:_MAX_TDM_RULES]:
        if isinstance(rule, dict) and isinstance(location := rule.get("location"), str):
            value = rule.get("tdm-reservation")
            if value in (0, 1, "0", "1") and 0 < len(location) <= _MAX_CHARS:
                rules.append((location, value in (1, "1")))
    return rules


def is_mining_reserved(rules: TdmRules, url: str) -> bool:
    return next(
        (is_reserved for pattern, is_reserved in rules if matches_path(pattern, url)), False
    )


def _directives(fields: Iterable[tuple[str, str]]) -> Directives:
    found = set[str]()
    for name, value in fields:
        if name in _FOR_US or name in AI_CRAWLERS:
            found.update(_robots_directives(name, value[:_MAX_CHARS].lower()))
        elif name == "tdm-reservation" and value.strip() in _TDM_VALUES:
            found.add(_TDM_VALUES[value.strip()])
        elif name in _SIGNALS and forbids_training(value):
            found.add(NOAI)
    return frozenset(found - {TDM_ALLOWED} if TDM in found else found)


def _robots_directives(agent: str, value: str) -> Iterator[str]:
    """In `otherbot: noindex, noarchive`, all that follows the name is for that crawler alone."""
    for word, colon in _TOKEN.findall(_WITH_VALUE.sub("", value)):
        if colon:
            agent = agent if word[0].isdigit() else word  # or it is the time of day in a date
        elif word in _MEANINGS and agent in _FOR_US:
            yield _MEANINGS[word]
        elif word in _MEANINGS and agent in AI_CRAWLERS:
            yield NOAI
