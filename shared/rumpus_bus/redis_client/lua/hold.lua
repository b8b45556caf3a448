#!lua flags=allow-oom
-- Renews the lease of a replica that is busy, and takes no partition.
--
-- KEYS: the service's leases.  ARGV: the replica, the lease in milliseconds.

local field, time = 'replica:' .. ARGV[1], redis.call('TIME')
redis.set_repl(redis.REPL_REPLICA)
if redis.call('HEXISTS', KEYS[1], field) == 1 then
  redis.call('HSET', KEYS[1], field, time[1] * 1000 + math.floor(time[2] / 1000) + ARGV[2])
  redis.call('PEXPIRE', KEYS[1], ARGV[2], 'GT')
end
return 1
