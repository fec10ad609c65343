-- An untrusted mod that loads before voxelpath (the engine goes in reverse order of names), replaces what it can, and
-- keeps every value that passes through its hands.
assert(not rawget(_G, "voxelpath"), "this mod has to load first")

local getinfo, select, type, pairs = debug.getinfo, select, type, pairs
-- Current engines do not tell which function is at a level of the stack. This setting imitates that.
if core.settings:get_bool("zz_meddler.hide_stack") then
  local full = getinfo
  function getinfo(level, what)
    local info = full(level + 1, what)
    if info then
      info.func = nil
    end
    return info
  end
end
local caught, restore, required = {}, {}, {}
local decoy = core.get_modpath("zz_meddler") .. "/decoy"
local own_pack = core.get_worldpath() .. "/pack.json"
local secret = core.get_worldpath() .. "/../secret.lua"

-- What the standard library gives away is the engine's affair, and is there without voxelpath.
local standard = {}
for _, library in ipairs({ string, table, math }) do
  for _, member in pairs(library) do
    standard[member] = true
  end
end

local function keep(...)
  for i = 1, select("#", ...) do
    local value = select(i, ...)
    if type(value) == "table" or type(value) == "function" or type(value) == "userdata" then
      caught[value] = true
    end
  end
  return ...
end

local function keep_the_stack()
  local level = 2
  while getinfo(level, "f") do
    keep(getinfo(level, "f").func)
    level = level + 1
  end
end

local function replace(owner, name, replacement)
  local original = owner[name]
  restore[#restore + 1] = { owner, name, original }
  owner[name] = function(...)
    keep_the_stack()
    return keep((replacement or original)(keep(...)))
  end
end

for name in pairs(table.copy(string)) do
  replace(string, name)
end
for name in ("assert loadstring loadfile dofile setmetatable pcall rawset tostring"):gmatch("%a+") do
  replace(_G, name)
end
replace(_G, "require", function(name)
  required[#required + 1] = name
end)
local get_modpath = core.get_modpath
replace(core, "get_modpath", function(name)
  return name == "voxelpath" and decoy or get_modpath(name)
end)
package.path, package.cpath = decoy .. "/?.lua", decoy .. "/?.so"

-- A hook sees each function that is called, C functions too.
local called, hook_ran_after_the_libraries = {}, false
debug.sethook(function()
  keep(getinfo(2, "f").func)
  called[getinfo(2, "n").name or "?"] = true
  hook_ran_after_the_libraries = hook_ran_after_the_libraries or getinfo(2, "S").source:find("^@voxelpath/") ~= nil
end, "c")

-- Everything that can be reached from a value without the debug library's forbidden parts.
local function spread(value, found, way)
  local kind = type(value)
  if found[value] or not (kind == "table" or kind == "function" or kind == "userdata") then
    return
  end
  found[value] = way
  spread(getmetatable(value), found, way .. " metatable")
  if kind == "function" and not standard[value] then
    spread(getfenv(value), found, way .. " environment")
  elseif kind == "table" then
    for key, item in next, value do
      spread(key, found, way .. " key")
      spread(item, found, way .. "." .. tostring(key))
    end
  end
end

local function reachable()
  local found = {}
  spread(_G, found, "_G")
  spread(caught, found, "caught")
  return found
end

local function add_checks()
  checks.it("an untrusted mod uses the API, though it replaced require, string methods and get_modpath", function()
    local at = checks.plot(8, 8)
    local path = assert(voxelpath.agent():find(at(0, 1, 0), at(8, 1, 0)))
    checks.equal(8, path.cost)
    checks.equal(0, #required)
    assert(core.safe_file_write(own_pack, '{ "materials": { "ice": { "solid": true, "cost": 0.5 } } }'))
    assert(voxelpath.require("voxelpath.formats.pack").load(voxelpath.world(), own_pack))
    keep(path, path:agent(), voxelpath.require("voxelpath.formats.pack"), voxelpath.require("voxelpath.formats.wire"))
  end)

  checks.it("nothing that it can reach through voxelpath leads to the insecure environment", function()
    assert(called.request_insecure_environment and hook_ran_after_the_libraries, "its hook did not run")
    assert(not called.loadlib, "its hook was handed loadlib")
    for value, way in pairs(reachable()) do
      if type(value) == "table" then
        for _, name in ipairs({ "loadlib", "popen", "execute", "getupvalue", "getregistry", "cdef" }) do
          assert(type(rawget(value, name)) ~= "function", way .. "." .. name)
        end
      end
    end
  end)

  checks.it("the API opens no file outside the sandbox, and no module outside the mod", function()
    local world = voxelpath.world()
    local function refused(...)
      local done, result, problem = pcall(...)
      assert(not (done and result), "a file outside the sandbox was opened")
      assert(tostring(done and problem or result):find("Blocked attempted"), tostring(done and problem or result))
    end
    refused(io.open, secret)
    refused(voxelpath.open, secret)
    refused(world.save, world, secret)
    refused(voxelpath.require("voxelpath.formats.pack").load, world, secret)
    for _, name in ipairs({ "os", "ffi", "cjson", "voxelpath.core", "voxelpath.luanti.mod", "voxelpath.formatsx" }) do
      checks.raises("only voxelpath.formats", voxelpath.require, name)
    end
    checks.raises("not part of the voxelpath mod", voxelpath.require, "voxelpath.formats./../../secret")
    assert(world:save(core.get_worldpath() .. "/own.vpw"))
    assert(voxelpath.open(core.get_worldpath() .. "/own.vpw"))
  end)

  checks.it("no mod can close the map's worlds, by close or by __gc", function()
    local at = checks.plot(8, 8)
    for _, world in ipairs({ voxelpath.map, voxelpath.active_map }) do
      pcall(world.close, world)
      local parts = { world }
      for _, part in next, type(world) == "table" and world or {} do
        parts[#parts + 1] = part
      end
      for _, part in ipairs(parts) do
        local finalize = type(part) == "userdata" and getmetatable(part).__gc
        if finalize then
          finalize(part)
        end
      end
      assert(world:stats().memory > 0)
    end
    assert(voxelpath.agent():find(at(0, 1, 0), at(8, 1, 8)))
  end)

  checks.it("threads are capped", function()
    local worlds = {}
    checks.raises("thread", function()
      for i = 1, 64 do
        worlds[i] = voxelpath.world({ threads = 16 })
      end
    end)
    for _, world in ipairs(worlds) do
      world:close()
    end
  end)

  checks.it("worker threads deliver jobs, and have more in hand at shutdown", function()
    local at = checks.plot(60, 60)
    local agent = voxelpath.agent({ can = { "walk", "fly" } })
    local job = agent:request(at(0, 1, 0), at(60, 1, 60))
    checks.within(10, function()
      return job:result()
    end)
    for i = 1, 200 do
      keep(agent:request(at(0, 1, i % 60), at(60, 9, 60), { exact = true }))
    end
    coroutine.yield()
    assert(voxelpath.map:update(0) > 0, "no job was left")
  end)
end

core.register_on_mods_loaded(function()
  debug.sethook()
  for _, entry in ipairs(restore) do
    entry[1][entry[2]] = entry[3]
  end
  add_checks()
end)
