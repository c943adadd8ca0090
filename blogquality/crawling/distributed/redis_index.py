"""The near-duplicate index, kept in Redis for all workers."""

import json
from collections.abc import Mapping

from blogquality.analysis.similarity.fingerprint import Fingerprint
from blogquality.analysis.similarity.index import DuplicateRule, Match, bucket_keys, verified
from blogquality.crawling.distributed.redis_client import RedisClient, prefix_of

# Returns the blogs in the same buckets. Adding in the same step means that of two copies that are
# measured at once, one always sees the other.
_SWAP = """
local buckets, blogs, seed = ARGV[1] .. 'buckets', ARGV[1] .. 'fingerprints', ARGV[2]
local found, seen = {}, {[seed] = true}
for _, key in ipairs(cjson.decode(ARGV[4])) do
  local first, last = '[' .. key .. ' ', '(' .. key .. '!'
  for _, member in ipairs(redis.call('ZRANGEBYLEX', buckets, first, last, 'LIMIT', 0, 50)) do
    local other = string.sub(member, #key + 2)
    if not seen[other] then
      seen[other] = true
      found[#found + 1] = redis.call('HGET', blogs, other) or nil  -- or it was evicted
    end
  end
  redis.call('ZADD', buckets, 0, key .. ' ' .. seed)
end
redis.call('HSET', blogs, seed, ARGV[3])
return found
"""


class RedisDuplicateIndex:
    """The fingerprints of all blogs that a crawl has measured, on whichever machine."""

    def __init__(self, client: RedisClient, crawl: str, rule: DuplicateRule) -> None:
        self._swap, self._prefix, self._rule = client.script(_SWAP), prefix_of(crawl), rule

    async def add(
        self, seed: str, owner: tuple[int, str], fingerprints: Mapping[str, Fingerprint]
    ) -> list[Match[tuple[int, str]]]:
        """Add a blog by its rank and URL, and return the others that it nearly copies."""
        keys = [key for each in fingerprints.values() for key in bucket_keys(each, self._rule)]
        entry = [*owner, [each.to_json() for each in fingerprints.values()]]
        found = await self._swap(self._prefix, seed, json.dumps(entry), json.dumps(keys))
        candidates = [
            ((rank, url), Fingerprint.from_json(mark))
            for rank, url, marks in sorted(map(json.loads, found), key=lambda other: other[:2])
            for mark in marks
        ]
        return verified(fingerprints, candidates, self._rule)
