-- Zones, links and obstacles. The core keeps them; an object here is a view of one, for reading.
local check = require("voxelpath._internal.check")
local core = require("voxelpath.core")
local mask = require("voxelpath._api.mask")
local material = require("voxelpath._internal.material")
local streaming = require("voxelpath._internal.streaming")

---@class voxelpath.ZoneOptions
---@field name string?
---@field cost number? multiplies moves that end in it
---@field forbid boolean|voxelpath.Capabilities? whose moves may not end in or edit its cells

---@class voxelpath.LinkOptions
---@field name string?
---@field cost number? default 1
---@field action string? default "link"
---@field requires voxelpath.Capabilities?
---@field both_ways boolean?

---@class voxelpath.Feature
---@field name string?
---@field package _world voxelpath.World
---@field package _id number

---@class voxelpath.Zone: voxelpath.Feature
---@field min voxelpath.Point
---@field max voxelpath.Point
---@field cost number
---@field forbid true|string[]?
local Zone = check.class("zone")

---@class voxelpath.Link: voxelpath.Feature
---@field from voxelpath.Point
---@field to voxelpath.Point
---@field cost number
---@field action string
---@field requires string[]
---@field both_ways boolean
local Link = check.class("link")

---@class voxelpath.Obstacle: voxelpath.Feature
---@field min voxelpath.Point
---@field max voxelpath.Point
---@field material string
local Obstacle = check.class("obstacle")

local ZONE_OPTIONS = check.set("name cost forbid")
local LINK_OPTIONS = check.set("name cost action requires both_ways")
local OBSTACLE_OPTIONS = check.set("name")

--- For each class: the id and the fields of the one at an index, or nothing past the end.
---@type table<table, fun(world: voxelpath.World, index: integer): number?, table?>
local READERS = {
  [Zone] = function(world, index)
    local id, name, min, max, cost, all, forbid = core.zone_at(world._handle, index)
    return id, id and { name = name, min = min, max = max, cost = cost, forbid = all or forbid[1] and forbid }
  end,
  [Link] = function(world, index)
    local id, name, from, to, cost, both_ways, requires, action = core.link_at(world._handle, index)
    local fields = { name = name, from = from, to = to, both_ways = both_ways, requires = requires }
    fields.cost, fields.action = cost, action or "link"
    return id, fields
  end,
  [Obstacle] = function(world, index)
    local id, name, min, max, number = core.obstacle_at(world._handle, index)
    return id, id and { name = name, min = min, max = max, material = world._names[number] }
  end,
}

local feature = { zone_class = Zone, link_class = Link, obstacle_class = Obstacle }

--- The one object for an id, which is made from these fields if the world has none yet.
---@param world voxelpath.World
---@param class table
---@param id number
---@param fields table
---@return any
local function view(world, class, id, fields)
  local views = world._features[class] or {}
  fields._world, fields._id = world, id
  world._features[class], views[id] = views, views[id] or setmetatable(fields, class)
  return views[id]
end

--- All of a class, oldest first.
---@param world voxelpath.World
---@param class table
---@return any[]
function feature.list(world, class)
  local list = {}
  while true do
    local id, fields = READERS[class](world, #list)
    if not (id and fields) then
      return list
    end
    list[#list + 1] = view(world, class, id, fields)
  end
end

---@param world voxelpath.World
---@param min voxelpath.Position
---@param max voxelpath.Position
---@return voxelpath.Point min, voxelpath.Point max
local function corners(world, min, max)
  local x1, y1, z1, x2, y2, z2 = core.cell_box(world._handle, min, max)
  return world:_point(x1, y1, z1), world:_point(x2, y2, z2)
end

---@param world voxelpath.World
---@param min voxelpath.Position
---@param max voxelpath.Position
---@param options voxelpath.ZoneOptions?
---@return voxelpath.Zone
function feature.zone(world, min, max, options)
  options = check.fields(options, ZONE_OPTIONS, "the zone")
  local name = check.optional(check.name, options.name, "name")
  local cost = check.optional(check.positive, options.cost, "cost", core.limits.cost) or 1
  local all = options.forbid == true
  local forbid = not all and options.forbid and mask.list(options.forbid, "forbid", world._capabilities) or {}
  local fields = { name = name, cost = cost, forbid = all or forbid[1] and forbid }
  fields.min, fields.max = corners(world, min, max)
  local record = { name = name, cost = cost, forbid_all = all, forbid = forbid }
  return view(world, Zone, check.made(streaming.call(world, core.zone_add, world._handle, min, max, record)), fields)
end

---@param world voxelpath.World
---@param from voxelpath.Position
---@param to voxelpath.Position
---@param options voxelpath.LinkOptions?
---@return voxelpath.Link
function feature.link(world, from, to, options)
  options = check.fields(options, LINK_OPTIONS, "the link")
  local fields = {
    name = check.optional(check.name, options.name, "name"),
    cost = check.optional(check.positive, options.cost, "cost", core.limits.cost) or 1,
    action = check.optional(check.name, options.action, "action") or "link",
    requires = check.optional(mask.list, options.requires, "requires", world._capabilities) or {},
    both_ways = check.flag(options.both_ways, "both_ways") == true,
  }
  local id = check.made(streaming.call(world, core.link_add, world._handle, from, to, fields))
  fields.from, fields.to = corners(world, from, from), corners(world, to, to)
  return view(world, Link, id, fields)
end

---@param world voxelpath.World
---@param min voxelpath.Position
---@param max voxelpath.Position
---@param name string its material
---@param options { name: string? }?
---@return voxelpath.Obstacle
function feature.obstacle(world, min, max, name, options)
  options = check.fields(options, OBSTACLE_OPTIONS, "the obstacle")
  local record = { name = check.optional(check.name, options.name, "name"), material = material.number(world, name) }
  local fields = { name = record.name, material = name }
  fields.min, fields.max = corners(world, min, max)
  local id = check.made(streaming.call(world, core.obstacle_add, world._handle, min, max, record))
  return view(world, Obstacle, id, fields)
end

---@param self voxelpath.Feature
---@param class table
---@param action function
---@return boolean removed
local function remove(self, class, action)
  check.self(self, class)
  local removed, reason = streaming.call(self._world, action, self._world._handle, self._id)
  check.made(removed or reason == "not_found", reason)
  self._world._features[class][self._id] = nil
  return removed == true
end

---@return boolean removed false if it was gone already
function Zone:remove()
  return remove(self, Zone, core.zone_remove)
end

---@return boolean removed false if it was gone already
function Link:remove()
  return remove(self, Link, core.link_remove)
end

--- Uncovers the cells beneath.
---@return boolean removed false if it was gone already
function Obstacle:remove()
  return remove(self, Obstacle, core.obstacle_remove)
end

---@param min voxelpath.Position
---@param max voxelpath.Position
function Obstacle:move(min, max)
  check.self(self, Obstacle)
  local world = self._world
  local moved, reason = streaming.call(world, core.obstacle_move, world._handle, self._id, min, max)
  if reason == "not_found" then
    check.fail("the obstacle has been removed; add another with world:obstacle")
  end
  check.made(moved, reason)
  self.min, self.max = corners(world, min, max)
end

return feature
