-- Random worlds kept twice, in the library and in a plain table, and a body that feels its way through the table.
local materials = require("spec.reference.materials")
local vp = require("voxelpath")

local Space = {}
Space.__index = Space

local CUBE = { { -0.5, -0.5, -0.5, 0.5, 0.5, 0.5 } }
local BUILT_IN = { air = {}, void = { solid = true } }

local function key(x, y, z)
  return x + 10 + 64 * (z + 10 + 64 * (y + 10))
end

-- Air from the origin to `size`, at most 40 each way, in void.
function Space.new(size)
  local self = setmetatable({ cells = {}, size = size }, Space)
  self.world = vp.world({ materials = materials.defs, background = "void" })
  self:fill({ 0, 0, 0 }, size, "air")
  return self
end

function Space:note(x, y, z, name)
  self.cells[key(x, y, z)] = name
end

function Space:fill(min, max, name)
  self.world:fill(min, max, name)
  for x = min[1], max[1] do
    for y = min[2], max[2] do
      for z = min[3], max[3] do
        self:note(x, y, z, name)
      end
    end
  end
end

-- Small boxes of these materials, whose lowest cells lie between two heights.
function Space:scatter(random, count, names, low, high)
  for _ = 1, count do
    local min = random:cell({ { 0, low, 0 }, { self.size[1], high, self.size[3] } })
    local max = { min[1] + random:int(0, 2), math.min(high, min[2] + random:int(0, 1)), min[3] + random:int(0, 2) }
    self:fill(min, max, random:pick(names))
  end
end

function Space:name(x, y, z)
  return self.cells[key(x, y, z)] or "void"
end

function Space:def(x, y, z)
  local name = self:name(x, y, z)
  return materials.defs[name] or BUILT_IN[name]
end

local function overlaps(def, x, y, z, low, high)
  for _, box in ipairs(def.boxes or CUBE) do
    local apart = x + box[1] >= high[1] or y + box[2] >= high[2] or z + box[3] >= high[3]
    if not (apart or x + box[4] <= low[1] or y + box[5] <= low[2] or z + box[6] <= low[3]) then
      return true
    end
  end
  return false
end

-- The first cell that passes the test and that a box overlaps. `at` is the middle of the box's bottom.
function Space:touched(at, width, height, test)
  local low = { at.x - width / 2, at.y, at.z - width / 2 }
  local high = { at.x + width / 2, at.y + height, at.z + width / 2 }
  for x = math.floor(low[1] + 0.5), math.floor(high[1] + 0.5) do
    for y = math.floor(low[2]), math.floor(high[2] + 0.5) do
      for z = math.floor(low[3] + 0.5), math.floor(high[3] + 0.5) do
        local def = self:def(x, y, z)
        if test(def, x, y, z) and overlaps(def, x, y, z, low, high) then
          return ("%s at (%d, %d, %d)"):format(self:name(x, y, z), x, y, z)
        end
      end
    end
  end
  return nil
end

function Space.is_solid(def)
  return def.solid
end

function Space.distance(a, b)
  return math.sqrt((b.x - a.x) ^ 2 + (b.y - a.y) ^ 2 + (b.z - a.z) ^ 2)
end

function Space.between(a, b, share)
  return { x = a.x + (b.x - a.x) * share, y = a.y + (b.y - a.y) * share, z = a.z + (b.z - a.z) * share }
end

-- Calls visit(point) along a line, 16 times to a cell.
function Space.trace(a, b, visit)
  local count = math.ceil(16 * Space.distance(a, b)) + 1
  for i = 0, count do
    visit(Space.between(a, b, i / count))
  end
end

return Space
