#!lua
-- Sets a key unless it is set, and returns what it then holds. It writes either way, so that WAIT covers it.
--
-- KEYS: the key.  ARGV: the value, its lifetime in seconds.

local held = redis.call('GET', KEYS[1]) or ARGV[1]
redis.call('SET', KEYS[1], held, 'EX', ARGV[2])
return held
