-- Leads a follower along a field. The field's way is read a stretch at a time, always into the same path, and is read
-- again when little of it is left or the field has come to lead elsewhere.
local access = require("voxelpath._internal.access")
local core = require("voxelpath.core")

---@class voxelpath._FieldGuide
---@field start number[] for the caller to fill before a read
---@field course voxelpath._Course which is started anew on each stretch
---@field package field voxelpath.Field
---@field package path voxelpath.Path?
---@field package probe number[]
local FieldGuide = {}
FieldGuide.__index = FieldGuide

-- In steps.
local STRETCH = 64
local LEAST_LEFT = 24 -- so that a crowd sees the far end of a passage
local COMPARED = 8

local COST_TOLERANCE = 0.9 -- over the compared steps; another way that is less than a step better is not worth a read

---@param field voxelpath.Field
---@param course voxelpath._Course
---@return voxelpath._FieldGuide
function FieldGuide.new(field, course)
  return setmetatable({ field = field, course = course, start = { 0, 0, 0 }, probe = { 0, 0, 0 } }, FieldGuide)
end

--- The way from `start`, and whether it has edits; or nil and a reason.
---@return voxelpath.Path? path, boolean|voxelpath.Reason edits
function FieldGuide:read()
  local field, path = self.field, self.path
  local world = field._agent._world
  local edits, reason
  if path then
    edits, reason = access.loading(world, core.field_refill, field._handle, self.start, STRETCH, path)
  else
    path, reason = access.loading(world, core.field_path, field._handle, self.start, STRETCH, { agent = field._agent })
    self.path, edits = path, path and 1
  end
  if not edits then
    return nil, reason
  end
  return path, edits > 0
end

local function cost_from(self, path, step)
  local field, probe = self.field, self.probe
  probe[1], probe[2], probe[3] = path:step(step)
  return access.loading(field._agent._world, core.field_cost, field._handle, probe)
end

local function cost_to(path, step)
  local _, _, _, cost = core.path_cell(path, step)
  return cost
end

--- Whether the way should be read again.
---@param course voxelpath._Course
---@param at_end boolean the NPC has got as far as the course leads
---@return boolean
function FieldGuide:is_stale(course, at_end)
  local path = course.path
  local first = at_end and #path or course.to
  local last = math.min(#path, first + COMPARED)
  if path.partial and #path - first < LEAST_LEFT then
    return true
  end
  local there, reason = cost_from(self, path, last)
  if not there or last == #path then
    return there ~= 0 and reason ~= "pending"
  end
  local here = cost_from(self, path, first)
  return here ~= nil and here - there < cost_to(path, last) - cost_to(path, first) - COST_TOLERANCE
end

return FieldGuide
