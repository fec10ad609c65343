-- A move between two given cells, such as a teleporter or a lift.
local check = require("voxelpath._internal.check")
local core = require("voxelpath.core")
local feature = require("voxelpath._internal.feature")
local mask = require("voxelpath._api.mask")
local streaming = require("voxelpath._internal.streaming")

---@class voxelpath.LinkOptions
---@field name string?
---@field cost number? default 1
---@field action string? default "link"
---@field requires voxelpath.Capabilities?
---@field both_ways boolean?

---@class voxelpath.Link: voxelpath.Feature
---@field from voxelpath.Point
---@field to voxelpath.Point
---@field cost number
---@field action string
---@field requires string[]
---@field both_ways boolean
local Link = check.class("link")

local OPTIONS = check.set("name cost action requires both_ways")

local link = {}

---@param world voxelpath.World
---@param from voxelpath.Position
---@param to voxelpath.Position
---@param options voxelpath.LinkOptions?
---@return voxelpath.Link
function link.new(world, from, to, options)
  options = check.fields(options, OPTIONS, "the link")
  local fields = {
    name = check.optional(check.name, options.name, "name"),
    cost = check.optional(check.positive, options.cost, "cost", core.limits.cost) or 1,
    action = check.optional(check.name, options.action, "action") or "link",
    requires = check.optional(mask.list, options.requires, "requires", world._capabilities) or {},
    both_ways = check.flag(options.both_ways, "both_ways") == true,
  }
  local id = check.succeeded(streaming.call(world, core.link_add, world._handle, from, to, fields))
  fields.from, fields.to = feature.corners(world, from, from), feature.corners(world, to, to)
  return feature.view(world, Link, id, fields)
end

---@param world voxelpath.World
---@param index integer
---@return number? id, table? fields
local function read(world, index)
  local id, name, from, to, cost, both_ways, requires, action = core.link_at(world._handle, index)
  local fields = { name = name, from = from, to = to, both_ways = both_ways, requires = requires }
  fields.cost, fields.action = cost, action or "link"
  return id, fields
end

---@param world voxelpath.World
---@return voxelpath.Link[]
function link.list(world)
  return feature.list(world, Link, read)
end

---@return boolean removed false if it was gone already
function Link:remove()
  return feature.remove(self, Link, core.link_remove)
end

return link
