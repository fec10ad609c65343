-- The cells whose material depends on the nodes next to them, which are those of doors. Each is listed under every
-- block that holds one of those nodes.
local blocks = require("voxelpath.luanti._blocks")

---@class voxelpath.luanti.Dependents
---@field by_block table<integer, table<integer, table>> positions, by their own keys
---@field block_count integer
local Dependents = {}
Dependents.__index = Dependents

---@return voxelpath.luanti.Dependents
function Dependents.new()
  return setmetatable({ by_block = {}, block_count = 0 }, Dependents)
end

function Dependents:_list(x, y, z, pos)
  for corner = 0, 7 do
    local dx, dy, dz = corner % 2 * 2 - 1, corner % 4 < 2 and -1 or 1, corner < 4 and -1 or 1
    local block = blocks.key_at(x + dx, y + dy, z + dz)
    local listed = self.by_block[block]
    if not listed then
      listed, self.block_count = {}, self.block_count + 1
    end
    listed[blocks.key(x, y, z)] = pos
    self.by_block[block] = next(listed) and listed
    self.block_count = self.block_count - (next(listed) and 0 or 1)
  end
end

---@param x integer
---@param y integer
---@param z integer
function Dependents:add(x, y, z)
  local listed = self.by_block[blocks.key_at(x, y, z)]
  if not (listed and listed[blocks.key(x, y, z)]) then
    self:_list(x, y, z, { x = x, y = y, z = z })
  end
end

---@param pos table
function Dependents:remove(pos)
  self:_list(pos.x, pos.y, pos.z, nil)
end

--- Those that a change to the nodes of a box may affect.
---@param min table
---@param max table
---@return table[] positions
function Dependents:near(min, max)
  local found = {}
  for _, block in ipairs(blocks.touched(self.by_block, self.block_count, min, max)) do
    for _, pos in pairs(self.by_block[block]) do
      local x, y, z = pos.x, pos.y, pos.z
      if
        x >= min.x - 1
        and x <= max.x + 1
        and y >= min.y - 1
        and y <= max.y + 1
        and z >= min.z - 1
        and z <= max.z + 1
      then
        found[#found + 1] = pos
      end
    end
  end
  return found
end

return Dependents
