#!lua flags=allow-oom
-- For each lane, stores a batch, advances past it and publishes it: all of that, or, for an owner whose fence
-- has been replaced, none. It may run out of memory, because committing is what drains the stream.
-- The lanes share a script so that they share an fsync.
--
-- KEYS, for each lane: the stream, then four hashes: progress, items, codes, counts; then the results.
-- ARGV, for each lane: how many arguments follow, the fence, the first entry to keep, then runs that each start
--       with their length: for each hash its fields and values to set, and its fields to delete; the most
--       results to keep, and new ones; last, channels and messages.
--       Among the fields set in progress are the cursor and the next fence.
-- Returns for each lane 1, or 0 if it is fenced out, or the error that stopped it.

local KEYS, ARGV, call = KEYS, ARGV, redis.call

-- Calls the command on the run at this position, `most` values at a time: unpack fails near 8,000.
local function apply(position, most, command, key)
  local last = position + ARGV[position]
  for from = position + 1, last, most do
    local to = math.min(from + most - 1, last)
    if key then
      call(command, key, unpack(ARGV, from, to))
    else
      call(command, unpack(ARGV, from, to))
    end
  end
  return last + 1
end

local function commit(stream, position)
  local fence, first_kept = ARGV[position], ARGV[position + 1]
  if call('HGET', KEYS[stream + 1], 'fence') ~= fence then
    return 0
  end
  -- A script that fails halfway keeps its writes, so a damaged key must be found first.
  -- A key with nothing to write has runs of two arguments in all.
  local run = position + 2
  for key = stream + 1, stream + 5 do
    local is_hash, length = key < stream + 5, ARGV[run] + 1
    if is_hash then
      length = length + ARGV[run + length] + 1
    end
    if key > stream + 1 and length > 2 then
      local kind, wanted = call('TYPE', KEYS[key]).ok, is_hash and 'hash' or 'stream'
      if kind ~= wanted and kind ~= 'none' then
        return KEYS[key] .. ' is a ' .. kind .. ', not a ' .. wanted
      end
    end
    run = run + length
  end
  position = position + 2
  for hash = stream + 1, stream + 4 do
    position = apply(position, 1000, 'HSET', KEYS[hash])
    position = apply(position, 1000, 'HDEL', KEYS[hash])
  end
  local last = position + ARGV[position]
  for at = position + 2, last do
    call('XADD', KEYS[stream + 5], 'NOMKSTREAM', 'MAXLEN', ARGV[position + 1], '*', 'r', ARGV[at])
  end
  position = last + 1
  call('XTRIM', KEYS[stream], 'MINID', first_kept)
  apply(position, 2, 'SPUBLISH')
  return 1
end

local outcomes, position = {}, 1
for stream = 1, #KEYS, 6 do
  -- A lane with a damaged key must not stop the others.
  local _, outcome = pcall(commit, stream, position + 1)
  table.insert(outcomes, type(outcome) == 'table' and outcome.err or outcome)
  position = position + ARGV[position] + 1
end
return outcomes
