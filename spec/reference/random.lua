-- Seeded numbers that are the same in every Lua: the Park-Miller generator, whose products fit a double.
local Random = {}
Random.__index = Random

function Random.new(seed)
  local random = setmetatable({ state = seed % 2147483646 + 1 }, Random)
  for _ = 1, 5 do
    random:unit()
  end
  return random
end

function Random:unit()
  self.state = self.state * 48271 % 2147483647
  return self.state / 2147483647
end

function Random:int(low, high)
  return low + math.floor(self:unit() * (high - low + 1))
end

function Random:chance(probability)
  return self:unit() < probability
end

function Random:pick(list)
  return list[self:int(1, #list)]
end

-- `value` with that probability, or else nil.
function Random:maybe(probability, value)
  if self:chance(probability) then
    return value
  end
  return nil
end

function Random:cell(box)
  return { self:int(box[1][1], box[2][1]), self:int(box[1][2], box[2][2]), self:int(box[1][3], box[2][3]) }
end

-- Calls play(random) once for each seed, and names the seed in any error.
-- VP_SEED sets the first seed, and VP_ROUNDS multiplies every count; with VP_ROUNDS=0 only the first is played.
function Random.rounds(count, play)
  local first = tonumber(os.getenv("VP_SEED")) or 1
  count = math.max(1, math.ceil(count * (tonumber(os.getenv("VP_ROUNDS")) or 1)))
  for seed = first, first + count - 1 do
    local ok, message = pcall(play, Random.new(seed), seed)
    if not ok then
      error(("VP_SEED=%d VP_ROUNDS=0: %s"):format(seed, tostring(message)), 0)
    end
  end
end

return Random
