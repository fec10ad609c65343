-- The map's blocks of 16 nodes each way, by the keys that core.hash_node_position gives their positions.
local blocks = {}

local SIZE = 16
blocks.SIZE = SIZE

local floor = math.floor

---@param x integer
---@param y integer
---@param z integer
---@return integer
function blocks.key(x, y, z)
  return ((z + 32768) * 65536 + y + 32768) * 65536 + x + 32768
end

--- The key of the block that holds a node.
---@param x integer
---@param y integer
---@param z integer
---@return integer
function blocks.key_at(x, y, z)
  return blocks.key(floor(x / SIZE), floor(y / SIZE), floor(z / SIZE))
end

---@param key integer
---@return table min
---@return table max
function blocks.corners(key)
  local x, y, z = key % 65536 - 32768, floor(key / 65536) % 65536 - 32768, floor(key / 65536 ^ 2) - 32768
  x, y, z = x * SIZE, y * SIZE, z * SIZE
  return { x = x, y = y, z = z }, { x = x + SIZE - 1, y = y + SIZE - 1, z = z + SIZE - 1 }
end

local MAP_EDGE = 32000

--- Positions are 16-bit in the engine, and would wrap around.
---@param min table
---@return boolean
function blocks.is_on_map(min)
  return math.max(math.abs(min.x), math.abs(min.y), math.abs(min.z)) < MAP_EDGE
end

-- The block that holds a coordinate, or the nearest one beside the map.
local function along(coordinate)
  return floor(math.max(-MAP_EDGE, math.min(coordinate, MAP_EDGE)) / SIZE)
end

--- The keys of a set whose blocks a box touches. It goes through the box or the set, whichever is smaller.
---@param set table<integer, any>
---@param count integer of the set's keys
---@param min table
---@param max table
---@return integer[]
function blocks.touched(set, count, min, max)
  local x1, y1, z1, x2, y2, z2 = along(min.x), along(min.y), along(min.z), along(max.x), along(max.y), along(max.z)
  local keys = {}
  if (x2 - x1 + 1) * (y2 - y1 + 1) * (z2 - z1 + 1) <= count then
    for z = z1, z2 do
      for y = y1, y2 do
        for x = x1, x2 do
          keys[#keys + 1] = set[blocks.key(x, y, z)] and blocks.key(x, y, z) or nil
        end
      end
    end
    return keys
  end
  for key in pairs(set) do
    local low = blocks.corners(key)
    local x, y, z = low.x / SIZE, low.y / SIZE, low.z / SIZE
    keys[#keys + 1] = x >= x1 and x <= x2 and y >= y1 and y <= y2 and z >= z1 and z <= z2 and key or nil
  end
  return keys
end

return blocks
