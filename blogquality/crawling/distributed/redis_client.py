"""A process's connection to Redis, and its sign of life there."""

import asyncio
import logging
import math
import re
import secrets
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any

from redis.backoff import NoBackoff
from redis.exceptions import AuthenticationError, RedisError
from redis.exceptions import ConnectionError as RedisConnectionError
from redis.exceptions import TimeoutError as RedisTimeoutError
from redis.retry import Retry
from scrapy.settings import BaseSettings
from scrapy_redis.connection import get_redis_from_settings

from blogquality.crawling.settings_reader import SettingsReader
from blogquality.errors import CrawlFailed, UserError, harmless
from blogquality.utils.credentials import without_credentials

logger = logging.getLogger(__name__)
ALIVE = "blogquality:alive:"
"""Leases belong to a process for as long as its key under this prefix lives."""
FORMAT = 1
_IDLE_TIME = "MAX_IDLE_TIME_BEFORE_CLOSE"
_CREDENTIALS = re.compile(r"^(\w+://)?(?![^@]*[?&]password=).*@|\?.*", re.S)


def prefix_of(crawl: str) -> str:
    """What all keys of the crawl with this name start with."""
    return f"blogquality:{FORMAT}:{crawl}:"


def _connection_settings(given: BaseSettings) -> BaseSettings:
    """A command is not repeated behind our back, since its first try may have taken effect.

    Our keys are UTF-8 on every machine, and answers stay bytes, which a start URL may need.
    """
    ours = {"retry": Retry(NoBackoff(), 0), "retry_on_timeout": False, "socket_connect_timeout": 5}
    parameters = ours | given.getdict("REDIS_PARAMS") | {"decode_responses": False}
    where = {name: given[name] for name in ("REDIS_URL", "REDIS_HOST", "REDIS_PORT", "REDIS_DB")}
    return BaseSettings(where | {"REDIS_PARAMS": parameters, "REDIS_ENCODING": "utf-8"})


class RedisClient:
    """A connection that waits out an outage, and renews the key that shows this process alive."""

    def __init__(self, settings: BaseSettings) -> None:
        self.id, get = secrets.token_hex(8), SettingsReader(settings, {}, {})
        self.lease_seconds = get.number("REDIS_LEASE", 1)
        self._outage_seconds = get.number("REDIS_OUTAGE")
        self.idle_seconds = (get.has(_IDLE_TIME) and get.number(_IDLE_TIME)) or math.inf
        """How long a crawl that has no list waits for work."""
        url = get.text("REDIS_URL")
        self._where = _CREDENTIALS.sub(r"\1", url) or "REDIS_HOST"
        # The parser would take a part of such a password for the port, and quote it.
        if re.match(r"rediss?://(?![^@]*[?&]password=).*[/?#\[\]].*@", url):
            raise UserError(
                f"cannot use Redis at {self._where}: its password has one of / ? # [ ]; "
                "write those as %2F %3F %23 %5B %5D"
            )
        try:
            self.server: Any = get_redis_from_settings(_connection_settings(settings))
            if not url:
                place = self.server.get_connection_kwargs()
                self._where = place.get("path") or f"{place['host']}:{place['port']}"
            self._beat()
        except (RedisError, ValueError, TypeError, ImportError, NameError) as error:
            problem = without_credentials(f"cannot use Redis at {self._where}: {error}".rstrip("."))
            raise UserError(f"{problem}; start it, or correct its settings") from error
        self._threads = ThreadPoolExecutor(4, "redis")
        self._closed = threading.Event()
        self._is_away = False
        # A thread, so that a long parse in the event loop does not look like a death.
        threading.Thread(target=self._keep_beating, daemon=True).start()

    def warn_of_eviction(self) -> None:
        with suppress(RedisError):  # a hosted Redis may not tell
            policy = self.server.info("memory").get("maxmemory_policy", "noeviction")
            if policy != "noeviction":
                logger.warning(
                    "Redis at %s may evict the crawl's keys, and blogs are then visited twice; "
                    "set its maxmemory-policy from %s to noeviction",
                    self._where,
                    harmless(str(policy)),
                )

    def _beat(self) -> None:
        self.server.set(ALIVE + self.id, 1, px=int(1000 * self.lease_seconds))

    def _keep_beating(self) -> None:
        while not self._closed.wait(self.lease_seconds / 5):
            with suppress(RedisError):
                self._beat()

    def script(self, *parts: str) -> Callable[..., Any]:
        """The parts of a Lua script as one coroutine function, which waits out an outage."""
        registered = self.server.register_script("".join(parts))
        return lambda *arguments: self._call(registered, arguments)

    async def _call(self, script: Any, arguments: Sequence[object]) -> Any:
        loop, deadline = asyncio.get_running_loop(), time.monotonic() + self._outage_seconds
        while True:
            try:
                answer = await loop.run_in_executor(self._threads, script, (), arguments)
            except RedisError as error:
                is_outage = isinstance(error, RedisConnectionError | RedisTimeoutError)
                is_refused = not is_outage or isinstance(error, AuthenticationError)
                if is_refused or time.monotonic() > deadline:
                    problem = f"lost Redis at {self._where}: {error}"
                    raise CrawlFailed(f"{problem}; run the same command again") from error
                if not self._is_away:
                    logger.warning("Redis at %s is away; waiting for it", self._where)
                self._is_away = True
                await asyncio.sleep(0.25)
            else:
                self._is_away = False
                return answer

    def close(self) -> None:
        """Whatever this process still holds is free at once."""
        self._closed.set()
        self._threads.shutdown(cancel_futures=True)
        with suppress(RedisError):
            self.server.delete(ALIVE + self.id)
        self.server.close()
