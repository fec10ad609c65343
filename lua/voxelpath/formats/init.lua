-- Opens and saves a world in any format that the library knows.
local fault = require("voxelpath.formats._fault")
local files = require("voxelpath.formats._file")
local foreign = require("voxelpath._internal.foreign")
local grid = require("voxelpath.formats._grid")
local merged = require("voxelpath._internal.merged")
local movingai = require("voxelpath.formats.movingai")
local scene = require("voxelpath.formats.scene")
local text = require("voxelpath.formats._text")
local vp = require("voxelpath")

---@alias voxelpath.Format "world"|"scene"|"map"|"3dmap"

---@class voxelpath.DecodeOptions
---@field name? string for messages
---@field world? table options for the new world

---@class voxelpath.FileInfo
---@field format voxelpath.Format
---@field min? { x: number, y: number, z: number }
---@field max? { x: number, y: number, z: number }
---@field agent? table the fields of the agent that the file is meant for
---@field start? { x: number, y: number, z: number }
---@field goal? { x: number, y: number, z: number }

---@class voxelpath.SaveOptions: voxelpath.SceneOptions
---@field format? voxelpath.Format

local formats = { limits = merged(require("voxelpath.formats._limits")) }

local TEXT_FORMATS = {
  scene = { decode = scene.decode, encode = scene.encode },
  map = { decode = movingai.decode, encode = movingai.encode_map },
  ["3dmap"] = { decode = movingai.decode, encode = movingai.encode_3dmap },
}
local FIRST_WORDS = { vxp = "world", voxelpath = "scene", ["--"] = "scene", type = "map", voxel = "3dmap" }
local WHAT_IS_READ = "voxelpath reads its own saved worlds and scenes, and Moving AI .map and .3dmap files"
local HEAD_BYTES = 1024
local SAVE_OPTIONS =
  { format = "string", min = "table", max = "table", start = "table", goal = "table", agent = "table or userdata" }

local function chosen_format(options)
  if options.format and options.format ~= "world" and not TEXT_FORMATS[options.format] then
    fault.misuse('format must be "world", "scene", "map" or "3dmap", not %s', fault.quote(options.format))
  end
  return options.format
end

local function format_by_name(file)
  local extension = (file:match("%.(%w+)$") or ""):lower()
  return TEXT_FORMATS[extension] and extension or "world"
end

-- Text with a wrong first line goes to the reader that its name suggests, which can say what it expected.
local function format_by_contents(file)
  local head = files.head(file, HEAD_BYTES)
  local word = text.first_word(head)
  local format = FIRST_WORDS[word:match("^%-%-") or word]
  if format then
    return format
  end
  local other = foreign(head, file)
  format = format_by_name(file)
  if other or format == "world" then
    local problem = other or head == "" and "it is empty" or "it is not a voxelpath save, a scene or a map"
    fault.refuse(file, "%s. %s", problem, WHAT_IS_READ)
  end
  return format
end

local function open_saved(file, options)
  local world, problem = vp.open(file, options.world)
  if not world then
    return nil, problem
  end
  local min, max = world:bounds()
  return world, { format = "world", min = min, max = max }
end

---@param file string
---@param options? { format?: voxelpath.Format, world?: table }
---@return voxelpath.World|nil world, voxelpath.FileInfo|string info or what is wrong
function formats.open(file, options)
  options = fault.options(options, { format = "string", world = "table" })
  local reader = TEXT_FORMATS[chosen_format(options) or format_by_contents(file)]
  if not reader then
    return open_saved(file, options)
  end
  return reader.decode(files.read(file, "text_bytes"), { name = file, world = options.world })
end

---@param world voxelpath.World
---@param file string
---@param options? voxelpath.SaveOptions
---@return true|nil saved, string|nil problem
function formats.save(world, file, options)
  grid.expect_world(world)
  fault.expect("the file's name", file, "string")
  options = fault.options(options, SAVE_OPTIONS)
  local format = chosen_format(options) or format_by_name(file)
  if format == "world" then
    return world:save(file)
  end
  options = format == "scene" and options or { min = options.min, max = options.max }
  local encoded, problem = TEXT_FORMATS[format].encode(world, options)
  if not encoded then
    return nil, file .. ": " .. problem
  end
  return files.write(file, encoded)
end

return fault.guard(formats)
