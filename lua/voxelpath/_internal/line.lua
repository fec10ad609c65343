-- One straight line of a smoothed path. It leaves the path's own cells, which are all that `path:valid` looks at, so it
-- checks itself: for solids by a sweep, and for holes, liquids and hazards by comparing the cells with what they held.

---@class voxelpath._Line
---@field to integer the step where it ends
---@field package agent voxelpath.Agent
---@field package a table
---@field package b table
---@field package unit number
---@field package samples integer
---@field package held string[] at each sample, the materials of the feet's cell and of the one below
---@field package checked? integer the sample at which it was last checked
local Line = {}
Line.__index = Line

local SAMPLES_PER_CELL, SAMPLES_AHEAD = 2, 4
local LONGEST = 4096 -- cells; a sweep goes no further

local probe = { 0, 0, 0 }

-- Entries 2n + 1 and 2n + 2 belong to sample n.
local function material(self, entry)
  local a, b, fraction = self.a, self.b, math.floor((entry - 1) / 2) / self.samples
  probe[1], probe[3] = a.x + (b.x - a.x) * fraction, a.z + (b.z - a.z) * fraction
  probe[2] = a.y + (b.y - a.y) * fraction + (entry % 2 - 0.75) * self.unit
  return self.agent:world():get(probe)
end

--- Nil if the line cannot be watched; the path's own steps are followed then.
---@param agent voxelpath.Agent
---@param a table a point of `path:smooth()`
---@param b table the next
---@param unit number
---@return voxelpath._Line|nil
function Line.new(agent, a, b, unit)
  local cells = math.sqrt((b.x - a.x) ^ 2 + (b.y - a.y) ^ 2 + (b.z - a.z) ^ 2) / unit
  if cells >= LONGEST or not agent:sweep(a, b) then
    return nil
  end
  local self = setmetatable({ agent = agent, a = a, b = b, to = b.step, unit = unit, held = {}, checked = -1 }, Line)
  self.samples = math.max(1, math.ceil(cells * SAMPLES_PER_CELL))
  for entry = 1, 2 * self.samples + 2 do
    self.held[entry] = material(self, entry)
  end
  return self
end

--- Whether the way ahead is as it was. It looks again only once the NPC has moved on.
---@param fraction number how much of the line is behind the NPC
---@return boolean
function Line:holds(fraction)
  local sample = math.max(0, math.floor(fraction * self.samples))
  if sample == self.checked then
    return true
  end
  self.checked = sample
  for entry = 2 * sample + 1, 2 * math.min(sample + SAMPLES_AHEAD, self.samples) + 2 do
    if material(self, entry) ~= self.held[entry] then
      return false
    end
  end
  return self.agent:sweep(self.a, self.b) == true
end

return Line
