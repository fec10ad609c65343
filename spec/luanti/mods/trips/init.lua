-- Generated terrain, and seeded places on it.
trips = {}

local random = PcgRandom(6)
local half, bottom, top = 0, -32, 47

function trips.generate(size)
  half = size / 2
  checks.emerge(vector.new(-half, bottom, -half), vector.new(half - 1, top, half - 1))
end

function trips.is_walkable(x, y, z)
  return core.registered_nodes[core.get_node(vector.new(x, y, z)).name].walkable
end

local function ground_at(x, z)
  if math.max(math.abs(x), math.abs(z)) > half - 20 then
    return nil
  end
  for y = top - 1, bottom, -1 do
    local name = core.get_node(vector.new(x, y, z)).name
    if core.get_item_group(name, "leaves") == 0 and core.registered_nodes[name].walkable then
      return not trips.is_walkable(x, y + 1, z) and vector.new(x, y + 1, z) or nil
    end
  end
end

--- Two places on the ground, this far apart.
function trips.pick(distance)
  while true do
    local x, z, angle = random:next(-half, half), random:next(-half, half), random:next(0, 6283) / 1000
    local from = ground_at(x, z)
    local to = from
      and ground_at(x + math.round(distance * math.cos(angle)), z + math.round(distance * math.sin(angle)))
    if to then
      return from, to
    end
  end
end

--- The cost of a path by the engine's measure.
function trips.cost(path)
  local cost = 0
  for i = 2, #path do
    cost = cost + (path[i].y == path[i - 1].y and 1 or 2)
  end
  return cost
end
