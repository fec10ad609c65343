-- Writes the Luanti mods into a mods folder. This is the only file here that runs outside the server.
local disk = require("voxelpath._internal.disk")
local lfs = require("lfs")
local settings = require("voxelpath.luanti._settings")
local vp = require("voxelpath")

local install = {}

local SLASHES = "/" .. package.config:sub(1, 1) -- on Windows, the backslash too
local ABSOLUTE = package.config:sub(1, 1) == "/" and "^/" or "^%a?:?[/\\]"

local MARK = "Written by `voxelpath install-mod`, which will replace it."
local LIBRARY = "core.so" -- in a self-contained mod
local OUTSIDE_THE_MOD = {
  ["voxelpath.cli"] = true,
  ["voxelpath.viewer"] = true,
  ["voxelpath.luanti.bootstrap"] = true,
  ["voxelpath.luanti.install"] = true,
}

local VOXELPATH_CONF = [[
name = voxelpath
description = Pathfinding for NPCs of any size and any way of moving. Needs `secure.trusted_mods = voxelpath`.
min_minetest_version = 5.6
]]

local PATHFINDER_CONF = [[
name = pathfinder
description = Gives voxelpath to mods that look for a mod of this name, as older mobs_redo does.
depends = voxelpath
]]

local PATHFINDER_INIT = "pathfinder = { find_path = voxelpath._pathfinder }\n"

local NEXT_STEPS = [[
Add this line to minetest.conf, or add voxelpath to the list if the line is there already:

  secure.trusted_mods = voxelpath

Then enable the mods in your world; those in a worldmods folder are always enabled.]]

---@return any never
local function fail(format, ...)
  error({ message = format:format(...) })
end

local function must(result, problem)
  return result or fail("%s", problem)
end

local function read(path)
  local file = must(io.open(path, "rb"))
  local text, problem = file:read("*a")
  file:close()
  return text or fail("%s: %s", path, problem)
end

-- By way of a second file, so that a failure leaves the installed mod whole.
local function write(path, text)
  must(disk.replace(path, text))
end

local function make_folder(path)
  path = path:gsub("(.)[" .. SLASHES .. "]+$", "%1")
  if lfs.attributes(path, "mode") == "directory" then
    return
  end
  local parent = path:match("^(.+)[" .. SLASHES .. "].")
  if parent and not parent:find("^%a:$") then
    make_folder(parent)
  end
  local made, problem = lfs.mkdir(path)
  return made or fail("cannot make the folder %s: %s", path, problem)
end

---@return string
local function locate(module, search_path)
  for template in search_path:gmatch("[^;]+") do
    local path = template:gsub("%?", (module:gsub("%.", "/")))
    if lfs.attributes(path, "mode") == "file" then
      return path:find(ABSOLUTE) and path or lfs.currentdir() .. "/" .. path:gsub("^%./", "")
    end
  end
  return fail("cannot find the module %s; run `luarocks --lua-version=5.1 make` in voxelpath's sources", module)
end

local function gather_sources(folder, prefix, sources)
  for entry in lfs.dir(folder) do
    local name, path = entry:match("^([%w_]+)%.lua$") or entry:match("^[%w_]+$"), folder .. "/" .. entry
    local module = name == "init" and prefix or name and prefix .. "." .. name
    if module and not OUTSIDE_THE_MOD[module] then
      if lfs.attributes(path, "mode") == "directory" then
        gather_sources(path, module, sources)
      elseif name ~= entry then
        sources[module] = read(path)
      end
    end
  end
  return sources
end

local function long_string(text)
  local level = "="
  while (text .. "]"):find("]" .. level .. "]", 1, true) do
    level = level .. "="
  end
  return "[" .. level .. "[\n" .. text .. "]" .. level .. "]"
end

local function source_entries(root)
  local sources, entries = gather_sources(root, "voxelpath", {}), {}
  -- LuaRocks may install voxelpath/init.lua as voxelpath.lua.
  sources.voxelpath = sources.voxelpath or read(locate("voxelpath", package.path))
  for module, source in pairs(sources) do
    entries[#entries + 1] = ("\n[%q] = %s,\n"):format(module, long_string(source))
  end
  table.sort(entries)
  return table.concat(entries)
end

local function init_file(core_path, is_beside)
  local template = locate("voxelpath.luanti.bootstrap", package.path)
  local values = {
    CORE = ("%q"):format(is_beside and LIBRARY or core_path),
    IS_BESIDE = tostring(is_beside),
    VERSION = ("%q"):format(vp.version),
    SOURCES = source_entries(template:match("^(.*)/luanti/bootstrap%.lua$")),
  }
  return (read(template):gsub('"@([%u_]+)@"', values))
end

local function is_foreign(folder)
  if not lfs.attributes(folder) then
    return false
  end
  for _, name in ipairs({ "/init.lua", "/mod.conf", "/modpack.conf", "/modpack.txt" }) do
    if lfs.attributes(folder .. name) and not read(folder .. name):find(MARK, 1, true) then
      return true
    end
  end
  return false
end

local function write_mod(folder, files)
  make_folder(folder)
  for name, text in pairs(files) do
    write(folder .. "/" .. name, (name:find("%.lua$") and "-- " or "# ") .. MARK .. "\n\n" .. text)
  end
  return folder
end

local function install_into(dir, self_contained)
  if _VERSION ~= "Lua 5.1" then
    fail(
      "Luanti runs Lua 5.1, and this voxelpath is built for %s; install the rock with "
        .. "`luarocks --lua-version=5.1 make` in voxelpath's sources, and use its command",
      _VERSION
    )
  end
  local main, hook = dir .. "/voxelpath", dir .. "/pathfinder"
  if is_foreign(main) then
    fail("%s holds a mod that this command did not write; move it away first", main)
  end
  local core_path = locate("voxelpath.core", package.cpath)
  local files = { ["mod.conf"] = VOXELPATH_CONF, ["settingtypes.txt"] = settings.describe() }
  files["init.lua"] = init_file(core_path, self_contained)
  if self_contained then
    make_folder(main)
    write(main .. "/" .. LIBRARY, read(core_path))
  end
  local mods, note = { write_mod(main, files) }, ""
  if not self_contained then
    os.remove(main .. "/" .. LIBRARY)
  end
  if is_foreign(hook) then
    note = ("Left %s alone: it is another mod, and an older mobs_redo will go on using it.\n"):format(hook)
  else
    mods[2] = write_mod(hook, { ["init.lua"] = PATHFINDER_INIT, ["mod.conf"] = PATHFINDER_CONF })
  end
  return { mods = mods, text = ("Wrote %s.\n%s\n%s"):format(table.concat(mods, " and "), note, NEXT_STEPS) }
end

--- Writes the mods `voxelpath` and `pathfinder` into a folder, or renews them there.
---@param dir string a Luanti mods folder; it is made if need be
---@param options { self_contained: boolean? }? with `self_contained`, the C library is copied into the mod
---@return { mods: string[], text: string }? report the folders written, and what to tell the user
---@return string? problem
function install.install(dir, options)
  if type(dir) ~= "string" or dir == "" or dir:find("\0", 1, true) then
    return nil, "name the folder that holds your Luanti mods, such as ~/.minetest/mods"
  end
  local self_contained = options ~= nil and options.self_contained == true
  local done, result = pcall(install_into, dir:gsub("//+", "/"):gsub("(.)/$", "%1"), self_contained)
  if done then
    return result
  elseif type(result) == "table" then
    return nil, result.message
  end
  error(result, 0)
end

return install
