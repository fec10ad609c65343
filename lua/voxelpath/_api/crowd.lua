-- Followers that get past each other. The core plans for all of them in one update.
local Course = require("voxelpath._internal.course")
local access = require("voxelpath._internal.access")
local body = require("voxelpath._api.body")
local check = require("voxelpath._internal.check")
local core = require("voxelpath.core")

---@class voxelpath.Crowd
---@field _handle userdata
---@field _world voxelpath.World
---@field _asides table<string, voxelpath._Course> weak: those on which members make jumps
---@field package _bodies table<voxelpath.Body, true> each stays until it is removed
local Crowd = check.class("crowd")

local crowd = { class = Crowd }

---@param world voxelpath.World
---@return voxelpath.Crowd
function crowd.new(world)
  local handle = check.succeeded(core.crowd(world._handle, { actions = Course.REVERSIBLE, floating = Course.FLOATING }))
  local asides = setmetatable({}, { __mode = "v" })
  return setmetatable({ _handle = handle, _world = world, _bodies = {}, _asides = asides }, Crowd)
end

--- Plans the next moves of all members. It is called once in each tick.
---@param dt number seconds since the last call
function Crowd:update(dt)
  check.self(self, Crowd)
  check.succeeded(access.loading(self._world, core.crowd_update, self._handle, dt))
end

--- Adds someone to go round.
---@param def { width: number?, height: number? }? in cells; by default 1 and 2
---@return voxelpath.Body
function Crowd:body(def)
  check.self(self, Crowd)
  return body.new(self._handle, self._bodies, def)
end

return crowd
