-- Someone in a crowd whom the game alone moves, such as a player. Members go round it.
local check = require("voxelpath._internal.check")
local core = require("voxelpath.core")

---@class voxelpath.Body
---@field package _handle userdata?
---@field package _bodies table<voxelpath.Body, true>
local Body = check.class("body")

local FIELDS = check.set("width height")

local body = {}

---@param crowd userdata
---@param bodies table<voxelpath.Body, true> the crowd's
---@param def { width: number?, height: number? }?
---@return voxelpath.Body
function body.new(crowd, bodies, def)
  def = check.fields(def, FIELDS, "the body", "field")
  local record = {
    width = check.optional(check.positive, def.width, "width", core.limits.body) or 1,
    height = check.optional(check.positive, def.height, "height", core.limits.body) or 2,
  }
  local self = setmetatable({ _handle = check.succeeded(core.member(crowd, record)), _bodies = bodies }, Body)
  bodies[self] = true
  return self
end

--- Says where the middle of its feet is now. It is nowhere until this is first called.
---@param x number
---@param y number
---@param z number
---@return voxelpath.Body self
function Body:move(x, y, z)
  check.self(self, Body)
  if not self._handle then
    check.fail("the body has been removed; add another with crowd:body")
  end
  core.member_place(self._handle, x, y, z)
  return self
end

--- Takes it out of the crowd.
---@return boolean removed false if it was gone already
function Body:remove()
  check.self(self, Body)
  local handle = self._handle
  core.free(handle)
  self._handle, self._bodies[self] = nil, nil
  return handle ~= nil
end

return body
