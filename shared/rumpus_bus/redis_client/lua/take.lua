#!lua flags=allow-oom
-- Returns the oldest results, and writes, so that a WAIT after it covers the commits that added them.
local results, scratch_key = KEYS[1], KEYS[2]
local count = ARGV[1]

redis.set_repl(redis.REPL_REPLICA)
redis.call('SET', scratch_key, 1, 'PX', 1)
return redis.call('XRANGE', results, '-', '+', 'COUNT', count)
