#!lua flags=allow-oom
-- Writes nothing, but fails as a write would: with MISCONF, READONLY, NOREPLICAS or NOPERM.
--
-- KEYS: one of ours.  ARGV: one of our channels.

local key, channel = KEYS[1], ARGV[1]
for _, command in ipairs({
  { 'HGET', key, 1 }, { 'HGETALL', key }, { 'HSET', key, 1, 1 }, { 'HDEL', key, 1 }, { 'PEXPIRE', key, 1 },
  { 'XADD', key, '*', 1, 1 }, { 'XTRIM', key, 'MINID', 0 }, { 'XLEN', key }, { 'XREAD', 'STREAMS', key, 0 },
  { 'SPUBLISH', channel, 1 }, { 'SSUBSCRIBE', channel }, { 'TYPE', key }, { 'TIME' },
}) do
  if not redis.acl_check_cmd(unpack(command)) then
    return redis.error_reply('NOPERM this user may not run ' .. command[1] .. ' on the names that start with rumpus:')
  end
end
return 1
