#!lua
-- Adds an entry to a stream unless its backlog is full. Returns whether it did.
--
-- KEYS: the stream.  ARGV: the longest backlog, the entry.

if redis.call('XLEN', KEYS[1]) >= tonumber(ARGV[1]) then
  return 0
end
redis.call('XADD', KEYS[1], '*', 'e', ARGV[2])
return 1
