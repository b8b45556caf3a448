#!lua
-- Adds an entry to each of some streams. Returns for each the entry's time, or 0 if the stream cannot take it.
--
-- KEYS, two for each entry: its lane's stream and progress.
-- ARGV: the longest backlog, and then the entries.
local longest_backlog = tonumber(ARGV[1])
-- Locals are quicker to reach than globals, and every move comes this way.
local KEYS, ARGV, call = KEYS, ARGV, redis.call

-- Nothing is acknowledged before its commit, so only the commit need wait for the disk. If Redis dies with
-- the entry unread, the gateway loses its subscription, and closes the sockets that were waiting.
redis.set_repl(redis.REPL_REPLICA)

local function append(stream, progress, entry)
  if call('XLEN', stream) >= longest_backlog then
    return 0
  end
  local read_up_to = tonumber(call('HGET', progress, 'cursor_ms')) or 0
  local id = call('XADD', stream, '*', 'e', entry)
  local time = tonumber(string.match(id, '%d+'))
  -- A restarted Redis has forgotten the last id. Had its clock gone back, the owner would not see this one.
  if time < read_up_to then
    time = read_up_to + 1
    call('XDEL', stream, id)
    call('XADD', stream, string.format('%d-0', time), 'e', entry)
  end
  return time
end

local times = {}
for each = 1, #ARGV - 1 do
  local stream, progress, entry = KEYS[2 * each - 1], KEYS[2 * each], ARGV[each + 1]
  -- A lane with a damaged key must not stop the others.
  local appended, time = pcall(append, stream, progress, entry)
  times[each] = appended and time or 0
end
return times
