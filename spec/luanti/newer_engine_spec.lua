local mod = require("voxelpath.luanti.mod")
local stand_in = require("spec.luanti.stand_in")

describe("the Luanti mod, on an engine with register_on_mapblocks_changed", function()
  local from, middle, to = { x = -3, y = 1, z = -5 }, { x = -1, y = 1, z = -5 }, { x = 3, y = 1, z = -5 }
  local engine, api, walker

  local function open_ways()
    return { walker:find(from, to) ~= nil, api.find_path(from, to, 2, 0, 0) ~= nil }
  end

  before_each(function()
    engine = stand_in.new()
    api = mod.start()
    engine.run()
    for x = from.x, to.x do
      engine.write({ x = x, y = 0, z = from.z }, { name = "game:stone" })
    end
    engine.step()
    walker = api.agent({ jump = 0, step = 0 })
    assert.same({ true, true }, open_ways())
  end)

  after_each(function()
    engine.remove()
  end)

  it("hears at the next step of a write that no wrapper saw", function()
    engine.write(middle, { name = "game:stone" })
    assert.same({ true, true }, open_ways())
    engine.step()
    assert.same({ false, false }, open_ways())
  end)

  it("still sees set_node in the same step", function()
    engine.core.set_node(middle, { name = "game:stone" })
    assert.same({ false, false }, open_ways())
  end)

  it("is told of a change to a box of any size", function()
    for i, far in ipairs({ 20, 31000, math.huge }) do
      local blocked = i % 2 == 1
      engine.write(middle, { name = blocked and "game:stone" or "air" })
      api.changed({ x = -far, y = -far, z = -far }, { x = far, y = far, z = far })
      assert.same({ not blocked, not blocked }, open_ways())
    end
    api.changed({ x = 1e300, y = 0, z = 0 / 0 })
  end)

  it("gives other mods the follower", function()
    assert.equal("moving", (api.follower(walker:find(from, to)):update(-3, 0.5, -5, 0.1)))
  end)

  it("lets a driver's callback remove its entity", function()
    local gone = false
    local object = setmetatable({}, {
      __index = function(_, method)
        return function()
          local properties = { collisionbox = { -0.3, 0, -0.3, 0.3, 1.7, 0.3 } }
          return not gone and (method == "get_properties" and properties or { x = from.x, y = 0.5, z = from.z }) or nil
        end
      end,
    })
    engine.core.dir_to_yaw = function() end
    local driver = api.driver(object, walker, {
      on_move = function()
        gone = true
      end,
    })
    driver:go(to)
    repeat
      engine.step()
      assert.not_equal("failed", (driver:step(0.1)))
    until gone
    assert.same({ "failed", "removed" }, { driver:step(0.1) })
  end)

  it("rebuilds nothing for light, metadata or a block of the same kind", function()
    open_ways() -- a query that comes again builds a little more
    local before = api.stats()
    engine.touch(to)
    engine.write({ x = -1, y = 0, z = -5 }, { name = "game:dirt" })
    engine.step()
    assert.same({ true, true }, open_ways())
    assert.equal("game:dirt", api.map:get({ -1, 0, -5 }))
    assert.equal(before.map.chunk_builds, api.stats().map.chunk_builds)
    assert.equal(before.find_path.chunk_builds, api.stats().find_path.chunk_builds)
  end)

  it("reads nothing in a quiet step, or for a change to a block that it does not hold", function()
    local before = api.stats().map.reads
    engine.step()
    engine.write({ x = 900, y = 0, z = 0 }, { name = "game:stone" })
    engine.step()
    assert.equal(before, api.stats().map.reads)
  end)

  it("closes every VoxelManip", function()
    assert.is_true(api.stats().map.reads > 0)
    assert.equal(0, engine.open_manips)
  end)

  it("turns boxes by a 4dir param2", function()
    engine.core.set_node(middle, { name = "game:slab", param2 = 5 })
    assert.same({ { 0, -0.5, -0.5, 0.5, 0, 0.5 } }, api.map:materials()[api.map:get(middle)].boxes)
  end)

  it("tells a node with a high content id from a turned one", function()
    engine.remove()
    engine = stand_in.new()
    engine.register({ name = "game:late", walkable = false }, 32768)
    api = mod.start()
    engine.run()
    engine.write(from, { name = "game:slab", param2 = 1 })
    engine.write(middle, { name = "game:late" })
    api.agent():region_at(from)
    assert.same({ "game:slab#1", "game:late" }, { api.map:get(from), api.map:get(middle) })
  end)

  it("defines only the nodes that an override is for, and follows override_item", function()
    local World, defined = getmetatable(api.map), {}
    local material = World.material
    finally(function()
      World.material = material
    end)
    function World.material(world, name, def)
      defined[#defined + 1] = world == api.map and name or nil
      return material(world, name, def)
    end
    api.override_node("group:crumbly", { cost = 2 })
    engine.core.override_item("game:stone", { damage_per_second = 1 })
    assert.same({ "game:dirt", "game:stone" }, defined)
    assert.is_true(api.map:materials()["game:stone"].hazard)
  end)

  it("launches a jump for the gravity of the engine", function()
    local Motion, launched = require("voxelpath.luanti._motion"), nil
    local object = { set_properties = function() end, set_acceleration = function() end }
    function object.get_properties()
      return { collisionbox = { -0.3, 0, -0.3, 0.3, 1.7, 0.3 } }
    end
    function object.get_pos()
      return { x = 0, y = 0.5, z = 0 }
    end
    function object.set_velocity(_, velocity)
      launched = velocity.y
    end
    for _, averages in ipairs({ false, true }) do
      engine.core.features.remove_item_match_meta = averages
      local motion = Motion.new(object, walker:def(), { speed = 4, gravity = 10 }, { defined = {} })
      motion:sense(0.1, 0.1, { touching_ground = true })
      motion:steer(0, 1.5, 0, "jump")
      local height, speed = 0, launched
      while speed > (averages and 0.5 or 1) do
        height, speed = height + (speed - (averages and 0.5 or 1)) * 0.1, speed - 1
      end
      assert.near(1.25, height, 0.02)
    end
  end)

  it("runs jobs in the global step", function()
    local job = walker:request(from, to)
    assert.equal("pending", select(2, job:result()))
    for _ = 1, 100 do
      engine.step()
    end
    assert.equal(6, job:result().cost)
  end)
end)

describe("the Luanti mod's settings", function()
  local settings = require("voxelpath.luanti._settings")

  local function read(values)
    local engine = stand_in.new(values)
    local done, result = pcall(settings.read)
    engine.remove()
    return done and result or error(result, 0)
  end

  it("are read, with the defaults of settingtypes.txt", function()
    assert.equal(1.5, read({ ["voxelpath.step_budget"] = " 1.5 " }).step_budget)
    assert.equal(settings.describe():match("voxelpath%.memory %b() int (%d+)"), tostring(read({}).memory))
  end)

  it("are refused by name when out of range", function()
    for _, text in ipairs({ "1.5", "17", "-1", "nan", "two" }) do
      assert.error_matches(function()
        read({ ["voxelpath.threads"] = text })
      end, "voxelpath.threads is '" .. text .. "'; it must be a whole number from 0 to 16", 1, true)
    end
  end)
end)
