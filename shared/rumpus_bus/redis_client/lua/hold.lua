#!lua flags=allow-oom
-- Renews the lease of a replica that is busy, and takes no partition.
local leases = KEYS[1]
local replica, lease_ms = ARGV[1], ARGV[2]

local field = 'replica:' .. replica
local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)
redis.set_repl(redis.REPL_REPLICA)
if redis.call('HEXISTS', leases, field) == 1 then
  redis.call('HSET', leases, field, now + lease_ms)
  redis.call('PEXPIRE', leases, lease_ms, 'GT')
end
return 1
