-- A small world as text, for specs and bug reports.
local build = require("voxelpath.formats._scene_builder")
local fault = require("voxelpath.formats._fault")
local parse = require("voxelpath.formats._scene_parser")
local write = require("voxelpath.formats._scene_writer")

---@class voxelpath.SceneOptions
---@field min? table with `max`, the box; by default, all that is not background
---@field max? table
---@field start? table
---@field goal? table
---@field agent? voxelpath.Agent|table an agent or its fields

local scene = {}

-- `format` lets the info of a scene be passed back as it is.
local WRITE_OPTIONS =
  { min = "table", max = "table", start = "table", goal = "table", agent = "table or userdata", format = "string" }

---@param text string
---@param options? voxelpath.DecodeOptions
---@return voxelpath.World|nil world, voxelpath.FileInfo|string info or what is wrong
function scene.decode(text, options)
  options = fault.options(options, { name = "string", world = "table" })
  return build(parse(text, options.name or "scene"), options.world)
end

---@param world voxelpath.World
---@param options? voxelpath.SceneOptions
---@return string|nil text, string|nil problem
function scene.encode(world, options)
  return write(world, fault.options(options, WRITE_OPTIONS))
end

return fault.guard(scene)
