local mod = require("voxelpath.luanti.mod")
local stand_in = require("spec.luanti.stand_in")

-- Each stand-in has only the calls by which a library asks for its paths. docs/luanti.md says how to run the real ones.
describe("the Luanti mod, with mob libraries,", function()
  local FROM, TO = { x = 0, y = 1, z = 0 }, { x = 4, y = 1, z = 0 }
  local engine

  local function engine_find_path()
    return "the engine's"
  end

  local function ask(mob, from, to)
    mob.way = _G.core.find_path(from, to, 16, 1, 4)
    return mob.way
  end

  local function add_libraries()
    local redo = {}
    function redo.apply_path(mob, way)
      mob.applied = way
    end
    function redo.smart_mobs(mob, from, to)
      assert(from, "no start")
      ask(mob, from, to)
      redo.apply_path(mob, nil)
    end
    _G.mobs, _G.mcl_mobs = { mob_class = redo }, { mob_class = { smart_mobs = ask, gopath = ask } }
    _G.creatura = { pathfinder = { find_path = engine_find_path, find_path_theta = engine_find_path } }
    function _G.creatura.pathfinder.get_neighbors_fly() end
  end

  -- A wall with a hole of one node on the straight line, and a way round at z = 3.
  local function start(settings)
    engine = stand_in.new(settings)
    engine.core.find_path = engine_find_path
    mod.start()
    add_libraries()
    engine.run()
    for z = 0, 3 do
      for x = 0, 4 do
        engine.write({ x = x, y = 0, z = z }, { name = "game:stone" })
      end
      for y = z == 0 and 2 or 1, z < 3 and 4 or 0 do
        engine.write({ x = 2, y = y, z = z }, { name = "game:stone" })
      end
    end
  end

  local function new_mob(height)
    return { collisionbox = { -0.3, 0, -0.3, 0.3, height, 0.3 }, stepheight = 0.6, jump_height = 4 }
  end

  local function farthest_z(points)
    local z = 0
    for _, point in ipairs(points) do
      z = math.max(z, point.z)
    end
    return z
  end

  local function await(find, mob, neighbours)
    local points = find(mob, FROM, TO, neighbours)
    assert.is_nil(points)
    for _ = 1, 1000 do
      engine.step()
      points = find(mob, FROM, TO, neighbours)
      if points then
        return points
      end
    end
  end

  after_each(function()
    engine.remove()
  end)

  it("says which it has taken over, and finds their paths by each mob's size", function()
    start()
    assert.same({ "voxelpath finds the paths of these mob libraries: mobs_redo, mcl_mobs, creatura" }, engine.log)
    for height, z in pairs({ [0.9] = 0, [1.9] = 3 }) do
      local mob = new_mob(height)
      _G.mobs.mob_class.smart_mobs(mob, FROM, TO)
      assert.equal(z, farthest_z(mob.applied))
      assert.equal(z, farthest_z(_G.mcl_mobs.mob_class.smart_mobs(mob, FROM, TO)))
      assert.equal(z, farthest_z(_G.mcl_mobs.mob_class.gopath(mob, FROM, TO)))
      assert.equal(z, farthest_z(await(_G.creatura.pathfinder.find_path, mob)))
      assert.equal(z, farthest_z(await(_G.creatura.pathfinder.find_path_theta, mob)))
    end
  end)

  it("lets a mob jump that has a jump_height and no jump", function()
    start()
    engine.write(TO, { name = "game:stone" })
    local mob, top = new_mob(0.9), { x = 4, y = 2, z = 0 }
    assert.equal(5, #_G.mcl_mobs.mob_class.gopath(mob, FROM, top))
    mob.jump = false
    assert.is_nil(_G.mcl_mobs.mob_class.gopath(mob, FROM, top))
  end)

  it("takes an errand to beside a goal where the mob has no room", function()
    start()
    local points = _G.mcl_mobs.mob_class.gopath(new_mob(1.9), FROM, { x = 2, y = 1, z = 0 })
    assert.same({ FROM, { x = 1, y = 1, z = 0 }, { x = 2, y = 1, z = 0 } }, points)
  end)

  it("leaves creatura a way of moving that it does not know", function()
    start()
    local pathfinder = _G.creatura.pathfinder
    assert.equal("the engine's", pathfinder.find_path(new_mob(1), FROM, TO, function() end))
    assert.equal(5, #await(pathfinder.find_path, new_mob(0.9), pathfinder.get_neighbors_fly))
  end)

  it("gives core.find_path back, also after an error", function()
    start()
    assert.error_matches(function()
      _G.mobs.mob_class.smart_mobs(new_mob(1))
    end, "no start")
    assert.equal(engine_find_path, engine.core.find_path)
  end)

  for _, off in ipairs({ "mobs_redo", "mcl_mobs", "creatura" }) do
    it("leaves " .. off .. " alone when its setting is off", function()
      start({ ["voxelpath." .. off] = "false" })
      assert.matches("(turned off: " .. off .. ")", engine.log[1], 1, true)
      local mob = new_mob(1)
      _G.mobs.mob_class.smart_mobs(mob, FROM, TO)
      assert.equal(off == "mobs_redo", mob.way == "the engine's")
      assert.equal(off == "mcl_mobs", _G.mcl_mobs.mob_class.gopath(mob, FROM, TO) == "the engine's")
      assert.equal(off == "creatura", _G.creatura.pathfinder.find_path(mob, FROM, TO) == "the engine's")
    end)
  end
end)
