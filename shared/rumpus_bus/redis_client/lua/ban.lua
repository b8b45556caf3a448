#!lua flags=allow-oom
-- Adds or removes a ban, and wakes the gateways. It may run out of memory: abuse is one way to get there.
--
-- KEYS: the bans, the stream that gateways wait on.  ARGV: SADD or SREM, the ban.
-- Returns whether that changed anything.

local changed = redis.call(ARGV[1], KEYS[1], ARGV[2])
redis.call('XADD', KEYS[2], 'MAXLEN', 1, '*', 'changed', changed)
return changed
