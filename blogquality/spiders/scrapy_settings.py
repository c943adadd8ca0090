"""Check Scrapy's own settings before a run, and bring them in line with the run's configuration."""

import logging
from collections.abc import Iterator
from contextlib import suppress
from fnmatch import fnmatchcase
from typing import Any

from scrapy.settings import SETTINGS_PRIORITIES, BaseSettings, default_settings
from scrapy.utils.misc import load_object

from blogquality.crawling.config import CrawlConfig
from blogquality.crawling.downloader.tls import check_tls_settings
from blogquality.crawling.settings_reader import is_given
from blogquality.errors import UserError
from blogquality.spiders.defaults import (
    COMPONENTS,
    COOKIES_MIDDLEWARE,
    DECOMPRESSION_MIDDLEWARE,
    NETWORK_MIDDLEWARE,
)
from blogquality.utils.options import option

logger = logging.getLogger(__name__)
_RESOLVER = "hosts are looked up by the class that ADDRESS_RESOLVER names"
_ONE_AT_A_TIME = (
    "a host gets one request at a time; see DOWNLOAD_DELAY and CONCURRENT_REQUESTS_PER_ADDRESS"
)
_NO_REFERER = "visits send no Referer; set one in DEFAULT_REQUEST_HEADERS or a middleware"
_HANDLER = "it is for one of Scrapy's download handlers; name that in DOWNLOAD_HANDLERS"
WITHOUT_EFFECT = {
    "CLOSESPIDER_ERRORCOUNT": "an error rejects one blog; use CLOSESPIDER_ITEMCOUNT or _TIMEOUT",
    "CONCURRENT_REQUESTS_PER_DOMAIN": _ONE_AT_A_TIME,
    "CONCURRENT_REQUESTS_PER_IP": "use CONCURRENT_REQUESTS_PER_ADDRESS",
    "DEPTH_*": "use {discover} to follow links, and MAX_VISIT_REQUESTS to bound a visit",
    "DNSCACHE_*": _RESOLVER,
    "*DNS_RESOLVER": _RESOLVER,
    "DOWNLOADER_CLIENTCONTEXTFACTORY": "use DOWNLOADER_CLIENT_TLS_CIPHERS and DOWNLOAD_TLS_*",
    "DOWNLOADER_CLIENT_TLS_METHOD": "use DOWNLOAD_TLS_MIN_VERSION and DOWNLOAD_TLS_MAX_VERSION",
    "DOWNLOADER_CLIENT_TLS_VERBOSE_LOGGING": _HANDLER,
    "DUPEFILTER_*": "the collection knows what was visited; see DUPLICATE_THRESHOLD for copies",
    "HTTP2_*": _HANDLER,
    "HTTPX_*": _HANDLER,
    "HTTPERROR_*": "an HTTP error is a rejection; use a downloader middleware to change a status",
    "JOBDIR": "run the same command again to resume",
    "METAREFRESH_*": "a visit follows a prompt meta refresh; use a middleware to remove it",
    "REDIRECT_ENABLED": "use REDIRECT_MAX_TIMES=0",
    "*_PRIORITY_ADJUST": "requests are not scheduled; use the order of the seeds",
    "REFERER_ENABLED": _NO_REFERER,
    "REFERRER_POLIC*": _NO_REFERER,
    "ROBOTSTXT_PARSER": "robots.txt is read with Protego; see ROBOTSTXT_OBEY and _USER_AGENT",
    "SCHEDULER*": "visits bypass the scheduler; with REDIS_URL they share a queue, which persists",
    "SCRAPER_SLOT_MAX_ACTIVE_SIZE": "use MAX_HELD_BYTES",
    "URLLENGTH_LIMIT": "use a downloader middleware that raises IgnoreRequest",
}
"""Scrapy's settings that a visit has no use for, by pattern, and what to use in their place."""
# The values that ask for what a visit does anyway, where they are not Scrapy's defaults.
_AGREEING = {
    "CONCURRENT_REQUESTS_PER_DOMAIN": 1,
    "CONCURRENT_REQUESTS_PER_IP": 0,
    "REFERER_ENABLED": False,
    "SCHEDULER_PERSIST": True,
}
REDIS_ATTRIBUTES = {
    "redis_key": "REDIS_START_URLS_KEY",
    "redis_encoding": "REDIS_ENCODING",
    "max_idle_time": "MAX_IDLE_TIME_BEFORE_CLOSE",
}
"""The arguments or attributes of scrapy-redis's spiders, and the settings that they overrule."""
_STOCK = "scrapy.downloadermiddlewares."
_RETRY = _STOCK + "retry.RetryMiddleware"
_COOKIES = _STOCK + "cookies.CookiesMiddleware"
_COMPRESSION = _STOCK + "httpcompression.HttpCompressionMiddleware"
_DONE_BY_THE_VISIT = {
    _STOCK + "robotstxt.RobotsTxtMiddleware": "use ROBOTSTXT_OBEY=0",
    _STOCK + "redirect.RedirectMiddleware": WITHOUT_EFFECT["REDIRECT_ENABLED"],
    _STOCK + "redirect.MetaRefreshMiddleware": WITHOUT_EFFECT["METAREFRESH_*"],
}
_COMPONENTS = {
    "ITEM_PIPELINES": "pipeline",
    "DOWNLOADER_MIDDLEWARES": "middleware",
    "SPIDER_MIDDLEWARES": "middleware",
    "EXTENSIONS": "extension",
}


