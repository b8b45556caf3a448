#!lua flags=allow-oom
-- Replaces a lane's fence, so that no earlier owner can commit, and returns its progress.
-- The owner lowers `wary` as it gets going, so the next one learns how far it got.
--
-- KEYS: progress.  ARGV: the new fence.

redis.call('HSET', KEYS[1], 'fence', ARGV[1])
local progress = redis.call('HGETALL', KEYS[1])
redis.call('HSET', KEYS[1], 'wary', 2)
return progress
