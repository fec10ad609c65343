-- voxelpath: pathfinding in chunked, editable voxel worlds.
--
-- A module is private if any part of its name starts with an underscore. `_api/` holds the objects that scripts get,
-- one class in each file, and the functions that make a world. `_internal/` holds what those are built on; of `_api/`
-- it requires only the two value types, goals and masks. `voxelpath.core` is the C module, which is private too.
local core = require("voxelpath.core")
local directory_store = require("voxelpath._api.directory_store")
local goal = require("voxelpath._api.goal")
local open = require("voxelpath._api.open")
local setup = require("voxelpath._api.setup")
local standard = require("voxelpath.movement")
local pairs = require("voxelpath._internal.keys").pairs

---@class voxelpath
---@field follower fun(way: voxelpath.Path|voxelpath.Field, options: table?): voxelpath.Follower steers an NPC
local vp = {
  ---@type string
  version = core.version,
  --- The stated limits, by name.
  ---@type table<string, integer>
  limits = {},
  --- The standard region types, by name.
  ---@type table<string, fun(agent: voxelpath.AgentFields): voxelpath.RegionType>
  region_types = {},
  goal = goal,
  world = setup.world,
  open = open.file,
  deserialize = open.deserialize,
  directory_store = directory_store,
}

for name, limit in pairs(core.limits) do
  vp.limits[name] = limit
end

for _, type in ipairs(standard) do
  vp.region_types[type.name] = type.def
end

-- A game that has no use for the follower never loads it.
return setmetatable(vp, {
  __index = function(_, key)
    return key == "follower" and require("voxelpath.follower").new or nil
  end,
})
