#!lua flags=allow-oom
-- Renews a replica's leases, and tops it up to an even share: first from partitions whose holder has
-- lapsed or is leaving, then from holders with more than their share. Taking a partition needs no
-- consent, since loading it fences the last holder out.
--
-- KEYS: the service's leases: `replica:ID` to when it lapses, and each partition to its holder.
-- ARGV: the replica, the number of partitions, the lease in milliseconds (0 to leave).
-- Returns the time, this replica's partitions, those of them that it has just taken with no hand-over, and
-- the replicas that are staying.

local me, partitions, lease = ARGV[1], tonumber(ARGV[2]), tonumber(ARGV[3])
local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)

-- Leases mostly lapse while Redis restarts, and nothing is lost when they do: they need not wait for the disk.
redis.set_repl(redis.REPL_REPLICA)

if lease > 0 then
  redis.call('HSET', KEYS[1], 'replica:' .. me, now + lease)
  redis.call('PEXPIRE', KEYS[1], lease)
else
  redis.call('HDEL', KEYS[1], 'replica:' .. me)
end

local replicas, holder, lapsed, orphans = {}, {}, {}, {}
local fields = redis.call('HGETALL', KEYS[1])
for i = 1, #fields, 2 do
  local replica = string.match(fields[i], '^replica:(.*)')
  if not replica then
    holder[tonumber(fields[i])] = fields[i + 1]
  elseif tonumber(fields[i + 1]) > now then
    table.insert(replicas, replica)
  else
    redis.call('HDEL', KEYS[1], fields[i])
    lapsed[replica] = true
  end
end
for partition, replica in pairs(holder) do
  if lapsed[replica] then
    redis.call('HDEL', KEYS[1], partition)
    holder[partition] = nil
  end
end
table.sort(replicas)

-- How many more partitions each replica should hold; below 0 for one that holds too many.
local lacking = {}
for rank, replica in ipairs(replicas) do
  lacking[replica] = math.floor(partitions / #replicas) + (rank <= partitions % #replicas and 1 or 0)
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
      redis.call('HSET', KEYS[1], partition, me)
      if from == '' then
        table.insert(orphans, partition)
      end
      holder[partition] = me
      lacking[me] = lacking[me] - 1
      lacking[from] = lacking[from] and lacking[from] + 1
    end
  end
end
take(function(lack) return lack == nil end)
take(function(lack) return lack ~= nil and lack < 0 end)

local held = {}
for partition = 0, partitions - 1 do
  if holder[partition] == me then
    table.insert(held, partition)
  end
end
return { now, held, orphans, replicas }
