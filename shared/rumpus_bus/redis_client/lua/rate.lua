#!lua flags=allow-oom
-- Copies ratings for the matchmaker.
-- It runs when Redis is out of memory, since the results that fill it wait on this.
local ratings = KEYS[1]
local fields_and_values = ARGV

return redis.call('HSET', ratings, unpack(fields_and_values))
