-- Material fields that a game or a mod gives to a node, or to all the nodes of a group.
local check = require("voxelpath._internal.check")
local merged = require("voxelpath._internal.merged")
local vp = require("voxelpath")

local overrides = {}

--- The fields that tell the driver how to work a door. They are no part of a material.
overrides.CALLBACKS = { open = true, close = true }

---@class voxelpath.luanti.Override
---@field name string?
---@field group string?
---@field fields table

local scratch ---@type voxelpath.World? checks materials

local function check_fields(fields, what)
  local material = {}
  for key, value in pairs(fields) do
    if overrides.CALLBACKS[key] then
      if type(value) ~= "function" then
        check.fail("%s: '%s' must be a function of the position, the node and the owner", what, key)
      end
    elseif value or (key ~= "dig" and key ~= "boxes") then
      material[key] = value
    end
  end
  if material.boxes and material.solid == nil then
    material.solid = true
  end
  scratch = scratch or vp.world()
  local valid, problem = pcall(scratch.material, scratch, "override", material)
  if not valid then
    check.fail("%s: %s", what, (tostring(problem):gsub("^.-:%d+: ", "")))
  end
end

--- It raises for bad fields.
---@param target string a node's name, or "group:NAME"
---@param fields any
---@param what string names it in an error
---@return voxelpath.luanti.Override
function overrides.new(target, fields, what)
  check_fields(check.type(fields, "table", what), what)
  local group = target:match("^group:(.+)")
  return { group = group, name = not group and target or nil, fields = merged(fields) }
end

---@param def table a node's definition
---@param group string
---@return boolean
function overrides.is_in_group(def, group)
  return def.groups ~= nil and (def.groups[group] or 0) ~= 0
end

---@param override voxelpath.luanti.Override
---@param def table
---@return boolean
function overrides.is_for(override, def)
  return override.name == def.name or override.group ~= nil and overrides.is_in_group(def, override.group)
end

--- Writes the fields of those that are for this node into `fields`, in order.
---@param list voxelpath.luanti.Override[]
---@param def table
---@param fields table
function overrides.apply(list, def, fields)
  for _, override in ipairs(list) do
    if overrides.is_for(override, def) then
      for key, value in pairs(override.fields) do
        fields[key] = value
      end
    end
  end
end

return overrides
