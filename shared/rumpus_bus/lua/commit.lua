#!lua flags=allow-oom
-- Stores a batch, advances past it and publishes it: all of that, or, for an owner whose fence has been
-- replaced, none. It may run out of memory, because committing is what drains the stream.
--
-- KEYS: the stream, then four hashes: progress, items, codes, counts.
-- ARGV: the fence, the first entry to keep, then runs that each start with their length:
--       for each hash its fields and values to set, and its fields to delete; last, channels and messages.
--       Among the fields set in progress are the cursor and the next fence.

if redis.call('HGET', KEYS[2], 'fence') ~= ARGV[1] then
  return 0
end

local position = 3

-- Calls the command on the next run, `most` values at a time: unpack fails near 8,000.
local function apply(most, command, key)
  local first = position + 1
  local last = position + tonumber(ARGV[position])
  for from = first, last, most do
    local to = math.min(from + most - 1, last)
    if key then
      redis.call(command, key, unpack(ARGV, from, to))
    else
      redis.call(command, unpack(ARGV, from, to))
    end
  end
  position = last + 1
end

for hash = 2, 5 do
  apply(1000, 'HSET', KEYS[hash])
  apply(1000, 'HDEL', KEYS[hash])
end
redis.call('XTRIM', KEYS[1], 'MINID', ARGV[2])
apply(2, 'SPUBLISH')
return 1
