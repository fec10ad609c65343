-- The box that a page shows. The API speaks the game's units; the page counts cells from the box's lowest corner.
local fault = require("voxelpath.formats._fault")

local CHUNK = 16
local MAX_CELLS, LONGEST_SIDE = 2 ^ 26, 2048

---@class voxelpath.viewer.Box
---@field world voxelpath.World
---@field min integer[] the lowest cell
---@field size integer[]
local Box = {}
Box.__index = Box

---@param world voxelpath.World
---@param first table a corner, in the game's units
---@param second table the opposite one
---@return voxelpath.viewer.Box
function Box.new(world, first, second)
  local a = { fault.with_argument("min", world.cell, world, first) }
  local b = { fault.with_argument("max", world.cell, world, second) }
  local min, size = {}, {}
  for axis = 1, 3 do
    min[axis], size[axis] = math.min(a[axis], b[axis]), math.abs(a[axis] - b[axis]) + 1
  end
  if math.max(size[1], size[2], size[3]) > LONGEST_SIDE or size[1] * size[2] * size[3] > MAX_CELLS then
    local format =
      "a box of %.0f x %.0f x %.0f cells is over the limit of %d in all or %d a side; give a smaller min and max"
    fault.misuse(format, size[1], size[2], size[3], MAX_CELLS, LONGEST_SIDE)
  end
  return setmetatable({ world = world, min = min, size = size }, Box)
end

--- The page's cell for a position of the API.
---@param position table
---@return integer x, integer y, integer z
function Box:cell(position)
  local x, y, z = self.world:cell(position)
  return x - self.min[1], y - self.min[2], z - self.min[3]
end

--- The API's position for a cell of the page.
---@return number[]
function Box:position(x, y, z)
  return { self.world:center(x + self.min[1], y + self.min[2], z + self.min[3]) }
end

--- The page's point for a real position: its cell n covers [n, n + 1).
---@return number x, number y, number z
function Box:point(x, y, z)
  local first = self:position(0, 0, 0)
  local second = self:position(1, 1, 1)
  local function along(axis, value)
    return (value - first[axis]) / (second[axis] - first[axis]) + 0.5
  end
  return along(1, x), along(2, y), along(3, z)
end

---@return { min: integer, size: integer }[]
function Box:spans(axis)
  local spans, at = {}, 0
  while at < self.size[axis] do
    local size = math.min(CHUNK - (self.min[axis] + at) % CHUNK, self.size[axis] - at)
    spans[#spans + 1], at = { min = at, size = size }, at + size
  end
  return spans
end

--- The box's part of each chunk that it touches.
---@return { min: integer[], size: integer[] }[]
function Box:chunks()
  local chunks, xs, ys = {}, self:spans(1), self:spans(2)
  for _, z in ipairs(self:spans(3)) do
    for _, y in ipairs(ys) do
      for _, x in ipairs(xs) do
        chunks[#chunks + 1] = { min = { x.min, y.min, z.min }, size = { x.size, y.size, z.size } }
      end
    end
  end
  return chunks
end

--- The two corners of one of `chunks`, for the API.
---@return number[] min, number[] max
function Box:corners(chunk)
  local x, y, z, size = chunk.min[1], chunk.min[2], chunk.min[3], chunk.size
  return self:position(x, y, z), self:position(x + size[1] - 1, y + size[2] - 1, z + size[3] - 1)
end

return Box
