#!lua
-- Adds an entry to a stream unless its backlog is full. Returns the entry's time, or 0 if it is full.
--
-- KEYS: the stream, the lane's progress.  ARGV: the longest backlog, the entry.

if redis.call('XLEN', KEYS[1]) >= tonumber(ARGV[1]) then
  return 0
end

-- Nothing is acknowledged before its commit, so only the commit need wait for the disk. If Redis dies with
-- the entry unread, the gateway loses its subscription, and closes the sockets that were waiting.
redis.set_repl(redis.REPL_REPLICA)
local id = redis.call('XADD', KEYS[1], '*', 'e', ARGV[2])

-- A restarted Redis has then forgotten the last id. Had its clock gone back, the owner would not see this one.
local read_up_to = redis.call('HGET', KEYS[2], 'cursor_ms')
if read_up_to and tonumber(string.match(id, '%d+')) < tonumber(read_up_to) then
  redis.call('XDEL', KEYS[1], id)
  id = redis.call('XADD', KEYS[1], string.format('%d-0', read_up_to + 1), 'e', ARGV[2])
end
return tonumber(string.match(id, '%d+'))