def check_settings(settings: BaseSettings) -> None:
    """Raise a UserError for what a run cannot work with."""
    reactor = str(settings["TWISTED_REACTOR"] or "asyncio")
    if settings.getbool("TWISTED_REACTOR_ENABLED") and "asyncio" not in reactor.lower():
        raise UserError(f"TWISTED_REACTOR={reactor} will not do; leave it at Scrapy's default")
    paths = [
        (path, kind) for name, kind in _COMPONENTS.items() for path in _enabled(settings, name)
    ]
    paths += [(path, "download handler") for path in settings["DOWNLOAD_HANDLERS"].values() if path]
    for path, kind in paths:
        try:
            load_object(path)
        except (ImportError, NameError, ValueError) as error:
            raise UserError(f"cannot load the {kind} {path}: {error}") from error
    if NETWORK_MIDDLEWARE in _disabled(settings):
        raise UserError("NetworkMiddleware cannot be turned off; DOWNLOAD_DELAY=0 lifts its waits")
    check_tls_settings(settings)


def warn_of_settings(settings: BaseSettings, spider: str) -> None:
    for what, advice in _without_effect(settings):
        advice = advice.replace("{discover}", option("discover", "N"))
        logger.warning("%s has no effect on the spider %s: %s", what, spider, advice)


def _without_effect(settings: BaseSettings) -> Iterator[tuple[str, str]]:
    for name in sorted(settings):
        if (settings.getpriority(name) or 0) <= SETTINGS_PRIORITIES["command"]:
            continue
        advice = next((v for k, v in WITHOUT_EFFECT.items() if fnmatchcase(name, k)), None)
        agreeing = _AGREEING.get(name, vars(default_settings).get(name))
        is_for_its_handler = advice == _HANDLER and is_given(settings, "DOWNLOAD_HANDLERS")
        if advice and not is_for_its_handler and _spelling(settings[name]) != _spelling(agreeing):
            yield name, advice
    if any(slot.get("concurrency", 1) != 1 for slot in settings.getdict("DOWNLOAD_SLOTS").values()):
        yield "concurrency in DOWNLOAD_SLOTS", _ONE_AT_A_TIME
    for path in sorted(_disabled(settings) & _DONE_BY_THE_VISIT.keys()):
        name = path.rpartition(".")[2]
        yield f"None for {name} in DOWNLOADER_MIDDLEWARES", _DONE_BY_THE_VISIT[path]
    for middleware in map(load_object, _enabled(settings, "SPIDER_MIDDLEWARES")):
        if not hasattr(middleware, "process_start"):
            advice = "items come from start(); use process_start, or a downloader middleware"
            yield f"{middleware.__name__} in SPIDER_MIDDLEWARES", advice


