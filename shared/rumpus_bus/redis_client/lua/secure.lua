#!lua flags=allow-oom
-- Writes the installation again, so that WAIT covers it, and returns its secret. A fail-over may have lost it.
--
-- KEYS: the installation.  ARGV: its partitions and its secret, as they were read.

redis.call('HSETNX', KEYS[1], 'format', 1)
redis.call('HSETNX', KEYS[1], 'partitions', ARGV[1])
local secret = redis.call('HGET', KEYS[1], 'secret') or ARGV[2]
redis.call('HSET', KEYS[1], 'secret', secret)
return secret
