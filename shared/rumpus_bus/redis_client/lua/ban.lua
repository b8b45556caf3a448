#!lua flags=allow-oom
-- Adds or removes a ban, and wakes the gateways. Returns whether that changed anything.
-- It runs when Redis is out of memory, since abuse is one way to get there.
local bans, changes_stream = KEYS[1], KEYS[2]
local sadd_or_srem, ban = ARGV[1], ARGV[2]

local changed = redis.call(sadd_or_srem, bans, ban)
redis.call('XADD', changes_stream, 'MAXLEN', 1, '*', 'changed', changed)
return changed
