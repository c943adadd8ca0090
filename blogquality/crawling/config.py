"""A crawl's arguments and settings, checked once and given their types."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from scrapy.settings import BaseSettings

from blogquality.analysis.similarity.index import DuplicateRule
from blogquality.crawling.discovery.explorer import STRATEGIES, DiscoveryConfig
from blogquality.crawling.fetching.politeness import PolitenessConfig
from blogquality.crawling.settings_reader import SettingsReader
from blogquality.crawling.visit.config import VisitConfig
from blogquality.crawling.visit.fetcher import SIZE_SETTINGS, SizeLimit
from blogquality.errors import UserError
from blogquality.extract.hosts import HostLists
from blogquality.extract.html.limits import MarkupLimits
from blogquality.utils.options import option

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
WATCH_ARGUMENTS = ("out", "assets", "workers", *_WATCH_DEFAULTS)
HARVEST_ARGUMENTS = (
    *("seeds", "out", "label", "only", "assets", "text_only", "max_posts", "workers"),
    *("archive", "until"),
)
# What can change a value in the tables. A collection records these, and a replay starts from them.
_AFFECT_VALUES = (
    "strict max_posts max_tags ROBOTSTXT_OBEY ROBOTSTXT_USER_AGENT MAX_WAIT MAX_VISIT_REQUESTS "
    "MAX_PAGE_BYTES MAX_FEED_BYTES MAX_VISIT_BYTES MAX_NESTING_DEPTH MAX_PAGE_ELEMENTS "
    "REDIRECT_MAX_TIMES DUPLICATE_THRESHOLD DUPLICATE_SIMHASH_DISTANCE DUPLICATE_MIN_WORDS "
    "HOST_LISTS PLATFORMS language assets"
).split()
# Recorded too, but only where they are set.
_AFFECT_VALUES_IF_SET = ("RETRY_TIMES", "COOKIES_ENABLED", "DOWNLOAD_MAXSIZE")
_REDIS_SETTINGS = "URL HOST PORT DB PARAMS START_URLS_KEY".split()
_RETRY_SETTINGS = ("RETRY_ENABLED", "RETRY_TIMES", "RETRY_HTTP_CODES", "RETRY_EXCEPTIONS")


@dataclass(frozen=True)
class CrawlConfig:
    """All that a run was told by its arguments and settings, checked and typed."""

    visit: VisitConfig
    politeness: PolitenessConfig
    duplicates: DuplicateRule
    duplicate_min_words: int
    discovery: DiscoveryConfig
    languages: tuple[str, ...]
    sample: int
    retry: bool
    concurrency: int
    """Visits at once, in each process."""
    workers: int
    uses_redis: bool
    held_bytes: int
    lookup_seconds: float
    visit_seconds: float
    user_agent: str
    allows_local: bool
    """Whether a seed may be at a local address. Those that a public site names never may."""
    recorded: dict[str, Any]
    """The values that affect the tables, by the names that users give them."""
    is_watch: bool = False
    has_quarantine: bool = False
    """Whether the run's source tells an outage from the failures of sites, and not its fetcher."""

    @classmethod
    def read(
        cls, settings: BaseSettings, arguments: Mapping[str, Any], inherited: Mapping[str, Any]
    ) -> Self:
        """`inherited` is what a replayed or watched collection has recorded."""
        get = SettingsReader(settings, {**_ARGUMENT_DEFAULTS, **inherited, **arguments}, inherited)
        visit, lookup_seconds = _visit(get), get.number("DOWNLOAD_TIMEOUT", 0.01)
        if get.has("DNS_TIMEOUT"):
            lookup_seconds = get.number("DNS_TIMEOUT", 0.01)
        if not (user_agent := get.text("USER_AGENT")).isprintable():
            raise UserError("CONTACT and USER_AGENT must be one line of text")
        return cls(
            visit=visit,
            politeness=PolitenessConfig(
                delay=get.number("DOWNLOAD_DELAY"),
                slow_host_factor=get.number("SLOW_HOST_FACTOR"),
                max_wait=visit.max_wait,
                requests_per_address=get.whole("CONCURRENT_REQUESTS_PER_ADDRESS"),
                visits_per_address=get.whole("CONCURRENT_VISITS_PER_ADDRESS"),
            ),
            duplicates=DuplicateRule(
                get.number("DUPLICATE_THRESHOLD", 0.1, 1),
                get.whole("DUPLICATE_SIMHASH_DISTANCE", 0, 7),
            ),
            duplicate_min_words=get.whole("DUPLICATE_MIN_WORDS", 3),
            discovery=_discovery(get, arguments),
            languages=_languages(get.text("language")),
            sample=get.whole("sample", 0),
            retry=get.flag("retry"),
            concurrency=get.whole("CONCURRENT_REQUESTS"),
            workers=get.whole("workers", 1, 256),
            uses_redis=uses_redis(settings),
            held_bytes=get.whole("MAX_HELD_BYTES"),
            lookup_seconds=lookup_seconds,
            visit_seconds=get.number("VISIT_TIMEOUT", 0.01),
            user_agent=user_agent,
            allows_local=get.flag("ALLOW_LOCAL"),
            recorded={name: get.seen[name] for name in _AFFECT_VALUES}
            | {name: get.seen[name] for name in _AFFECT_VALUES_IF_SET if name in get.seen},
        )


