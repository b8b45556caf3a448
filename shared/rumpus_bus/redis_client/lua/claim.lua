#!lua
-- Sets a key unless it is set, and returns what it then holds. It writes either way, so that WAIT covers it.
local key = KEYS[1]
local value, lifetime_seconds = ARGV[1], ARGV[2]

local held = redis.call('GET', key) or value
redis.call('SET', key, held, 'EX', lifetime_seconds)
return held
