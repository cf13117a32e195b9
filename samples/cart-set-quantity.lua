-- Sets the quantity of one SKU in a cart that was split with
--
--   rkshard plan split cart:1001 --with cart:1001:recent --with cart:1001:amount
--
-- The three keys share their piece's tag, so the item, its recency and the amount change together.
-- Take their names from your plan, whose salt may not be "aa".
-- The cart's total is the sum of all the pieces' amounts.
--
--   redis-cli -c --eval cart-set-quantity.lua \
--     '{cart:1001:7:aa}:item' '{cart:1001:7:aa}:recent' '{cart:1001:7:aa}:amount' \
--     , sku:731 2 1999 1700000000
--
-- KEYS  the items, recency and amount keys of the piece that the SKU is routed to
-- ARGV  the SKU; its quantity, 0 to remove it; its unit price in cents; the time
-- An item is stored as "quantity:price". Returns the piece's new amount.

local sku = ARGV[1]

-- A script that fails halfway is not undone, so everything is checked before the first write.
for i = 2, 4 do
  if not string.match(ARGV[i] or '', '^%d+$') then
    return redis.error_reply('ERR quantity, price and time must be whole numbers')
  end
end
local quantity, price = tonumber(ARGV[2]), tonumber(ARGV[3])
if quantity * price > 1e12 then
  return redis.error_reply('ERR the amount is too large')
end
local oldQuantity, oldPrice = string.match(redis.call('HGET', KEYS[1], sku) or '0:0', '^(%d+):(%d+)$')
local change = quantity * price - oldQuantity * oldPrice

if quantity == 0 then
  redis.call('HDEL', KEYS[1], sku)
  redis.call('ZREM', KEYS[2], sku)
else
  redis.call('HSET', KEYS[1], sku, ARGV[2] .. ':' .. ARGV[3])
  redis.call('ZADD', KEYS[2], ARGV[4], sku)
end
return redis.call('INCRBY', KEYS[3], string.format('%.0f', change))
