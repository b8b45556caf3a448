#!lua flags=allow-oom
-- Leaves a value for others to read for a moment. It need not wait for the disk.
--
-- KEYS: where.  ARGV: the value, its life in milliseconds.

redis.set_repl(redis.REPL_REPLICA)
return redis.call('SET', KEYS[1], ARGV[1], 'PX', ARGV[2])
