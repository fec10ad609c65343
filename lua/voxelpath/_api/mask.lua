-- Sets of capabilities, as values.
local check = require("voxelpath._internal.check")
local core = require("voxelpath.core")
local pairs = require("voxelpath._internal.keys").pairs

---@alias voxelpath.Capabilities string|string[]|voxelpath.Mask

---@class voxelpath.Mask
---@field package _set table<string, true>
---@field package _known table<string, true> the capabilities of its world
---@operator add(voxelpath.Capabilities): voxelpath.Mask
---@operator sub(voxelpath.Capabilities): voxelpath.Mask
local Mask = check.class("mask")

local REMEDY = "define a region type that requires it, or declare it with world:capability"

local mask = { class = Mask }

--- The set that a name, a list or a mask stands for.
---@param value any
---@param what string
---@param known table<string, true>? without it, any name will do
---@return table<string, true>
function mask.read(value, what, known)
  local set = {}
  for _, name in ipairs(getmetatable(value) == Mask and value:names() or check.names(value, what)) do
    if known and not known[name] then
      check.unknown("capability", name, known, what, REMEDY)
    end
    set[name] = true
  end
  return set
end

--- The same, as a sorted list.
---@param value any
---@param what string
---@param known table<string, true>?
---@return string[]
function mask.list(value, what, known)
  return check.list(check.sorted_keys(mask.read(value, what, known)), what, core.limits.tags)
end

---@param value voxelpath.Capabilities
---@param known table<string, true>
---@return voxelpath.Mask
function mask.new(value, known)
  return setmetatable({ _set = mask.read(value, "the mask", known), _known = known }, Mask)
end

---@param a any
---@param b any
---@param keep true?
---@return voxelpath.Mask
local function combine(a, b, keep)
  local result = mask.new(a, getmetatable(a) == Mask and a._known or b._known)
  for name in pairs(mask.read(b, "the mask", result._known)) do
    result._set[name] = keep
  end
  return result
end

function Mask.__add(a, b)
  return combine(a, b, true)
end

function Mask.__sub(a, b)
  return combine(a, b, nil)
end

function Mask.__eq(a, b)
  return getmetatable(a) == getmetatable(b) and table.concat(a:names(), "\0") == table.concat(b:names(), "\0")
end

function Mask:__tostring()
  return "{" .. table.concat(self:names(), ", ") .. "}"
end

---@param name string
---@return boolean
function Mask:has(name)
  check.self(self, Mask)
  if not self._known[name] then
    check.unknown("capability", name, self._known, nil, REMEDY)
  end
  return self._set[name] == true
end

--- Its capabilities, sorted.
---@return string[]
function Mask:names()
  check.self(self, Mask)
  return check.sorted_keys(self._set)
end

return mask
