#!lua flags=allow-oom
-- Replaces a lane's fence, so that no earlier owner can commit, and returns its progress.
--
-- KEYS: progress.  ARGV: the new fence.

redis.call('HSET', KEYS[1], 'fence', ARGV[1])
return redis.call('HGETALL', KEYS[1])
