#!lua flags=allow-oom
-- Writes the installation again, so that WAIT covers it, and returns its secret. A fail-over may have lost it.
local installation = KEYS[1]
local partitions, secret_as_read = ARGV[1], ARGV[2]

redis.call('HSETNX', installation, 'format', 1)
redis.call('HSETNX', installation, 'partitions', partitions)
local secret = redis.call('HGET', installation, 'secret') or secret_as_read
redis.call('HSET', installation, 'secret', secret)
return secret
