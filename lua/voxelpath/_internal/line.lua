-- One straight line of a smoothed path. It leaves the path's own cells, which are all that `path:valid` looks at, so it
-- checks itself: for solids by a sweep, and for holes, liquids and hazards by comparing the cells with what they held.
local core = require("voxelpath.core")

---@class voxelpath._Line
---@field to integer the step where it ends
---@field package agent voxelpath.Agent
---@field package a table
---@field package b table
---@field package unit number
---@field package near number[]
---@field package far number[]
---@field package samples integer
---@field package held integer[] at each sample, the materials of the feet's cell and of the one below
---@field package checked? integer the sample at which it was last checked
local Line = {}
Line.__index = Line

local SAMPLES_PER_CELL, SAMPLES_AHEAD = 2, 4
local SAMPLES_SWEPT = 128
local LONGEST = 4096 -- cells; a sweep goes no further

-- Each line has its own positions to ask with, since a loader may check another line in the middle of a call.
local function at_sample(self, position, sample, rise)
  local a, b, fraction = self.a, self.b, sample / self.samples
  position[1], position[3] = a.x + (b.x - a.x) * fraction, a.z + (b.z - a.z) * fraction
  position[2] = a.y + (b.y - a.y) * fraction + rise * self.unit
  return position
end

-- Entries 2n + 1 and 2n + 2 belong to sample n.
local function material(self, access, entry)
  local world, position = self.agent._world, at_sample(self, self.near, math.floor((entry - 1) / 2), entry % 2 - 0.75)
  return (access(world, core.get, world._handle, position))
end

-- Nil if it cannot tell.
local function is_clear(self, access, from, to)
  local agent = self.agent
  local hit, reason = access(agent._world, core.sweep, agent._profile.handle, from, to, agent._def)
  if hit or reason == "not_found" then
    return not hit
  end
end

--- Nil if the line cannot be watched; the path's own steps are followed then.
---@param access voxelpath.Access
---@param agent voxelpath.Agent
---@param a table a point of `path:smooth()`
---@param b table the next
---@param unit number
---@return voxelpath._Line|nil
function Line.new(access, agent, a, b, unit)
  local cells = math.sqrt((b.x - a.x) ^ 2 + (b.y - a.y) ^ 2 + (b.z - a.z) ^ 2) / unit
  local self = setmetatable({ agent = agent, a = a, b = b, to = b.step, unit = unit, held = {}, checked = -1 }, Line)
  if cells >= LONGEST or not is_clear(self, access, a, b) then
    return nil
  end
  self.samples, self.near, self.far = math.max(1, math.ceil(cells * SAMPLES_PER_CELL)), { 0, 0, 0 }, { 0, 0, 0 }
  for entry = 1, 2 * self.samples + 2 do
    self.held[entry] = material(self, access, entry)
  end
  return self
end

--- Whether the way ahead is as it was, or nil if it cannot tell. It looks again only once the NPC has moved on.
---@param access voxelpath.Access
---@param fraction number how much of the line is behind the NPC
---@return boolean?
function Line:holds(access, fraction)
  local sample = math.min(self.samples, math.max(0, math.floor(fraction * self.samples)))
  if sample == self.checked then
    return true
  end
  local from = self.samples > SAMPLES_SWEPT and at_sample(self, self.near, sample, 0) or self.a
  local to = sample + SAMPLES_SWEPT < self.samples and at_sample(self, self.far, sample + SAMPLES_SWEPT, 0) or self.b
  local clear = is_clear(self, access, from, to)
  if not clear then
    return clear
  end
  for entry = 2 * sample + 1, 2 * math.min(sample + SAMPLES_AHEAD, self.samples) + 2 do
    local now = material(self, access, entry)
    if now ~= self.held[entry] then
      return now and false
    end
  end
  self.checked = sample
  return true
end

return Line
