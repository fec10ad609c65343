local Body = require("spec.follower.body")
local scene = require("voxelpath.formats.scene")
local vp = require("voxelpath")

local KEYS = [[
voxelpath scene 1
key d dirt {"solid": true, "dig": 1}
key _ slab {"solid": true, "boxes": [ [-0.5, -0.5, -0.5, 0.5, 0, 0.5] ]}
key / stair {"solid": true, "boxes": [ [-0.5, -0.5, -0.5, 0.5, 0, 0.5], [0, 0, -0.5, 0.5, 0.5, 0.5] ]}
key S air
key G air
side 0
]]

-- A side view from S to G.
local function side(picture, can)
  local world, info = assert(scene.decode(KEYS .. picture))
  local ends, y = {}, info.max.y
  for row in picture:gmatch("%S+") do
    for x, letter in row:gmatch("()([SG])") do
      ends[letter] = { x - 1, y, 0 }
    end
    y = y - 1
  end
  return world, assert(world:agent({ can = can }):find(ends.S, ends.G))
end

local function meadow(fields, options)
  local world = vp.world({ materials = { rock = { solid = true }, lava = { liquid = true, hazard = true } } })
  world:fill({ 0, 0, 0 }, { 31, 0, 15 }, "rock")
  local path = assert(world:agent(fields or {}):find({ 1, 1, 8 }, { 30, 1, 8 }, { exact = true }))
  return Body.new(world, path:position(1)), vp.follower(path, options), world
end

local function arrives(body, follower, x, y, z, each_tick)
  assert.same({ "arrived" }, { body:run(follower, body.time + 30, each_tick) })
  assert.is_true(body:distance_to(x, y, z) < 0.7)
end

