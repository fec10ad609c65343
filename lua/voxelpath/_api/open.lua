-- vp.open and vp.deserialize: they make a world from a save. The core reads the cells, and the rest is defined here.
local check = require("voxelpath._internal.check")
local core = require("voxelpath.core")
local disk = require("voxelpath._internal.disk")
local eviction = require("voxelpath._internal.eviction")
local foreign = require("voxelpath._internal.foreign")
local host = require("voxelpath._internal.save_host")
local material = require("voxelpath._internal.material")
local merged = require("voxelpath._internal.merged")
local setup = require("voxelpath._api.setup")

local MAGIC = "\137VXP\r\n\26\n"
local MAX_BYTES = core.limits.save_bytes

local open = {}

--- Reads the core's part, and keeps to the budget on the way.
---@param world voxelpath.World
---@param bytes string
---@return string? problem
local function read_cells(world, bytes)
  local done, reason, detail = core.deserialize(world._handle, bytes, 0)
  local failure
  while reason == "pending" do
    failure = failure or eviction.trim(world)
    done, reason, detail = core.deserialize(world._handle, bytes, detail --[[@as integer]])
  end
  if not done then
    return detail and "it is damaged: " .. detail or reason
  end
  material.read_back(world)
end

--- Describes an error that a saved definition raised. The line number is dropped, since the caller is not at fault.
---@param failure any
---@return string
local function damage(failure)
  local text = tostring(failure):gsub("^.-:%d+: ", "", 1)
  return text:find("^not enough memory") and "no_memory" or "it is damaged: " .. text
end

--- Raises for a mistake in the options, and returns a problem with the bytes.
---@param world voxelpath.World
---@param bytes string
---@param saved voxelpath._SavedRules
---@param options voxelpath.WorldOptions
---@return string? problem
local function fill(world, bytes, saved, options)
  local problem = read_cells(world, bytes)
  if problem then
    return problem
  end
  local applied, failure = pcall(host.apply, world, saved)
  if not applied then
    return damage(failure)
  end
  setup.define(world, options)
  eviction.trim(world)
end

---@param bytes string
---@param options voxelpath.WorldOptions?
---@return voxelpath.World? world, string? problem
local function restore(bytes, options)
  local section, problem = core.inspect(bytes)
  if not section then
    return nil, problem
  end
  local decoded, saved = pcall(host.decode, section)
  if not decoded then
    return nil, damage(saved)
  end
  local units = { cell_size = saved.cell_size, origin = saved.origin }
  options = merged(units, options ~= nil and check.type(options, "table", "options") or nil)
  local world = setup.empty(options)
  local ran, failure = pcall(fill, world, bytes, saved, options)
  if ran and not failure then
    return world
  end
  world:close()
  return nil, ran and failure or error(failure, 0)
end

--- A world from what world:serialize made. The options are those of vp.world, and go on top of what was saved.
---@param bytes string
---@param options voxelpath.WorldOptions?
---@return voxelpath.World? world, string? message
function open.deserialize(bytes, options)
  local world, problem = restore(check.type(bytes, "string", "bytes"), options)
  if world then
    return world
  end
  return nil, "cannot open the save: " .. problem
end

--- The same from a file that world:save wrote.
---@param file string
---@param options voxelpath.WorldOptions?
---@return voxelpath.World? world, string? message
function open.file(file, options)
  disk.check_name(file, "file")
  local bytes, message = disk.read(file, MAX_BYTES, MAGIC)
  if not bytes then
    return nil, "cannot open " .. message
  end
  local world, problem = restore(bytes, options)
  if world then
    return world
  end
  local other = bytes:sub(1, #MAGIC) ~= MAGIC and foreign(bytes, file)
  if other then
    problem = ("%s: %s. vp.open reads only what world:save wrote"):format(problem, other)
  end
  return nil, ("cannot open %s: %s"):format(file, problem)
end

return open
