"""The Lua scripts behind `RedisQueue`. PUSH and POLL each run after CHECK, in one step."""

# A key may be lost by itself, as by eviction. If the seeds or their ranks are, nothing else can be
# read, so all is dropped. Without the counts of polls, every worker then tells again what it knows.
# The rank of the empty text marks a crawl that has had its set `done` from the start; in one that
# an earlier release began, all that is neither queued nor leased is taken to be done.
CHECK = """
local prefix, me = ARGV[1], ARGV[2]
local seeds, ranks, done = prefix .. 'seeds', prefix .. 'ranks', prefix .. 'done'
local queue, again = prefix .. 'queue', prefix .. 'again'
local function leases_of_all()
  local keys = {}
  for n, worker in ipairs(redis.call('SMEMBERS', prefix .. 'workers')) do
    keys[n] = prefix .. 'leases:' .. worker
  end
  return keys
end
local count, is_marked = redis.call('HLEN', seeds), redis.call('HEXISTS', ranks, '')
if redis.call('HLEN', ranks) - is_marked ~= count or redis.call('ZCARD', queue) > count then
  redis.call('DEL', queue, seeds, ranks, done, prefix .. 'polls', unpack(leases_of_all()))
elseif count == 0 then
  redis.call('DEL', done)
elseif is_marked == 0 then
  for _, text in ipairs(redis.call('HKEYS', seeds)) do
    if not redis.call('ZSCORE', queue, text) then redis.call('SADD', done, text) end
  end
  for _, leases in ipairs(leases_of_all()) do redis.call('SDIFFSTORE', done, done, leases) end
end
redis.call('HSET', ranks, '', -1)
"""
# Entries are {text, JSON, state}. Pushing a known seed changes nothing, unless it is done here, or
# is to be visited again. A machine's word of an earlier visit does not cancel that further one.
# Entries that come from start URLs are followed by that key and their messages. Each message is
# removed as its entry is queued; if it is gone already, another machine is taking the same ones.
PUSH = """
local function take(key, message)
  local kind = redis.call('TYPE', key).ok
  if kind == 'list' then return redis.call('LREM', key, 1, message) == 1 end
  return redis.call(kind == 'set' and 'SREM' or 'ZREM', key, message) == 1
end
local function push(text, spec, state)
  local is_new = redis.call('HSETNX', seeds, text, spec) == 1
  if is_new then redis.call('HSET', ranks, text, redis.call('HLEN', seeds) - 1) end
  if state == 'held' or (state == 'done' and redis.call('SISMEMBER', again, text) == 0) then
    redis.call('ZREM', queue, text)
    redis.call('SADD', state == 'done' and done or prefix .. 'leases:' .. me, text)
  elseif (state == 'again' and redis.call('SREM', done, text) == 1) or is_new then
    if not is_new then redis.call('SADD', again, text) end
    redis.call('HSET', seeds, text, spec)
    redis.call('ZADD', queue, redis.call('HGET', ranks, text), text)
  end
end
for n, entry in ipairs(cjson.decode(ARGV[3])) do
  if ARGV[4] and not take(ARGV[4], ARGV[4 + n]) then break end
  if entry ~= cjson.null then push(unpack(entry)) end
end
"""
# Puts back the leases of the dead, and on request our own; acknowledges; then leases.
# When nothing is open, whatever is not done has been lost from the queue, and goes back there.
POLL = """
local alive, order = ARGV[3], cjson.decode(ARGV[4])
if redis.call('HLEN', seeds) < order.known then redis.call('HDEL', prefix .. 'polls', me) end
redis.call('SET', alive .. me, 1, 'PX', order.life)
redis.call('SADD', prefix .. 'workers', me)
if order.reached then redis.call('SET', prefix .. 'reached', 1) end
if order.listed then redis.call('SET', prefix .. 'listed', 1) end
local polls = redis.call('HINCRBY', prefix .. 'polls', me, 1)
local open = 0
for _, worker in ipairs(redis.call('SMEMBERS', prefix .. 'workers')) do
  local leases = prefix .. 'leases:' .. worker
  for _, text in ipairs(order.done) do redis.call('SREM', leases, text) end
  local is_dead = redis.call('EXISTS', alive .. worker) == 0
  if is_dead or (worker == me and order.reset) then
    for _, text in ipairs(redis.call('SDIFF', leases, done)) do
      local rank = redis.call('HGET', ranks, text)
      if rank then redis.call('ZADD', queue, rank, text) end
    end
    redis.call('DEL', leases)
  end
  if is_dead then
    redis.call('SREM', prefix .. 'workers', worker)
    redis.call('HDEL', prefix .. 'polls', worker)
  end
  open = open + redis.call('SCARD', leases)
end
for _, text in ipairs(order.done) do
  redis.call('ZREM', queue, text)
  redis.call('SREM', again, text)
  if redis.call('HEXISTS', seeds, text) == 1 then redis.call('SADD', done, text) end
end
open = open + redis.call('ZCARD', queue)
if open == 0 and redis.call('SCARD', done) < redis.call('HLEN', seeds) then
  for _, text in ipairs(redis.call('HKEYS', seeds)) do
    if redis.call('SISMEMBER', done, text) == 0 then
      open = open + redis.call('ZADD', queue, redis.call('HGET', ranks, text), text)
    end
  end
  redis.call('DEL', prefix .. 'polls')
  polls = 0
end
local leased = {}
if polls == order.expected and order.wanted > 0 then
  local popped = redis.call('ZPOPMIN', queue, order.wanted)
  for n = 1, #popped, 2 do
    redis.call('SADD', prefix .. 'leases:' .. me, popped[n])
    table.insert(leased, {redis.call('HGET', seeds, popped[n]), popped[n + 1]})
  end
end
local reached, listed = unpack(redis.call('MGET', prefix .. 'reached', prefix .. 'listed'))
return {polls, open, redis.call('HLEN', seeds), reached, listed, leased}
"""
