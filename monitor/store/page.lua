-- Reads a topic's facts, newest hours first, until there are enough. It writes nothing.
-- A sparse topic has thousands of short lists, which cost a client far more to ask for one by one.
-- Returns the last hour read and the pieces of the log, or nothing if no hour is left.
-- Joining the pieces here would double the cost, since Lua hashes every byte of a new string.
local prefix, newest, oldest, enough_bytes, most_hours = ARGV[1], ARGV[2], ARGV[3], ARGV[4], ARGV[5]
local chunks, bytes, last = {}, 0, nil
for _, hour in ipairs(redis.call('ZREVRANGEBYSCORE', KEYS[1], newest, oldest, 'LIMIT', 0, most_hours)) do
  for _, chunk in ipairs(redis.call('LRANGE', prefix .. hour, 0, -1)) do
    chunks[#chunks + 1] = chunk
    bytes = bytes + #chunk
  end
  last = hour
  if bytes >= tonumber(enough_bytes) then break end
end
return last and {last, chunks}
