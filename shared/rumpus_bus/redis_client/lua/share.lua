#!lua flags=allow-oom
-- Leaves a value for others to read for a moment. It need not wait for the disk.
local key = KEYS[1]
local value, lifetime_ms = ARGV[1], ARGV[2]

redis.set_repl(redis.REPL_REPLICA)
return redis.call('SET', key, value, 'PX', lifetime_ms)