def replace_redis_scheduler(settings: BaseSettings) -> bool:
    """Take scrapy-redis's scheduler for a wish to share the crawl. Says whether it was named.

    It must not run: it unpickles what it finds in Redis, and deletes its keys when it closes.
    """
    if is_named := is_built_on(settings["SCHEDULER"], "scrapy_redis."):
        key = settings["REDIS_START_URLS_KEY"] or "%(name)s:start_urls"
        stock = {name: vars(default_settings)[name] for name in ("SCHEDULER", "DUPEFILTER_CLASS")}
        settings.setdict(stock | {"REDIS_START_URLS_KEY": key}, "cmdline")
    return is_named


def is_built_on(component: Any, *modules: str) -> bool:
    """Whether a class or one of its bases is from a module whose name starts with one of these."""
    with suppress(ImportError, NameError, ValueError, TypeError, AttributeError):
        return any(base.__module__.startswith(modules) for base in load_object(component).__mro__)
    return False  # the error is reported where the component is loaded


def follow_disabled_middlewares(settings: BaseSettings) -> None:
    """Turning off Scrapy's retries, cookies or decompression turns ours off too."""
    if _RETRY in _disabled(settings):  # a visit does not retry where this is given
        settings.set("RETRY_TIMES", settings["RETRY_TIMES"], "cmdline")
    if _COOKIES in _disabled(settings) or _COOKIES in _enabled(settings, "DOWNLOADER_MIDDLEWARES"):
        settings["DOWNLOADER_MIDDLEWARES_BASE"].pop(COOKIES_MIDDLEWARE, None)
    if _COMPRESSION in _disabled(settings):
        settings["DOWNLOADER_MIDDLEWARES_BASE"].pop(DECOMPRESSION_MIDDLEWARE, None)
    is_off = _COMPRESSION in _disabled(settings) or not settings.getbool("COMPRESSION_ENABLED")
    if is_off and not is_given(settings, "DEFAULT_REQUEST_HEADERS"):
        settings["DEFAULT_REQUEST_HEADERS"].pop("Accept-Encoding", None)


def align_with(config: CrawlConfig, settings: BaseSettings) -> None:
    """Give Scrapy's components the run's values, which may be inherited or spelt our way."""
    values = {k: v for k, v in config.recorded.items() if k in vars(default_settings) and v != ""}
    # A job directory holds pickles, and a limit by IP is an error to Scrapy's scheduler.
    values |= {
        "CONCURRENT_REQUESTS": config.concurrency,
        "CONCURRENT_REQUESTS_PER_IP": 0,
        "JOBDIR": None,
    }
    settings.setdict(values, "cmdline")
    # Without a reactor Scrapy puts handlers of its own into the base, at a project's priority.
    handlers = COMPONENTS["DOWNLOAD_HANDLERS"] | settings.getdict("DOWNLOAD_HANDLERS")
    settings.set("DOWNLOAD_HANDLERS", handlers, "cmdline")
    if config.visit.retries:
        settings["DOWNLOADER_MIDDLEWARES_BASE"].pop(_RETRY, None)


def _enabled(settings: BaseSettings, name: str) -> list[Any]:
    return [path for path, order in settings.getdict(name).items() if order is not None]


def _disabled(settings: BaseSettings) -> set[str]:
    keys = (k for k, order in settings.getdict("DOWNLOADER_MIDDLEWARES").items() if order is None)
    return {k if isinstance(k, str) else f"{k.__module__}.{k.__qualname__}" for k in keys}


def _spelling(value: object) -> str:
    """The same for a value from a module and for its text from the command line."""
    text = str(value or 0).lower()
    return {"true": "1", "false": "0"}.get(text, text)
