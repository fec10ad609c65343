-- A box in which moves cost more, cost less or are forbidden.
local check = require("voxelpath._internal.check")
local core = require("voxelpath.core")
local feature = require("voxelpath._internal.feature")
local mask = require("voxelpath._api.mask")
local streaming = require("voxelpath._internal.streaming")

---@class voxelpath.ZoneOptions
---@field name string?
---@field cost number? multiplies moves that end in it
---@field forbid boolean|voxelpath.Capabilities? whose moves may not end in or edit its cells
---@field applies_to voxelpath.Capabilities? it counts only for agents that have one of these

---@class voxelpath.Zone: voxelpath.Feature
---@field min voxelpath.Point
---@field max voxelpath.Point
---@field cost number
---@field forbid true|string[]?
---@field applies_to string[]?
local Zone = check.class("zone")

local OPTIONS = check.set("name cost forbid applies_to")

local zone = {}

---@param world voxelpath.World
---@param min voxelpath.Position
---@param max voxelpath.Position
---@param options voxelpath.ZoneOptions?
---@return voxelpath.Zone
function zone.new(world, min, max, options)
  options = check.fields(options, OPTIONS, "the zone")
  local name = check.optional(check.name, options.name, "name")
  local cost = check.optional(check.positive, options.cost, "cost", core.limits.cost) or 1
  local all = options.forbid == true
  local forbid = not all and options.forbid and mask.list(options.forbid, "forbid", world._capabilities) or {}
  local applies_to = check.optional(mask.list, options.applies_to, "applies_to", world._capabilities)
  if applies_to and not applies_to[1] then
    check.fail("applies_to must name a capability; leave it out for a zone that counts for all agents")
  end
  local fields = { name = name, cost = cost, forbid = all or forbid[1] and forbid, applies_to = applies_to }
  fields.min, fields.max = feature.corners(world, min, max)
  local record = { name = name, cost = cost, forbid_all = all, forbid = forbid, applies_to = applies_to }
  local id = check.succeeded(streaming.call(world, core.zone_add, world._handle, min, max, record))
  return feature.view(world, Zone, id, fields)
end

---@param world voxelpath.World
---@param index integer
---@return number? id, table? fields
local function read(world, index)
  local id, name, min, max, cost, all, forbid, applies_to = core.zone_at(world._handle, index)
  if not id then
    return nil
  end
  local fields = { name = name, min = min, max = max, cost = cost, forbid = all or forbid[1] and forbid }
  fields.applies_to = applies_to[1] and applies_to
  return id, fields
end

---@param world voxelpath.World
---@return voxelpath.Zone[]
function zone.list(world)
  return feature.list(world, Zone, read)
end

---@param min voxelpath.Position
---@param max voxelpath.Position
function Zone:move(min, max)
  feature.move(self, Zone, core.zone_move, min, max)
end

---@return boolean removed false if it was gone already
function Zone:remove()
  return feature.remove(self, Zone, core.zone_remove)
end

return zone
