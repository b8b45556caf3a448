#!lua flags=allow-oom
-- Returns the oldest results, and writes, so that a WAIT after it covers the commits that added them.
--
-- KEYS: the results, a key to write.  ARGV: how many.

redis.set_repl(redis.REPL_REPLICA)
redis.call('SET', KEYS[2], 1, 'PX', 1)
return redis.call('XRANGE', KEYS[1], '-', '+', 'COUNT', ARGV[1])
