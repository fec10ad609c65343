local Random = require("spec.reference.random")
local Stage = require("spec.reference.stage")
local check = require("spec.reference.check")
local escape = require("spec.reference.escape")
local generate = require("spec.reference.generate")
local grid = require("spec.reference.grid")
local moves = require("spec.reference.moves")
local vp = require("voxelpath")
local person, scene = Stage.person, Stage.scenes(it)

local ESCAPE, WALKER = { escape = true }, person("walk fall")

-- The start is two strokes and a jump from the right bank, and farther from the left.
local function lava_pit(s)
  s:side("........... ........... ..........G #LLLLLLL### ###########")
  s.start = s:at(5, 1)
end

describe("an escape", function()
  scene("leads out of lava by the nearer bank, wherever the goal is", function(s)
    lava_pit(s)
    s:fails(WALKER, "bad_start")
    s:finds(WALKER, 2 + 1.5 + 2, "walk walk jump walk walk", ESCAPE)
    s.goal = s:at(0, 2)
    s:fails(WALKER, "unreachable", ESCAPE)
    assert.are.equal("8,2,0", s:last(s:finds(WALKER, 3.5, nil, { escape = true, partial = true })))
  end)

  scene("takes the way out that is nearest to the goal, of two as quick", function(s)
    lava_pit(s)
    s.start = s:at(4, 1)
    s:finds(WALKER, 3 + 1.5 + 2, nil, ESCAPE)
    s.goal = s:at(0, 2)
    s:finds(WALKER, 3 + 1.5, nil, ESCAPE)
  end)

  scene("leads off a burning floor, and out of a fire", function(s)
    for _, picture in ipairs({ "..... S...G MMM##", "..... fff.G #####" }) do
      s:side(picture)
      s.start = s:at(0, 1)
      s:fails(WALKER, "bad_start")
      s:finds(WALKER, 4, "walk walk walk walk", ESCAPE)
    end
  end)

  scene("leads up from under water, round a roof", function(s)
    s:side(".... ...G ##~# ~~~# ~~~# ####")
    s.start = s:at(0, 1)
    assert.are.equal("3,4,0", s:last(s:finds(person("walk swim"), 2 + 2 * 2 + 2.5, nil, ESCAPE)))
    s:finds(WALKER, 2 + 2 * 2 + 1.5, "walk walk swim swim jump", ESCAPE)
  end)

  scene("steps out of a solid, but not through the next", function(s)
    s:side("ds.. ds.G ####")
    s.start = s:at(1, 1)
    s:finds(WALKER, 2 + 1, "walk walk", ESCAPE)
    s.start = s:at(0, 1)
    s:fails(WALKER, "bad_start", ESCAPE)
  end)

  scene("passes through an obstacle that it starts in, and through no other", function(s)
    s:plan("S.....G")
    local remove = s.twin:obstacle(s:at(0, 1), s:at(3, 4), "rock")
    s:fails(WALKER, "bad_start")
    s:finds(WALKER, 6, nil, ESCAPE)
    remove()
    s:set(0, 1, 0, "fire")
    s.twin:obstacle(s:at(1, 1), s:at(1, 4), "rock")
    s:fails(WALKER, "bad_start", ESCAPE)
  end)

  scene("falls from mid-air, however far, and a flyer flies", function(s)
    s:side(".. S. .. .. .. .. .. .. .G ##")
    s:fails(WALKER, "bad_start")
    s:finds(WALKER, nil, "fall walk", ESCAPE)
    s:side(".. .G f. f. f.")
    s.start = s:at(0, 1)
    s:finds(person("fly"), 3, "fly fly fly", ESCAPE)
  end)

  scene("changes nothing for a start that is a place, or sinks to one", function(s)
    s:side("... S.. ..G ###")
    assert.are.equal("0,1,0", s:first(s:finds(WALKER, 2, "walk walk", ESCAPE)))
    s:plan("SfG")
    s:fails(WALKER, "unreachable", ESCAPE)
  end)

  scene("counts towards max_cost", function(s)
    lava_pit(s)
    s:finds(WALKER, 5.5, nil, { escape = true, max_cost = 5.5 })
    s:fails(WALKER, "limit max_cost", { escape = true, max_cost = 5.4 })
    s:fails(WALKER, "limit max_cost", { escape = true, max_cost = 3 })
  end)

  scene("keeps the steps of later edits right", function(s)
    s:side("...d. ff.dG #####")
    s.start = s:at(0, 1)
    assert.are.equal("4 dig 3,2,0; 4 dig 3,1,0", s:edits(s:finds(person("walk dig"), 6, nil, ESCAPE)))
  end)

  scene("serves reachable, estimate and route", function(s)
    lava_pit(s)
    local agent = s:agent(WALKER)
    assert.is_true(agent:reachable(s.start, s.goal, ESCAPE))
    assert.is_false((agent:reachable(s.start, s:at(0, 2), ESCAPE)))
    assert.is_near(5.5, agent:estimate(s.start, s.goal, ESCAPE), 0.3)
    local route, at = assert(agent:route(s.start, s.goal, ESCAPE)), s.start
    assert.is_near(5.5, route.cost, 0.3)
    for i = 1, route:legs() do
      local leg = assert(route:leg(i, at))
      at = { leg:step(#leg) }
    end
    assert.are.equal("10,2,0", s:text(at))
  end)

  scene("gives a path that is smoothed, checked and repaired from any step", function(s)
    lava_pit(s)
    s:fill(8, 1, 1, 10, 1, 1, "rock")
    s:fill(8, 2, 1, 10, 4, 1, "air")
    for i = 1, 4 do
      local path = s:finds(WALKER, 5.5, nil, ESCAPE)
      assert.are.equal("10,1.5,0", s:text(table.remove(path:smooth())))
      assert.is_true(path:valid(i))
      s:fill(9, 2, 0, 9, 4, 0, "rock")
      assert.are.same({ false, 5 }, { path:valid(i) })
      assert.is_true(path:repair(i))
      check.path(s:pair(WALKER), path, ESCAPE)
      s:fill(9, 2, 0, 9, 4, 0, "air")
    end
  end)

  scene("is made of a mod's own moves too, which serve nothing else", function(s)
    s:side(".###. f###G #####")
    s.start = s:at(0, 1)
    s:region_type("blink", { escapes = true, moves = { { by = { 4, 0, 0 }, turns = true, cost = 7, when = {} } } })
    s:fails(WALKER, "bad_start", ESCAPE)
    s:finds(person("walk blink"), 7, "blink", ESCAPE)
    s:set(0, 1, 0, "air")
    s:fails(person("walk blink"), "unreachable", ESCAPE)
  end)
end)

describe("an escape from a wide lake of lava", function()
  local FROM, TO = { 0, 0, 0 }, { 30, 1, 0 }

  local function lake(options)
    options.materials = { rock = { solid = true }, lava = { liquid = true, hazard = true } }
    local world = vp.world(options)
    if not options.load then
      world:fill({ -48, -1, -48 }, { 47, 0, 47 }, "rock")
      world:fill({ -18, 0, -18 }, { 18, 0, 18 }, "lava")
    end
    return world
  end

  local function streamed(options)
    local source = lake({})
    function options.load(world, min, max)
      world:set_area(min, max, source:get_area(min, max))
    end
    return lake(options)
  end

  it("is the same through a loader, in tiny slices and on a thread", function()
    local want = assert(lake({}):agent():find(FROM, TO, ESCAPE))
    assert.are.equal(18 + 1.5 + 11, want.cost)
    assert.are.equal(check.path_text(want), check.path_text(streamed({}):agent():find(FROM, TO, ESCAPE)))
    for _, world in ipairs({ lake({}), streamed({}), streamed({ memory = 1 }), streamed({ threads = 1 }) }) do
      local job = world:agent():request(FROM, TO, ESCAPE)
      repeat
      until world:update(0.001) == 0
      assert.are.equal(check.path_text(want), check.path_text(assert(job:result())))
      world:close()
    end
  end)

  it("takes many slices, and goes by the world as it is when it is delivered", function()
    local world = lake({})
    local job = world:agent():request(FROM, TO, ESCAPE)
    for _ = 1, 3 do
      assert.are.equal(1, world:update(0.001))
    end
    world:fill({ 3, 0, -2 }, { 3, 4, 2 }, "rock")
    world:fill({ -2, 0, 2 }, { 3, 4, 2 }, "rock")
    repeat
    until world:update(1) == 0
    for _, step in ipairs(assert(job:result()):points()) do
      assert.are_not.equal("rock", world:get(step))
    end
  end)

  it("asks for what is not loaded", function()
    local world = lake({ background = "unloaded", load = function() end })
    world:fill({ 0, -16, 0 }, { 15, -1, 15 }, "rock")
    world:fill({ 0, 0, 0 }, { 15, 15, 15 }, "air")
    world:fill({ 0, 0, 0 }, { 15, 0, 15 }, "lava")
    local path, why, chunks = world:agent():find({ 8, 0, 8 }, TO, ESCAPE)
    assert.are.same({ "nil", "unloaded" }, { type(path), why })
    assert.is_table(chunks[1])
  end)
end)

describe("escapes from random cells", function()
  local function compare(pair, from, to)
    local options = { escape = true, snap = false, partial = true }
    local exits, path, why = escape.exits(pair.model, from), pair.engine:find(from, to, options)
    local trip = ("%s from %s\n%s"):format(check.show(pair.def), grid.text(from), pair.twin:picture(from, 2))
    assert.are.equal(exits[1] ~= nil, why ~= "bad_start", trip)
    if not exits[1] then
      return 0
    end
    check.path(pair, assert(path, why), options)
    local last, cost = escape.replay(pair.model, path:points())
    assert.is_true(check.close(exits[1].cost, cost), trip)
    for _, exit in ipairs(exits) do
      assert.is_true(grid.distance({ path:step(last) }, to) <= grid.distance(exit, to), trip)
    end
    return 1
  end

  it("are as quick as the reference's", function()
    local count = 0
    Random.rounds(8, function(random)
      local twin =
        generate.clutter(random, { 7, 7, 7 }, random:pick({ generate.CUBES, generate.FITTINGS, generate.FLOODED }), 0.8)
      local pair = twin:agent(generate.narrowed(random, generate.agent(random, "walk", "fall swim climb fly")))
      for _ = 1, 8 do
        local from = random:cell(twin.box)
        count = count + (moves.state_at(pair.model:view(), from) and 0 or compare(pair, from, random:cell(twin.box)))
      end
      twin.engine:close()
    end)
    assert.is_true(count > 0)
  end)
end)
