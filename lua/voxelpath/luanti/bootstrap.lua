-- The mod's init.lua. The installer fills in the names between at signs.
--
-- Every mod shares one Lua state, so any global, any string method and any engine function may have been replaced by
-- now. The insecure environment therefore opens one library, at a path that no other mod has a hand in, with no other
-- Lua running meanwhile, and is gone before anything else is called.
local CORE, IS_BESIDE = "@CORE@", "@IS_BESIDE@"

local open_core, core_problem
do
  local insecure = core.request_insecure_environment()
  if not insecure then
    error(
      "voxelpath loads a C library, so it has to be trusted. Add this line to minetest.conf, or add voxelpath "
        .. "to the list if the line is there already, and start again:\n\n  secure.trusted_mods = voxelpath\n",
      0
    )
  end
  -- A debug hook or a finalizer could pick `loadlib` off the call stack.
  local hook, mask, count = insecure.debug.gethook()
  insecure.debug.sethook()
  insecure.collectgarbage("stop")
  -- The engine names this chunk after the file that it read, whereas core.get_modpath can be replaced.
  local folder = IS_BESIDE and insecure.string.match(insecure.debug.getinfo(1, "S").source, "^@(.*[/\\])") or ""
  open_core, core_problem = insecure.package.loadlib(folder .. CORE, "luaopen_voxelpath_core")
  -- C functions and userdata inherit the environment of the function that makes them.
  if open_core then
    insecure.debug.setfenv(open_core, {})
  end
  insecure.collectgarbage("restart")
  if type(hook) == "function" then
    debug.sethook(hook, mask, count)
  end
end

local REINSTALL = IS_BESIDE
    and "Write this mod again with `voxelpath install-mod --self-contained DIR`, on a system like the one that runs it."
  or "Install the rock with `luarocks --lua-version=5.1 make` in voxelpath's sources, then run "
    .. "`voxelpath install-mod DIR` again, where DIR is the folder that holds this mod."

if not open_core then
  error("voxelpath cannot load its C library: " .. tostring(core_problem) .. "\n" .. REINSTALL, 0)
end

local loaded = { ["voxelpath.core"] = open_core() }
if loaded["voxelpath.core"].version ~= "@VERSION@" then
  error("voxelpath's C library is not of the version that this mod was made from.\n" .. REINSTALL, 0)
end

-- The sandbox cannot read the rock's files, and a path to this folder would come from a replaceable function.
---@type table<string, string>
local sources = { "@SOURCES@" }

-- Modules get this as an upvalue, where getfenv does not find it. Their globals are the sandbox's.
local function private_require(name)
  name = name == "cjson" and "voxelpath.luanti._json" or name
  if loaded[name] == nil then
    local source = sources[name] or error("module '" .. tostring(name) .. "' is not part of the voxelpath mod", 2)
    local wrapped = "local require = ...; return function(...) " .. source .. "\nend"
    local chunk = assert(loadstring(wrapped, "@" .. name:gsub("%.", "/") .. ".lua"))
    -- LuaJIT miscompiled `pairs` for years. Only the loops over cells gain from compiling.
    if rawget(_G, "jit") and name ~= "voxelpath.luanti._cells" then
      jit.off(chunk, true)
    end
    loaded[name] = chunk(private_require)(name) or true
  end
  return loaded[name]
end

rawset(_G, "voxelpath", private_require("voxelpath.luanti.mod").start())
