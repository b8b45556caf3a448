#!lua flags=allow-oom
-- Renews a replica's leases, and tops it up to an even share: first from partitions whose holder has
-- lapsed or is leaving, then from holders with more than their share. Taking a partition needs no
-- consent, since loading it fences the last holder out.
--
-- KEYS: the service's leases: `replica:ID` to when it lapses, and each partition to its holder.
-- ARGV: the replica, the number of partitions, the lease in milliseconds (0 to leave).
-- Returns the time, this replica's partitions, those of them that it has just taken with no hand-over, and
-- the replicas that are staying.

local leases = KEYS[1]
local me, partitions, lease_ms = ARGV[1], tonumber(ARGV[2]), tonumber(ARGV[3])

local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)

-- Leases mostly lapse while Redis restarts, and nothing is lost when they do: they need not wait for the disk.
redis.set_repl(redis.REPL_REPLICA)

if lease_ms > 0 then
  redis.call('HSET', leases, 'replica:' .. me, now + lease_ms)
  redis.call('PEXPIRE', leases, lease_ms)
else
  redis.call('HDEL', leases, 'replica:' .. me)
end

local replicas, holder, lapsed, orphans = {}, {}, {}, {}
local fields = redis.call('HGETALL', leases)
for i = 1, #fields, 2 do
  local replica = string.match(fields[i], '^replica:(.*)')
  if not replica then
    holder[tonumber(fields[i])] = fields[i + 1]
  elseif tonumber(fields[i + 1]) > now then
    table.insert(replicas, replica)
  else
    redis.call('HDEL', leases, fields[i])
    lapsed[replica] = true
  end
end
for partition, replica in pairs(holder) do
  if lapsed[replica] then
    redis.call('HDEL', leases, partition)
    holder[partition] = nil
  end
end
table.sort(replicas)

-- How many more partitions each replica should hold; below 0 for one that holds too many.
local lacking = {}
for rank, replica in ipairs(replicas) do
  lacking[replica] = math.floor(partitions / #replicas)
  if rank <= partitions % #replicas then
    lacking[replica] = lacking[replica] + 1
  end
end
for _, replica in pairs(holder) do
  if lacking[replica] then
    lacking[replica] = lacking[replica] - 1
  end
end

local function take(is_available)
  for partition = 0, partitions - 1 do
    local from = holder[partition] or ''
    if (lacking[me] or 0) > 0 and is_available(lacking[from]) then
      redis.call('HSET', leases, partition, me)
      if from == '' then
        table.insert(orphans, partition)
      end
      holder[partition] = me
      lacking[me] = lacking[me] - 1
      if lacking[from] then
        lacking[from] = lacking[from] + 1
      end
    end
  end
end
local function holder_is_gone(lack) return lack == nil end
local function holder_has_too_many(lack) return lack ~= nil and lack < 0 end
take(holder_is_gone)
take(holder_has_too_many)

local held = {}
for partition = 0, partitions - 1 do
  if holder[partition] == me then
    table.insert(held, partition)
  end
end
return { now, held, orphans, replicas }
