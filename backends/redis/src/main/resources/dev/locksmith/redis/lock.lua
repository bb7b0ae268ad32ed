-- Every step on one lock, atomically. ARGV[1] names the step.
-- The record exists exactly while the lock is taken: it expires with its lease or its timed hold,
-- whichever ends later. Times in it are milliseconds of this server's clock.
local record, tokens = KEYS[1], KEYS[2]
-- Redlock only: the key that other Redlock clients know. It decides, and the record follows it.
local bare = KEYS[3]
local step = ARGV[1]
local BUSY, GRANTED, RESTARTED = 0, 1, 2

local time = redis.call('TIME')
local micros = time[1] * 1e6 + time[2]
local now = math.floor(micros / 1000)

local version, holder, token, lease, hold, revoked, round =
  unpack(redis.call('HMGET', record, 'v', 'id', 'token', 'lease', 'hold', 'revoked', 'round'))
if version and version ~= '1' then
  return redis.error_reply('LOCKSMITH a newer release of Locksmith wrote this lock: upgrade this one')
end
local ours = holder
if bare then
  holder = redis.pcall('GET', bare)
  if holder ~= ours then
    ours = false
    if holder and (type(holder) == 'table' or redis.call('PTTL', bare) < 0) then
      return redis.error_reply('LOCKSMITH a key with the name of this lock holds other data: use another name or db')
    end
  end
end
local leased = ours == ARGV[2] and tonumber(lease) > now
local renewable = leased and revoked == '0'

-- Lua's own conversion keeps only 14 digits.
local function digits(number)
  return string.format('%.0f', number)
end

-- The added millisecond makes up for rounding `now` down.
local function after(millis)
  return millis == '0' and '0' or digits(now + millis + 1)
end

local function expire()
  local at = tonumber(lease) > tonumber(hold) and lease or hold
  if tonumber(at) > now then
    redis.call('PEXPIREAT', record, at)
    if bare then redis.call('PEXPIREAT', bare, at) end
    return true
  end
  redis.call('DEL', record, bare or record)
  return false
end

-- The expiry goes first: a Redis that is out of memory still allows that, and then all the rest.
local function update()
  if expire() then
    redis.call('HSET', record, 'lease', lease, 'hold', hold, 'revoked', revoked)
  else
    -- The user may have no right to the channel. Its waiters then poll.
    redis.pcall('PUBLISH', record, '')
  end
end

local function create(id, ttl, owner, vote)
  lease = after(ttl)
  redis.call('HSET', record, 'v', '1', 'id', id, 'owner', owner, 'token', token,
    'granted', digits(now), 'lease', lease, 'hold', hold, 'revoked', '0', 'round', vote)
  if bare then redis.call('SET', bare, id) end
  expire()
end

local function lastToken()
  return tonumber(redis.call('HGET', tokens, 'last') or 0)
end

if step == 'acquire' then
  local id, ttl, owner, vote, quarantine, durableRun = unpack(ARGV, 2)
  if renewable then
    lease = after(ttl)
    update()
    if tonumber(vote) > tonumber(round) then redis.call('HSET', record, 'round', vote) end
    return {GRANTED, tonumber(token), lastToken(), micros}
  end

  -- Asked here, since a restart can fall between any two requests. It comes before "busy", since
  -- an old snapshot brings released locks back.
  local info, uptime, run = redis.pcall('INFO', 'server'), nil, nil
  if type(info) == 'string' then
    local _, at = string.find(info, 'uptime_in_seconds:', 1, true)
    -- A difference of whole seconds, so up to one too high.
    uptime = at and (string.match(info, '^%d+', at + 1) - 1) * 1000
  end
  if not uptime then
    -- Without INFO, a restart shows only in the loss of our own mark.
    redis.call('HSETNX', tokens, 'since', digits(now))
    uptime, info = now - redis.call('HGET', tokens, 'since'), ''
  end
  if uptime < tonumber(quarantine) then
    run = string.match(info, 'run_id:(%x+)')
    if run ~= durableRun then return {RESTARTED, run or ''} end
  end

  if holder then
    -- A Redlock vote that has no token yet may be taken back, so it names no holder.
    local sure = not ours or token ~= '0'
    return {BUSY, redis.call('PTTL', bare or record), sure and holder or ''}
  end
  local last = lastToken()
  token, hold = bare and '0' or digits(math.max(last + 1, micros)), '0'
  if not bare then redis.call('HSET', tokens, 'last', token) end
  create(id, ttl, owner, vote)
  return {GRANTED, tonumber(token), last, micros}

elseif step == 'release' then
  if not leased then return 0 end
  lease = '0'
  update()
  return 1

elseif step == 'renew' or step == 'hold' then
  if not renewable then return 0 end
  if step == 'renew' then lease = after(ARGV[3]) else hold = after(ARGV[3]) end
  update()
  return 1

elseif step == 'revoke' then
  if not ours or token ~= ARGV[2] then return 0 end
  hold, revoked = '0', '1'
  update()
  return 1

elseif step == 'find' then
  if not holder or (ours and token == '0') then return {} end
  if not ours then return {'another Redlock client', 0, 0, 0} end
  local owner, granted = unpack(redis.call('HMGET', record, 'owner', 'granted'))
  return {owner, tonumber(token), now - granted, hold - now - 1}

-- The rest is Redlock's.
elseif step == 'confirm' then
  if not renewable then return 0 end
  if tonumber(ARGV[3]) > lastToken() then redis.call('HSET', tokens, 'last', ARGV[3]) end
  if tonumber(ARGV[3]) > tonumber(token) then redis.call('HSET', record, 'token', ARGV[3]) end
  return 1

elseif step == 'undo' then
  -- A late undo must spare the claim's later vote. It wakes nobody, or waiters would wake each other.
  if ours ~= ARGV[2] or tonumber(round) > tonumber(ARGV[3]) then return 0 end
  redis.call('DEL', record, bare)
  return 1

elseif step == 'join' then
  if holder then return 0 end
  local id, ttl, owner, vote = unpack(ARGV, 2)
  token, hold = ARGV[6], after(ARGV[7])
  if tonumber(token) > lastToken() then redis.call('HSET', tokens, 'last', token) end
  create(id, ttl, owner, vote)
  return 1
end
return redis.error_reply('LOCKSMITH no such step')
