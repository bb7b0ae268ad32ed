-- The end of every script. It takes the step, and tells the client which replicas must get it.
--
-- `replicaMode` is 'ignore' where replicas do not matter, and 'none' to take the step only on a
-- master without replicas. Otherwise it is 'count', or the tenure of a master for which its
-- sentinels or its Cluster have just vouched.
--
-- On the hot path the reply is just the step's result. Otherwise it has 'state', the result, the
-- time, and the tenure if that has just been found past its quarantine. A master with replicas adds
-- its tenure, how many are live, and for how many milliseconds others have been missing, or -1.
if replicaMode == 'ignore' and (step ~= 'acquire' or knownTenure)
  or knownTenure and replicaMode == 'none'
    and string.find(replication, 'repl_backlog_active:0', 1, true) then
  return takeStep()
end

local function fieldOf(text, name)
  local _, at = string.find(text, '\n' .. name .. ':', 1, true)
  return at and string.match(text, '^%w+', at + 1)
end

if fieldOf(replication, 'role') == 'slave' then
  return redis.error_reply('READONLY this is a replica, and locks need its master')
end
local tenure = fieldOf(replication, 'master_replid') or ''
if not string.find(tenure, '[^0]') then tenure = '' end

local function reply(result, ...)
  return {'state', result, micros, settled and tenure or '', ...}
end

if replicaMode == 'ignore' then return reply(takeStep()) end

local markedTenure, markedReplicas, markedLive, markedSyncs, seen, missingSince =
  unpack(redis.call('HMGET', tokens, 'tenure', 'replicas', 'live', 'syncs', 'seen', 'missing'))
local expected = tonumber(markedReplicas) or 0
local markedMissing = missingSince
-- A master keeps a backlog from its first replica until long after its last.
if expected == 0 and fieldOf(replication, 'repl_backlog_active') ~= '1' or tenure == '' then
  return reply(takeStep())
end
if replicaMode == 'none' then return reply(0, tenure, 0, -1) end

-- A missing replica may have been promoted. Within this time the old master has been demoted, or
-- its clients have moved. Replicas.java has the same numbers.
local GRACE, VOUCHED_GRACE = 30000, 3000
-- A replica reports every second.
local LONGEST_LAG = 2
-- Marks that seem older than they are only make a grace begin again.
local MARKS_LAST = 100

local live = 0
for lag in string.gmatch(replication, 'state=online,[^\n]-lag=(%d+)') do
  if tonumber(lag) <= LONGEST_LAG then live = live + 1 end
end

-- Replicas may have come and gone while no client looked.
local watched = seen and now - seen < GRACE
if not watched then missingSince = false end
-- Each further loss may be a promotion, and so gets the whole grace.
if live < (tonumber(markedLive) or 0) then missingSince = false end
local justPromoted = false
if markedTenure ~= tenure then
  local predecessor = fieldOf(replication, 'master_replid2') or ''
  if string.find(predecessor, '[^0]') then expected = 0 end
  justPromoted = watched and markedTenure == predecessor
  markedSyncs, missingSince = false, false
end
local syncs = markedSyncs or '0'
if fieldOf(replication, 'connected_slaves') == '0' then
  local stats = tostring(redis.pcall('INFO', 'stats'))
  syncs = digits((fieldOf(stats, 'sync_full') or 0) + (fieldOf(stats, 'sync_partial_ok') or 0))
  if syncs ~= (markedSyncs or '0') and not justPromoted then expected = math.max(expected, 1) end
end

local missingFor = live < expected and math.max(0, now - (missingSince or now)) or -1
if missingFor >= (replicaMode == tenure and VOUCHED_GRACE or GRACE) then missingFor = -1 end
if missingFor < 0 then expected = live end

-- The holder of a lease that seems to have lapsed may still be renewing it on the old master.
local function mayBeHeldOnOldMaster()
  local leases = redis.call('HGETALL', copiedLeases)
  for i = 1, #leases, 2 do
    local itsTenure, ends = string.match(leases[i + 1], '(%w+) (%d+)')
    if leases[i] ~= ARGV[2] and itsTenure ~= tenure and tonumber(ends) > now then return true end
  end
  return false
end

local function noteLease(isFirst)
  local lasts = 2 * ARGV[3] + GRACE
  redis.call('HSET', copiedLeases, ARGV[2], tenure .. ' ' .. digits(now + lasts))
  if isFirst or redis.call('PTTL', copiedLeases) < lasts then
    redis.call('PEXPIRE', copiedLeases, lasts)
  end
end

local result, hasWritten
if step == 'write' and missingFor >= 0 then
  -- The client could not confirm this write of a record, so the record is left as it is.
  result = 0
elseif step ~= 'acquire' then
  result = takeStep()
  if step == 'renew' and result == 1 then noteLease() end
  if step == 'release' then redis.call('HDEL', copiedLeases, ARGV[2]) end
  hasWritten = step == 'release' and result == 1
elseif missingFor >= 0 or (not holder and mayBeHeldOnOldMaster()) then
  result = {FAILED_OVER}
else
  result = takeStep()
  if result[1] == GRANTED then
    if not holder then redis.call('DEL', copiedLeases) end
    noteLease(not holder)
    hasWritten = true
  end
end

-- The client's WAIT needs a write to wait for. Given one, marks that are up to date can stay.
if hasWritten and missingFor < 0 and not markedMissing and markedTenure == tenure
  and tonumber(markedReplicas) == expected and tonumber(markedLive) == live
  and markedSyncs == syncs and math.abs(now - seen) < MARKS_LAST then
  return reply(result, tenure, live, missingFor)
end

-- A removal goes first: a Redis that is out of memory still allows that, and then all the rest.
redis.call('HDEL', tokens, 'missing')
redis.call('HSET', tokens,
  'tenure', tenure, 'replicas', expected, 'live', live, 'syncs', syncs, 'seen', digits(now))
if missingFor >= 0 then redis.call('HSET', tokens, 'missing', digits(now - missingFor)) end
return reply(result, tenure, live, missingFor)
