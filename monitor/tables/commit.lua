-- Applies a Transaction (transaction.py), wholly or not at all.
-- Its first argument is a MessagePack list of steps: each a command, a key and a list of arguments.
-- A step may end in a number, which says that its last argument is one of the script's others.
-- Returns 1, or 0 if a condition does not hold.

local TYPES = {
  ADD = 'hash', HSET = 'hash', HDEL = 'hash', HINCRBY = 'hash',
  RPUSH = 'list', LPUSH = 'list', LTRIM = 'list',
  ZADD = 'zset', ZREM = 'zset', SADD = 'set', SREM = 'set',
}

-- The stored values of the fields in a list of alternating fields and values.
local function stored(key, given)
  local fields = {}
  for n = 1, #given / 2 do fields[n] = given[2 * n - 1] end
  return redis.call('HMGET', key, unpack(fields))
end

-- Adds rows of integers to those stored. A row of zeros is not kept.
local function add(key, given)
  local changed = {}
  for n, old in ipairs(stored(key, given)) do
    local field, row, empty = given[2 * n - 1], given[2 * n], false
    if old then
      old, empty = cmsgpack.unpack(old), true
      for i = 1, #row do
        row[i] = row[i] + old[i]
        empty = empty and row[i] == 0
      end
    end
    if empty then
      redis.call('HDEL', key, field)
    else
      changed[#changed + 1] = field
      changed[#changed + 1] = cmsgpack.pack(row)
    end
  end
  if #changed > 0 then redis.call('HSET', key, unpack(changed)) end
end

local CONDITIONS = {}

function CONDITIONS.EXPECT(key, given)
  for n, value in ipairs(stored(key, given)) do
    if value ~= given[2 * n] then return false end
  end
  return true
end

function CONDITIONS.MISSING(key, fields)
  if redis.call('EXISTS', key) == 0 then return true end
  for _, value in ipairs(redis.call('HMGET', key, unpack(fields))) do
    if value then return false end
  end
  return true
end

function CONDITIONS.BELOW(key, given)
  return tonumber(redis.call('HGET', key, given[1]) or 0) < given[2]
end

local steps = cmsgpack.unpack(ARGV[1])

-- 1. A script does not roll back, so everything is checked before the first write.
--    Redis itself refuses only the first write when it is out of memory.
for _, step in ipairs(steps) do
  local command, key, given = unpack(step)
  if CONDITIONS[command] then
    if not CONDITIONS[command](key, given) then return 0 end
  elseif TYPES[command] then
    local found = redis.call('TYPE', key).ok
    if found ~= 'none' and found ~= TYPES[command] then
      return redis.error_reply('WRONGTYPE ' .. key .. ' is a ' .. found .. ', not a ' .. TYPES[command])
    end
  end
end

-- 2. Write.
for _, step in ipairs(steps) do
  local command, key, given, large = unpack(step)
  if large then given[#given + 1] = ARGV[1 + large] end
  if command == 'ADD' then
    add(key, given)
  elseif not CONDITIONS[command] then
    redis.call(command, key, unpack(given))
  end
end
return 1
