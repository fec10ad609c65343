-- Which of a world's definitions belong in a file: those that a new world would not have anyway.
local standard = require("voxelpath.movement")
local vp = require("voxelpath")
local pairs = require("voxelpath._internal.keys").pairs

local rules = {}

--- The capabilities that neither a standard type nor one of `types` brings along.
---@param world voxelpath.World
---@param types table<string, table>
---@return string[]
function rules.capabilities(world, types)
  local implied, rest = {}, {}
  for _, type in ipairs(standard) do
    for _, capability in ipairs(type.requires) do
      implied[capability] = true
    end
  end
  for name, def in pairs(types) do
    for _, capability in ipairs(type(def.requires) == "table" and def.requires or { def.requires or name }) do
      implied[capability] = true
    end
  end
  for _, name in ipairs(world:capabilities()) do
    rest[#rest + 1] = not implied[name] and name or nil
  end
  return rest
end

---@param world voxelpath.World
---@return table<string, table> data, table<string, function> functions
function rules.region_types(world)
  local data, functions = {}, {}
  for name, def in pairs(world:region_types()) do
    if type(def) == "table" then
      data[name] = def
    elseif def ~= vp.region_types[name] then
      functions[name] = def
    end
  end
  return data, functions
end

return rules
