"""The key that others push start URLs to, with scrapy-redis's names and messages."""

import json
import logging

from scrapy.settings import BaseSettings
from scrapy_redis import defaults
from scrapy_redis.utils import bytes_to_str, is_dict

from blogquality.crawling.distributed.redis_client import RedisClient
from blogquality.errors import UserError
from blogquality.storage.seed import Seed
from blogquality.tables.seeds import read_seeds

logger = logging.getLogger(__name__)
# The key's own type decides how it is read, whatever REDIS_START_URLS_AS_SET or _AS_ZSET say.
_READ = """
local key, count, kind = ARGV[1], ARGV[2], redis.call('TYPE', ARGV[1]).ok
if kind == 'set' then return redis.call('SRANDMEMBER', key, count) end
if kind == 'zset' then return redis.call('ZREVRANGE', key, 0, count - 1) end
if kind == 'list' or kind == 'none' then return redis.call('LRANGE', key, 0, count - 1) end
"""


class StartUrls:
    """A list, set or sorted set of messages: each a URL, or a JSON object with `url`.

    scrapy-redis removes a message as it reads it, so a kill loses it. Here it stays until
    `RedisQueue` removes it, in the same step as it queues the visit.
    """

    def __init__(
        self, client: RedisClient, settings: BaseSettings, spider: str, label: str
    ) -> None:
        self._read, self._label, self._has_warned = client.script(_READ), label, False
        self._encoding = settings["REDIS_ENCODING"] or defaults.REDIS_ENCODING
        pattern = settings["REDIS_START_URLS_KEY"] or defaults.START_URLS_KEY
        try:
            self.name: str = pattern % {"name": spider}
            self.key = self.name.encode(self._encoding)
        except (LookupError, TypeError, ValueError) as error:
            raise UserError(f"cannot use the key {pattern} in {self._encoding}: {error}") from error

    async def first(self, count: int) -> list[tuple[bytes, Seed | None]]:
        """The next messages, each with its seed, or with None if it is to be dropped."""
        if (messages := await self._read(self.key, count)) is None:
            raise UserError(f"the Redis key {self.name} is no list or set; push URLs with LPUSH")
        return [(message, self._seed_of(message)) for message in messages]

    def _seed_of(self, message: bytes) -> Seed | None:
        """A message may hold a password, so it is never quoted. A seed holds none."""
        try:
            text = bytes_to_str(message, self._encoding).strip("\ufeff \t\r\n")
            data = json.loads(text) if text.startswith("{") or is_dict(text) else text
            fields = {"url": data} if isinstance(data, str) else {**data}
            url, label = fields.pop("url"), fields.pop("label", None) or self._label
            (url + label).encode()  # JSON can hold half of a surrogate pair, which Redis's cannot
            (seed,) = read_seeds([url], label)
        except (KeyError, TypeError, ValueError, RecursionError, UserError):
            warning = "Dropped a message of %s that is no URL, or JSON with a url, in %s"
            logger.warning(warning, self.name, self._encoding)
            return None
        if fields and not self._has_warned:
            logger.warning("Of a message in %s only url and label are used", self.name)
            self._has_warned = True
        return seed
