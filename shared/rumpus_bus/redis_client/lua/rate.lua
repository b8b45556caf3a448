#!lua flags=allow-oom
-- Copies ratings for the matchmaker. It may run out of memory, since the results that fill Redis wait on it.
--
-- KEYS: the ratings.  ARGV: fields and values.

return redis.call('HSET', KEYS[1], unpack(ARGV))