@dataclass(frozen=True)
class WatchConfig:
    """The rounds of `watch`: how often, within which budget, and whom a short budget favours."""

    once: bool
    everyone: bool
    budget: int
    interval: float
    weight: str
    model: Path | None

    @classmethod
    def read(cls, settings: BaseSettings, arguments: Mapping[str, Any]) -> Self:
        get = SettingsReader(settings, {**_WATCH_DEFAULTS, **arguments}, {})
        if (weight := get.text("weight")) not in ("rank", "score", "quality", "none"):
            raise UserError(f"no weight {weight}; there are rank, score, quality and none")
        return cls(
            once=get.flag("once"),
            everyone=get.flag("all"),
            budget=get.whole("budget", 3),
            interval=get.number("interval", 0.1),
            weight=weight,
            model=Path(model).expanduser() if (model := get.text("MODEL")) else None,
        )


def uses_redis(settings: BaseSettings) -> bool:
    """Any of scrapy-redis's settings for the server or the start URLs makes a run a shared one."""
    return any(settings[f"REDIS_{name}"] for name in _REDIS_SETTINGS)


def _visit(get: SettingsReader) -> VisitConfig:
    page, feed = get.whole("MAX_PAGE_BYTES"), get.whole("MAX_FEED_BYTES")
    any_body = (get.has("DOWNLOAD_MAXSIZE") and get.whole("DOWNLOAD_MAXSIZE", 0)) or max(page, feed)
    asset, asset_settings = get.whole("MAX_ASSET_BYTES"), "MAX_ASSET_BYTES"
    if get.has("DOWNLOAD_MAXSIZE") and 0 < (most := get.whole("DOWNLOAD_MAXSIZE", 0)) < asset:
        asset, asset_settings = most, "DOWNLOAD_MAXSIZE"
    scrapy_retries = any(map(get.has, _RETRY_SETTINGS))
    if scrapy_retries:
        get.seen["RETRY_TIMES"] = get.whole("RETRY_TIMES", 0) * get.flag("RETRY_ENABLED")
    return VisitConfig(
        strict=get.flag("strict"),
        max_posts=get.whole("max_posts", 0),
        max_tags=get.whole("max_tags", 0),
        requests=get.whole("MAX_VISIT_REQUESTS", 2),
        assets=get.flag("assets") * get.whole("MAX_ASSET_REQUESTS"),
        redirects=get.whole("REDIRECT_MAX_TIMES", 0),
        retries=not scrapy_retries,
        keeps_cookies=not get.has("COOKIES_ENABLED") or get.flag("COOKIES_ENABLED"),
        page_bytes=min(page, any_body),
        feed_bytes=min(feed, any_body),
        size_settings=SIZE_SETTINGS + (", DOWNLOAD_MAXSIZE" if any_body < max(page, feed) else ""),
        asset_limit=SizeLimit(asset, asset, asset_settings),
        visit_bytes=get.whole("MAX_VISIT_BYTES"),
        markup=MarkupLimits(get.whole("MAX_NESTING_DEPTH"), get.whole("MAX_PAGE_ELEMENTS")),
        hosts=HostLists(get.host_lists()),
        platforms=get.platforms(),
        max_wait=get.number("MAX_WAIT"),
        obey_robots=get.flag("ROBOTSTXT_OBEY"),
        agent=get.text("ROBOTSTXT_USER_AGENT") or "blogquality",
    )


def _discovery(get: SettingsReader, arguments: Mapping[str, Any]) -> DiscoveryConfig:
    blogs, strategy = get.whole("discover", 0), get.text("strategy").lower()
    strategy = re.sub(r"[-_ ]?(?:first|walk)$", "", strategy)
    if strategy not in STRATEGIES:
        raise UserError(f"no strategy {strategy}; there are {', '.join(STRATEGIES)}")
    if not blogs and (idle := sorted({"strategy", "language"} & arguments.keys())):
        raise UserError(f"{option(idle[0])} is for discovery; add {option('discover', 'N')}")
    caps = (get.whole(f"DISCOVERY_{cap}") for cap in ("PAGES_PER_SITE", "SITES_PER_DOMAIN"))
    return DiscoveryConfig(blogs, strategy, get.whole("random_seed", 0), *caps)


def _languages(text: str) -> tuple[str, ...]:
    codes = tuple(text.lower().replace(",", " ").split())
    if wrong := [code for code in codes if not re.fullmatch("[a-z]{2,3}", code)]:
        raise UserError(f"{wrong[0]} is no language code; write ISO 639 codes, as in de,en")
    return codes
