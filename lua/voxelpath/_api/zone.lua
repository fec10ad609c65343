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

---@class voxelpath.Zone: voxelpath.Feature
---@field min voxelpath.Point
---@field max voxelpath.Point
---@field cost number
---@field forbid true|string[]?
local Zone = check.class("zone")

local OPTIONS = check.set("name cost forbid")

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
  local fields = { name = name, cost = cost, forbid = all or forbid[1] and forbid }
  fields.min, fields.max = feature.corners(world, min, max)
  local record = { name = name, cost = cost, forbid_all = all, forbid = forbid }
  local id = check.succeeded(streaming.call(world, core.zone_add, world._handle, min, max, record))
  return feature.view(world, Zone, id, fields)
end

---@param world voxelpath.World
---@param index integer
---@return number? id, table? fields
local function read(world, index)
  local id, name, min, max, cost, all, forbid = core.zone_at(world._handle, index)
  return id, id and { name = name, min = min, max = max, cost = cost, forbid = all or forbid[1] and forbid }
end

---@param world voxelpath.World
---@return voxelpath.Zone[]
function zone.list(world)
  return feature.list(world, Zone, read)
end

---@return boolean removed false if it was gone already
function Zone:remove()
  return feature.remove(self, Zone, core.zone_remove)
end

return zone
