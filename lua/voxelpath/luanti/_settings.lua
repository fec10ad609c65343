-- The mod's settings: read at start, and written to settingtypes.txt by the installer.
local settings = {}

local ALL = {
  {
    name = "step_budget",
    title = "Time for each server step (ms)",
    help = "Milliseconds of each server step for voxelpath. Path jobs get what drivers and map changes leave of it.",
    type = "float",
    default = 3,
    min = 0.1,
    max = 1000,
  },
  {
    name = "memory",
    title = "Memory (MB)",
    help = "Megabytes for each copy of the map that is in use: the map, its active blocks and find_path's.",
    type = "int",
    default = 64,
    min = 4,
    max = 65536,
  },
  {
    name = "threads",
    title = "Worker threads",
    help = "Threads that work on path jobs between server steps.",
    type = "int",
    default = 0,
    min = 0,
    max = 16,
  },
  {
    name = "replace_find_path",
    title = "Replace the engine's find_path",
    help = "Makes core.find_path use voxelpath, for every mod.",
    type = "bool",
    default = false,
  },
}
for _, library in ipairs({ "mobs_redo", "mcl_mobs", "creatura" }) do
  ALL[#ALL + 1] = {
    name = library,
    title = "Find the paths of " .. library,
    help = ("Mobs that are made with %s get paths for their real size."):format(library),
    type = "bool",
    default = true,
  }
end

local function read(setting)
  local key = "voxelpath." .. setting.name
  if setting.type == "bool" then
    return core.settings:get_bool(key, setting.default)
  end
  local text = core.settings:get(key)
  if not text then
    return setting.default
  end
  local value = tonumber(text)
  local whole = setting.type == "int"
  if value and value >= setting.min and value <= setting.max and (not whole or value % 1 == 0) then
    return value
  end
  local kind = whole and "a whole number" or "a number"
  error(("The setting %s is '%s'; it must be %s from %s to %s."):format(key, text, kind, setting.min, setting.max), 0)
end

---@return table<string, any> values by name
function settings.read()
  local values = {}
  for _, setting in ipairs(ALL) do
    values[setting.name] = read(setting)
  end
  return values
end

---@return string text of settingtypes.txt
function settings.describe()
  local entries = {}
  for i, setting in ipairs(ALL) do
    local range = setting.min and (" %s %s"):format(setting.min, setting.max) or ""
    local value = setting.type .. " " .. tostring(setting.default) .. range
    entries[i] = ("# %s\nvoxelpath.%s (%s) %s\n"):format(setting.help, setting.name, setting.title, value)
  end
  return table.concat(entries, "\n")
end

return settings
