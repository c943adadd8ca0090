"""A crawl's arguments and settings, checked once and given their types."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from scrapy.settings import SETTINGS_PRIORITIES, BaseSettings

from blogquality import __version__
from blogquality.analysis.similarity.index import DuplicateRule
from blogquality.crawling.discovery.explorer import STRATEGIES, DiscoveryConfig
from blogquality.crawling.fetching.politeness import PolitenessConfig
from blogquality.crawling.visit.config import VisitConfig
from blogquality.errors import UserError
from blogquality.extract.hosts import HostLists
from blogquality.extract.html.limits import MarkupLimits
from blogquality.tables.host_lists import read_extra_lists

_ARGUMENT_DEFAULTS = {
    "retry": False,
    "strict": False,
    "max_posts": 3,
    "max_tags": 8,
    "workers": 1,
    "discover": 0,
    "strategy": "best",
    "language": "",
    "sample": 0,
    "random_seed": 1,
    "assets": False,
}
ARGUMENTS = ("seeds", "out", "label", "replay", *_ARGUMENT_DEFAULTS)
_WATCH_DEFAULTS = {
    "once": False,
    "all": False,
    "budget": 10_000,
    "interval": 3_600,
    "weight": "rank",
}
WATCH_ARGUMENTS = ("out", "assets", *_WATCH_DEFAULTS)
# What can change a value in the tables. A collection records these, and a replay starts from them.
_AFFECT_VALUES = (
    "strict max_posts max_tags ROBOTSTXT_OBEY ROBOTSTXT_USER_AGENT MAX_WAIT MAX_VISIT_REQUESTS "
    "MAX_PAGE_BYTES MAX_FEED_BYTES MAX_VISIT_BYTES MAX_NESTING_DEPTH MAX_PAGE_ELEMENTS "
    "REDIRECT_MAX_TIMES DUPLICATE_THRESHOLD DUPLICATE_SIMHASH_DISTANCE DUPLICATE_MIN_WORDS "
    "HOST_LISTS language assets"
).split()


@dataclass(frozen=True)
class CrawlConfig:
    plan: VisitConfig
    manners: PolitenessConfig
    duplicates: DuplicateRule
    duplicate_min_words: int
    quest: DiscoveryConfig
    languages: tuple[str, ...]
    sample: int
    retry: bool
    visits: int
    workers: int
    lease_seconds: float
    outage_seconds: float
    held_bytes: int
    request_seconds: float
    visit_seconds: float
    user_agent: str
    recorded: dict[str, Any]
    """The values that affect the tables, by the names that users give them."""

    @classmethod
    def read(
        cls, settings: BaseSettings, arguments: Mapping[str, Any], inherited: Mapping[str, Any]
    ) -> Self:
        """`inherited` values, from a replayed crawl, yield only to the command line."""
        get = _Reader(settings, arguments, inherited)
        plan = VisitConfig(
            strict=get.flag("strict"),
            max_posts=get.whole("max_posts", 0),
            max_tags=get.whole("max_tags", 0),
            requests=get.whole("MAX_VISIT_REQUESTS", 2),
            assets=get.flag("assets") * get.whole("MAX_ASSET_REQUESTS"),
            redirects=get.whole("REDIRECT_MAX_TIMES", 0),
            page_bytes=get.whole("MAX_PAGE_BYTES"),
            feed_bytes=get.whole("MAX_FEED_BYTES"),
            visit_bytes=get.whole("MAX_VISIT_BYTES"),
            markup=MarkupLimits(get.whole("MAX_NESTING_DEPTH"), get.whole("MAX_PAGE_ELEMENTS")),
            hosts=HostLists(get.host_lists()),
            max_wait=get.number("MAX_WAIT"),
            obey_robots=get.flag("ROBOTSTXT_OBEY"),
            agent=get.text("ROBOTSTXT_USER_AGENT") or "blogquality",
        )
        manners = PolitenessConfig(
            delay=get.number("DOWNLOAD_DELAY"),
            slow_host_factor=get.number("SLOW_HOST_FACTOR"),
            max_wait=plan.max_wait,
            requests_per_address=get.whole("CONCURRENT_REQUESTS_PER_ADDRESS"),
            visits_per_address=get.whole("CONCURRENT_VISITS_PER_ADDRESS"),
        )
        return cls(
            plan=plan,
            manners=manners,
            duplicates=DuplicateRule(
                get.number("DUPLICATE_THRESHOLD", 0.1, 1),
                get.whole("DUPLICATE_SIMHASH_DISTANCE", 0, 7),
            ),
            duplicate_min_words=get.whole("DUPLICATE_MIN_WORDS", 3),
            quest=_quest(get, arguments),
            languages=_languages(get.text("language")),
            sample=get.whole("sample", 0),
            retry=get.flag("retry"),
            visits=get.whole("CONCURRENT_REQUESTS"),
            workers=get.whole("workers", 1, 256),
            lease_seconds=get.number("REDIS_LEASE", 1),
            outage_seconds=get.number("REDIS_OUTAGE"),
            held_bytes=get.whole("MAX_HELD_BYTES"),
            request_seconds=get.number("DOWNLOAD_TIMEOUT", 0.01),
            visit_seconds=get.number("VISIT_TIMEOUT", 0.01),
            user_agent=_user_agent(settings),
            recorded={name: get.seen[name] for name in _AFFECT_VALUES},
        )


@dataclass(frozen=True)
class WatchConfig:
    """Of `watch`."""

    once: bool
    everyone: bool
    budget: int
    interval: float
    weight: str

    @classmethod
    def read(cls, settings: BaseSettings, arguments: Mapping[str, Any]) -> Self:
        get = _Reader(settings, arguments, _WATCH_DEFAULTS)
        if (weight := get.text("weight")) not in ("rank", "score", "none"):
            raise UserError(f"no weight {weight}; there are rank, score and none")
        return cls(
            get.flag("once"),
            get.flag("all"),
            get.whole("budget", 3),
            get.number("interval", 0.1),
            weight,
        )


def _quest(get: "_Reader", arguments: Mapping[str, Any]) -> DiscoveryConfig:
    blogs, strategy = get.whole("discover", 0), get.text("strategy").lower()
    strategy = re.sub(r"[-_ ]?(?:first|walk)$", "", strategy)
    if strategy not in STRATEGIES:
        raise UserError(f"no strategy {strategy}; there are {', '.join(STRATEGIES)}")
    if not blogs and (idle := sorted({"strategy", "language"} & arguments.keys())):
        raise UserError(f"{idle[0]} is for discovery; add -a discover=N (--discover N)")
    caps = (get.whole(f"DISCOVERY_{cap}") for cap in ("PAGES_PER_SITE", "SITES_PER_DOMAIN"))
    return DiscoveryConfig(blogs, strategy, get.whole("random_seed", 0), *caps)


def _languages(text: str) -> tuple[str, ...]:
    codes = tuple(text.lower().replace(",", " ").split())
    if wrong := [code for code in codes if not re.fullmatch("[a-z]{2,3}", code)]:
        raise UserError(f"{wrong[0]} is no language code; write ISO 639 codes, as in de,en")
    return codes


def _user_agent(settings: BaseSettings) -> str:
    contact = str(settings["CONTACT"] or "").strip()
    agent = f"blogquality/{__version__} (blog research crawler{f'; +{contact}' if contact else ''})"
    if settings.getpriority("USER_AGENT"):
        agent = str(settings["USER_AGENT"])
    if not agent.isprintable():
        raise UserError("CONTACT and USER_AGENT must be one line of text")
    return agent


class _Reader:
    def __init__(
        self, settings: BaseSettings, arguments: Mapping[str, Any], inherited: Mapping[str, Any]
    ) -> None:
        self._settings = settings
        self._arguments = {**_ARGUMENT_DEFAULTS, **inherited, **arguments}
        self._inherited = inherited
        self.seen: dict[str, Any] = {}

    def _raw(self, name: str) -> Any:
        if name.islower():
            return self._arguments[name]
        is_given = (self._settings.getpriority(name) or 0) > SETTINGS_PRIORITIES["project"]
        return self._settings[name] if is_given else self._inherited.get(name, self._settings[name])

    def text(self, name: str) -> str:
        value = self.seen[name] = str(self._raw(name) or "")
        return value

    def host_lists(self) -> dict[str, list[str]]:
        """The entries are recorded, not the folder, which a replay may no longer have."""
        given = self._raw("HOST_LISTS") or {}
        extra = given if isinstance(given, dict) else read_extra_lists(Path(given).expanduser())
        self.seen["HOST_LISTS"] = extra
        return extra

    def flag(self, name: str) -> bool:
        word = str(self._raw(name)).lower()
        if word not in ("1", "true", "yes", "on", "0", "false", "no", "off"):
            raise UserError(f"{name}={self._raw(name)} is no switch; write {name}=1 or {name}=0")
        value = self.seen[name] = word in ("1", "true", "yes", "on")
        return value

    def number(
        self, name: str, least: float = 0, most: float = math.inf, kind: str = "a number"
    ) -> float:
        try:
            value = float(self._raw(name))
        except (TypeError, ValueError):
            value = math.nan
        if not least <= value <= most or math.isinf(value) or ("whole" in kind and value % 1):
            bounds = f"of at least {least:g}" if most == math.inf else f"from {least:g} to {most:g}"
            raise UserError(f"{name}={self._raw(name)} will not do; give {kind} {bounds}")
        self.seen[name] = value
        return value

    def whole(self, name: str, least: int = 1, most: float = math.inf) -> int:
        value = self.seen[name] = int(self.number(name, least, most, "a whole number"))
        return value