describe("a follower", function()
  local TRIPS = {
    { "jumps and drops", { "walk" }, "jump", "....... ....... ....... S..#..G ..###.. #######" },
    { "falls", { "walk", "fall" }, "fall", "..... S.... #.... #...G #.... #####" },
    { "swims and climbs out", { "walk", "swim" }, "swim", "....... ....... S.....G #~~~~~# #~~~~~# #######" },
    { "wades", { "walk", "wade" }, "wade", "....... ....... S.....G #~~~~~# #######" },
    { "dives under a wall", { "walk", "dive" }, "dive", "...#... ...#... S..#..G #~~#~~# #~~~~~# #~~~~~# #######" },
    {
      "plunges",
      { "walk", "fall", "swim" },
      "fall",
      "..... S.... " .. ("#.... "):rep(20) .. "#...G" .. (" #~~~#"):rep(6),
    },
    { "climbs up", { "walk", "climb" }, "climb", "..... ..... ....G ..H## ..H## ..H## S.H## #####" },
    { "climbs down", { "walk", "climb" }, "climb", "..... ..... ....S ..H## ..H## ..H## G.H## #####" },
    { "reaches a high ladder", { "walk", "climb" }, "climb", "..... ..... ....G ..H## ..H## ..H## S..## #####" },
    { "leaps", { "walk", "leap" }, "leap", "......... ......... ......... S.......G ##..#.###" },
    { "flies", { "fly" }, "fly", "....... ....... ...#... ...#... S..#..G" },
    { "opens doors", { "walk", "door" }, "open", "..D.D.. S.D.D.G #######" },
    { "digs a tunnel", { "walk", "dig" }, "dig", "..ddd.. S.ddd.G #######" },
    { "digs down", { "walk", "dig" }, "dig", ".# S# d# d# d. dG ##" },
    { "digs stairs", { "walk", "dig" }, "dig", "ddddd. dddddG ddddd# .ddddd .ddddd Sddddd ######" },
    { "bridges", { "walk", "build" }, "place", "....... S.....G #.....#" },
    { "builds a pillar", { "walk", "build" }, "place", ".. .. .G .# .# .# S# ##" },
  }
  for _, trip in ipairs(TRIPS) do
    it(trip[1], function()
      for _, dt in ipairs({ 1 / 60, 0.05, 0.1 }) do
        local world, path = side(trip[4]:gsub(" ", "\n"), trip[2])
        local body, follower, edits = Body.new(world, path:position(1)), vp.follower(path), #path:edits()
        local x, y, z = path:position(#path)
        arrives(body, follower, x, y, z, function()
          return dt
        end)
        assert.is_true(body.actions[trip[3]] or body.edits[1] == trip[3])
        assert.equal(edits, #body.edits)
        assert.equal(0, follower:stats().repairs)
      end
    end)
  end

  it("walks up slabs and stairs without jumping", function()
    local world, path = side(("........ ........ .......G ...../## S._##### ########"):gsub(" ", "\n"), { "walk" })
    local body = Body.new(world, path:position(1))
    arrives(body, vp.follower(path), path:position(#path))
    assert.same({ walk = true }, body.actions)
  end)

  it("keeps its full speed along a straight run", function()
    local body, follower = meadow()
    arrives(body, follower, 30, 0.5, 8)
    assert.is_true(body.time < 29 / body.speed + 0.5)
  end)

  it("keeps up with an NPC that covers more than a cell in a tick", function()
    local _, follower = meadow()
    for x = 1, 28, 1.5 do
      local state, target = follower:update(x, 0.5, 8, 0.05)
      assert.equal("moving", state)
      assert.is_true(target > x)
    end
    assert.equal(0, follower:stats().searches)
  end)

  it("steers a wide body, also after a knock", function()
    local _, follower, world = meadow({ width = 2 })
    world:fill({ 15, 1, 0 }, { 15, 3, 11 }, "rock")
    local body = Body.new(world, 1.5, 0.5, 8.5, { width = 1.6 })
    body:run(follower, 1)
    body.at[3] = 2.5
    arrives(body, follower, 30.5, 0.5, 8.5)
    assert.equal(1, follower:stats().searches)
  end)

  it("repairs its path around new lava, without touching it", function()
    local body, follower = meadow()
    body:run(follower, 1)
    body:fill({ 15, 1, 4 }, { 16, 1, 15 }, "lava")
    arrives(body, follower, 30, 0.5, 8, function()
      assert.is_falsy(body:is_in("hazard"))
    end)
    assert.same({ repairs = 1, searches = 0 }, follower:stats())
  end)

  describe("on a smoothed path", function()
    -- The line from 1, 1 to 29, 15, and a cell on it that the path's own steps go around.
    local function slant()
      local body, _, world = meadow()
      local spot, boulder = { x = 15, z = 8 }, world:obstacle({ 14, 1, 7 }, { 16, 3, 9 }, "rock")
      local path = assert(world:agent({}):find({ 1, 1, 1 }, { 29, 1, 15 }))
      boulder:remove()
      body.at = { path:position(1) }
      return body, vp.follower(path, { smooth = true }), spot, path
    end

    it("goes straight", function()
      local body, follower = slant()
      arrives(body, follower, 29, 0.5, 15, function()
        assert.near((body.at[1] + 1) / 2, body.at[3], 0.1)
      end)
    end)

    for name, change in pairs({ lava = { 1, "lava" }, ["a hole"] = { 0, "air" }, ["a beam"] = { 2, "rock" } }) do
      it("goes around " .. name .. " that only the line crosses", function()
        local body, follower, spot, path = slant()
        body:fill({ spot.x, change[1], spot.z }, { spot.x, change[1], spot.z }, change[2])
        assert.is_true(path:valid())
        arrives(body, follower, 29, 0.5, 15, function()
          assert.is_true(body:distance_to(spot.x, 0.5, spot.z) > 0.7)
        end)
        assert.equal(1, follower:stats().searches)
      end)
    end
  end)

  it("takes no notice of a change behind it", function()
    local body, follower = meadow()
    body:run(follower, 3)
    body:fill({ 3, 1, 0 }, { 3, 3, 15 }, "rock")
    arrives(body, follower, 30, 0.5, 8)
    assert.same({ repairs = 0, searches = 0 }, follower:stats())
  end)

  it("is blocked when the way is shut, and goes on when told to try again", function()
    local body, follower = meadow()
    body:fill({ 15, 1, 0 }, { 15, 3, 15 }, "rock")
    assert.same({ "blocked", "unreachable" }, { body:run(follower, 5) })
    body:fill({ 15, 1, 2 }, { 15, 3, 2 }, "air")
    assert.equal("blocked", (body:tick(follower, 0.05)))
    follower:replan()
    arrives(body, follower, 30, 0.5, 8)
  end)

  it("searches again after a blow, once it has landed", function()
    local body, follower = meadow()
    body:run(follower, 1)
    body.velocity = { 0, 12, -14 }
    arrives(body, follower, 30, 0.5, 8, function()
      assert.is_true(body.at[2] < 1.5 or follower:stats().searches == 0)
    end)
    assert.is_true(follower:stats().searches <= 1)
  end)

  it("finds the way around a wall that it was thrown behind", function()
    local body, follower = meadow()
    body:fill({ 2, 1, 5 }, { 31, 3, 5 }, "rock")
    body:run(follower, 3)
    body.at[3] = 2
    arrives(body, follower, 30, 0.5, 8)
    assert.equal(1, follower:stats().searches)
  end)

  it("starts again from the ledge that holds it, not from the pit under its middle", function()
    local body, follower = meadow()
    body:fill({ 5, 0, 2 }, { 5, 0, 2 }, "air")
    body:fill({ 5, -3, 2 }, { 5, -3, 2 }, "rock")
    body.at = { 5.4, 0.5, 2 }
    arrives(body, follower, 30, 0.5, 8)
  end)

  it("reports being stuck after its retries", function()
    local body, follower = meadow({}, { patience = 0.5, retries = 2 })
    body.speed = 0
    assert.equal("stuck", (body:run(follower, 30)))
    assert.equal(2, follower:stats().searches)
    assert.is_true(body.time > 1.5 and body.time < 2)
  end)

  it("gives up on a jump that the body cannot make", function()
    local world, path = side(("...... ...... ...... .....G ...### S..### ######"):gsub(" ", "\n"), { "fly" })
    path = assert(world:agent({ jump = 2 }):find({ path:position(1) }, { 5, 3, 0 }))
    assert.equal("stuck", (Body.new(world, path:position(1)):run(vp.follower(path), 30)))
  end)

  it("waits for a search that runs as a job", function()
    local body, follower, world = meadow({}, { jobs = true })
    body.at[3] = 2
    assert.equal("waiting", (body:tick(follower, 0.05)))
    assert.equal("waiting", (body:tick(follower, 0.05)))
    arrives(body, follower, 30, 0.5, 8, function()
      world:update(50)
    end)
  end)

  it("asks for an edit until it is made, however long that takes", function()
    local _, path = side((".d. SdG ###"):gsub(" ", "\n"), { "walk", "dig" })
    local follower = vp.follower(path)
    for _ = 1, 100 do
      assert.same({ "editing", 1, 2, 0, "dig" }, { follower:update(0, 0.5, 0, 1) })
    end
    follower:edited()
    assert.same({ "editing", 1, 1, 0, "dig" }, { follower:update(0, 0.5, 0, 1) })
  end)

  it("does not place more blocks than it was given, over all its searches", function()
    local world, path = side(("..... S...G #...#"):gsub(" ", "\n"), { "walk", "build" })
    local body, follower = Body.new(world, path:position(1)), vp.follower(path, { search = { blocks = 3 } })
    repeat
      body:tick(follower, 0.05)
    until #body.edits == 2
    body:fill({ 4, 0, 0 }, { 4, 0, 0 }, "air")
    follower:replan()
    assert.same({ "blocked", "limit" }, { body:run(follower, 10) })
  end)

  it("hands a link to the game and waits at its far end", function()
    local _, _, world = meadow()
    world:fill({ 100, 0, 0 }, { 103, 0, 0 }, "rock")
    world:link({ 2, 1, 8 }, { 100, 1, 0 }, { action = "teleport" })
    local follower = vp.follower(assert(world:agent({}):find({ 2, 1, 8 }, { 101, 1, 0 })))
    assert.same({ "moving", 100, 0.5, 0, "teleport" }, { follower:update(2, 0.5, 8, 0.05) })
    assert.same({ "moving", 101, 0.5, 0, "walk" }, { follower:update(100, 0.5, 0, 0.05) })
  end)

  it("goes on from the end of a partial path towards its goal", function()
    local body, _, world = meadow()
    local goal, search = { 45, 1, 8 }, { partial = true }
    local path = assert(world:agent({}):find({ 1, 1, 8 }, goal, search))
    local follower = vp.follower(path, { goal = goal, search = search })
    body:run(follower, 2)
    body:fill({ 32, 0, 8 }, { 45, 0, 8 }, "rock")
    arrives(body, follower, 45, 0.5, 8)
  end)

  it("takes a new path after arriving", function()
    local body, follower, world = meadow()
    arrives(body, follower, 30, 0.5, 8)
    local back = assert(world:agent({}):find({ 30, 1, 8 }, { 20, 1, 3 }))
    follower:follow(back)
    assert.same({ back, 1 }, { follower:path() })
    arrives(body, follower, 20, 0.5, 3)
  end)

  it("works in a game's own units", function()
    local world = vp.world({ materials = { rock = { solid = true } }, cell_size = 32, origin = { 16, 16, 16 } })
    world:fill({ 16, 16, 16 }, { 336, 16, 336 }, "rock")
    local follower = vp.follower(assert(world:agent({}):find({ 16, 48, 16 }, { 336, 48, 16 })))
    assert.equal("moving", (follower:update(30, 32, 40, 0.05)))
    assert.equal(0, follower:stats().searches)
    follower:update(330, 32, 200, 0.05)
    assert.equal(1, follower:stats().searches)
    local state, x, z = "moving", 330, 200
    for _ = 1, 10 do
      local _
      state, x, _, z = follower:update(x, 32, z, 0.05)
    end
    assert.same({ "arrived", 336, 16 }, { state, x, z })
  end)

  it("makes no garbage over a whole trip", function()
    local picture = "............... ............... .......#....... S.#...###.....G ###~~##########"
    local function trip(options)
      local _, path = side(picture:gsub(" ", "\n"), { "walk", "fall", "swim" })
      local follower, x, y, z = vp.follower(path, options), path:position(1)
      local ticks = 0
      local before = collectgarbage("count")
      repeat
        local state, tx, ty, tz = follower:update(x, y, z, 0.01)
        x, y, z, ticks = x + (tx - x) / 50, y + (ty - y) / 50, z + (tz - z) / 50, ticks + 1
      until state ~= "moving"
      local grown = collectgarbage("count") - before
      return grown * 1024, ticks, (follower:update(x, y, z, 0.01))
    end
    -- Compiled traces allocate too; the first trip grows the stack, which a collection shrinks.
    collectgarbage("stop")
    if jit then
      jit.off()
      jit.flush()
    end
    finally(function()
      collectgarbage("restart")
      if jit then
        jit.on()
      end
    end)
    for _, smooth in ipairs({ false, true }) do
      trip({ smooth = smooth })
      local bytes, ticks, state = trip({ smooth = smooth })
      assert.equal("arrived", state)
      assert.is_true(ticks > 500)
      assert.equal(0, bytes)
    end
  end)

  it("raises at the caller's line for misuse", function()
    local _, follower = meadow()
    local path = follower:path()
    local function raises(text, call, ...)
      local arguments = { ... }
      local _, message = pcall(function()
        call((unpack or table.unpack)(arguments))
      end)
      assert.matches("follower_spec.lua:%d+: .*" .. text, message)
    end
    raises("expected a path", vp.follower, {})
    raises("options must be a table", vp.follower, path, 3)
    raises("unknown option 'radius'", vp.follower, path, { radius = 1 })
    raises("reach must be a number above 0", vp.follower, path, { reach = 0 / 0 })
    raises("jobs must be true or false", vp.follower, path, { jobs = 1 })
    raises("x must be a number", follower.update, follower, { 1, 1, 1 }, 0.05)
    raises("y must be a number", follower.update, follower, 1, 0 / 0, 1, 0.05)
    raises("no edit is due", follower.edited, follower)
    for _, method in ipairs({ "edited", "replan", "follow", "path", "stats" }) do
      raises("with a colon", follower[method], path)
    end
  end)
end)
