#!lua flags=allow-oom
-- Replaces a lane's fence, so that no earlier owner can commit, and returns its progress.
local progress = KEYS[1]
local new_fence = ARGV[1]

-- `wary` holds a `LastOwner`. The owner lowers it as it gets going, so the next learns how far it got.
local VANISHED_WHILE_LOADING = 2

redis.call('HSET', progress, 'fence', new_fence)
local fields = redis.call('HGETALL', progress)
redis.call('HSET', progress, 'wary', VANISHED_WHILE_LOADING)
return fields
