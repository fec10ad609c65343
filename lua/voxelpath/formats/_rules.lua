-- Which of a world's definitions belong in a file: those that a new world would not have anyway.
local grid = require("voxelpath.formats._grid")
local vp = require("voxelpath")
local writer = require("voxelpath.formats._json_writer")

local rules = {}

---@param world voxelpath.World
---@return table<string, table>
function rules.materials(world)
  local materials = grid.merged(world:materials())
  for name, def in
    pairs(grid.scratch(function(fresh)
      return fresh:materials()
    end))
  do
    if materials[name] and writer.compact(materials[name]) == writer.compact(def) then
      materials[name] = nil
    end
  end
  return materials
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
