local lfs = require("lfs")
local program = require("spec.program")
local support = require("spec.api.support")
local vp = require("voxelpath")

--- Adds the source of each module in a folder, by the module's name.
local function read_modules(folder, prefix, sources)
  for entry in lfs.dir(folder) do
    local name = entry:match("^([%w_]+)%.lua$")
    if name then
      sources[name == "init" and prefix or prefix .. "." .. name] = program.read(folder .. "/" .. entry)
    elseif entry:find("^[%w_]+$") and lfs.attributes(folder .. "/" .. entry, "mode") == "directory" then
      read_modules(folder .. "/" .. entry, prefix .. "." .. entry, sources)
    end
  end
  return sources
end

describe("the layout of the Lua library", function()
  local sources = read_modules(program.ROOT .. "/lua/voxelpath", "voxelpath", {})

  local function requires_of(module)
    return (sources[module] or ""):gmatch('require%("(voxelpath[%w_.]*)"%)')
  end

  it("has only documented modules and entry points at public paths", function()
    local expected = { voxelpath = true }
    local names = "cli follower viewer formats formats.movingai formats.pack formats.scene formats.tiles formats.wire "
      .. "luanti.bootstrap luanti.find_path luanti.install luanti.mod movement"
    for name in names:gmatch("%S+") do
      expected["voxelpath." .. name] = true
    end
    for name in pairs(vp.region_types) do
      expected["voxelpath.movement." .. name] = true
    end
    local public = {}
    for module in pairs(sources) do
      public[module] = not module:find("._", 1, true) or nil
    end
    assert.same(expected, public)
  end)

  it("has no circle of requires", function()
    local state = {}
    local function walk(module, chain)
      assert(state[module] ~= "open", chain)
      if not state[module] then
        state[module] = "open"
        for required in requires_of(module) do
          walk(required, chain .. " -> " .. required)
        end
        state[module] = "done"
      end
    end
    for module in pairs(sources) do
      walk(module, module)
    end
  end)

  it("lets _internal require nothing of _api but goals and masks", function()
    for module in pairs(sources) do
      for required in requires_of(module) do
        local class = module:find("^voxelpath%._internal%.") and required:match("^voxelpath%._api%.(.*)")
        assert(not class or class == "goal" or class == "mask", module .. " requires " .. required)
      end
    end
  end)

  it("defines all the methods of a class in the file of its name", function()
    local world = support.meadow(8, 8)
    local agent, from, to = world:agent(), { 0, 1, 0 }, { 4, 1, 4 }
    local classes = {
      path = require("voxelpath._api.path"),
      world = getmetatable(world),
      agent = getmetatable(agent),
      route = getmetatable((agent:route(from, to))),
      job = getmetatable(agent:request(from, to)),
      field = getmetatable(agent:field(to)),
      mask = getmetatable(world:mask("walk")),
      zone = getmetatable(world:zone(from, to)),
      link = getmetatable(world:link(from, to)),
      obstacle = getmetatable(world:obstacle(to, to, "air")),
    }
    for name, class in pairs(classes) do
      for key, method in pairs(class) do
        local info = type(method) == "function" and debug.getinfo(method, "S")
        if info and info.what ~= "C" then
          assert.equal(name, info.source:match("/_api/([%w_]+)%.lua$"), name .. ":" .. key)
        end
      end
    end
    world:close()
  end)
end)
