local Random = require("spec.reference.random")
local Stage = require("spec.reference.stage")
local Twin = require("spec.reference.twin")
local breath = require("spec.reference.breath")
local check = require("spec.reference.check")
local grid = require("spec.reference.grid")
local scene = Stage.scenes(it)

local function diver(limit, can)
  return { can = can or "swim dive", height = 1, breath = limit }
end

-- Eight strokes of 2.25 under a roof, which has a hole half way.
local function sump(s)
  s:side(".###.###. ~~~~~~~~~")
  s.start, s.goal = s:at(0, 0), s:at(8, 0)
end

describe("breath", function()
  scene("counts the moves into and out of a run, and is refilled by air", function(s)
    sump(s)
    s:finds(diver(9), 18)
    s:fails(diver(8.9), "limit breath")
    s:set(4, 1, 0, "rock")
    s:finds(diver(18), 18)
    s:finds(diver(math.huge), 18)
    s:fails(diver(17.9), "limit breath")
  end)

  scene("is full at a start under water, and may be spent at the goal", function(s)
    sump(s)
    s.start, s.goal = s:at(2, 0), s:at(6, 0)
    s:finds(diver(4.5), 9)
  end)

  scene("leads into a dead end for air, and back", function(s)
    s:side("####.#### .###~###. ~~~~~~~~~")
    s.start, s.goal = s:at(0, 0), s:at(8, 0)
    s:finds(diver(18), 18)
    assert.is_true(s:finds(diver(12)).cost > 18)
  end)

  scene("goes by the head", function(s)
    s:side("..... ~~~~~ #####")
    s.start, s.goal = s:at(0, 1), s:at(4, 1)
    s:finds({ can = "dive", height = 1.8, breath = 1 }, 9)
    s:side("~~~~~ ~~~~~ #####")
    s.start, s.goal = s:at(0, 1), s:at(4, 1)
    s:fails({ can = "dive", height = 1.8, breath = 8 }, "limit breath")
    s:fails({ can = "crawl_wet", height = 1.8, breath = 5 }, "limit breath")
  end)

  scene("is spent on digging under water", function(s)
    s:side("~o~ ###")
    s.start, s.goal = s:at(0, 1), s:at(2, 1)
    local cost = s:finds(diver(100, "walk dive dig dig_wet")).cost
    s:finds(diver(cost, "walk dive dig dig_wet"), cost)
    s:fails(diver(cost - 0.1, "walk dive dig dig_wet"), "limit breath")
  end)

  scene("holds for reachable, estimate and route", function(s)
    sump(s)
    assert.is_true(s:agent(diver(9)):reachable(s.start, s.goal))
    assert.is_near(18, s:agent(diver(9)):estimate(s.start, s.goal), 1)
    assert.is_near(18, s:agent(diver(9)):route(s.start, s.goal).cost, 1)
    local short = s:agent(diver(8))
    assert.are.same({ nil, "limit", "breath" }, { short:route(s.start, s.goal) })
    assert.are.same({ nil, "limit", "breath" }, { short:estimate(s.start, s.goal) })
    local reachable, why = short:reachable(s.start, s.goal)
    assert.is_true(not reachable and why == "limit")
  end)

  scene("breaks a path that loses its air, which a repair mends with other air", function(s)
    sump(s)
    local pair, path = s:pair(diver(12)), s:finds(diver(12)):watch()
    s:set(4, 1, 0, "rock")
    assert.are.same({ path }, s.world:broken_paths())
    assert.is_false(check.held(pair, path))
    assert.are.same({ false, 7 }, { path:valid(3) })
    assert.are.same({ nil, "limit", "breath" }, { path:repair() })
    s:fill(4, 0, 1, 4, 0, 1, "water")
    s:set(4, 1, 1, "air")
    local detour = s:finds(diver(12))
    assert.is_true(path:repair())
    check.path(pair, path)
    assert.are.equal(detour.cost, path.cost)
  end)

  scene("is drained by whatever a mod's type says", function(s)
    s:plan("SiiiiG")
    s:region_type("chill", { drains = { floor = "ice" } })
    s:finds({ can = "walk", breath = 1 }, 5)
    s:finds({ can = "walk chill" }, 5)
    s:finds({ can = "walk chill", breath = 5 }, 5)
    s:fails({ can = "walk chill", breath = 4.9 }, "limit breath")
    s:plan("SiiiiG ###.##")
    s:region_type("chill", { drains = { floor = "ice" } })
    s:finds({ can = "walk chill", breath = 4 }, 7)
  end)

  scene("is still needed when the path is smoothed", function(s)
    s:fill(0, 0, 0, 12, 0, 3, "water")
    for _, air in ipairs({ { 0, 0 }, { 6, 3 }, { 12, 0 } }) do
      s:set(air[1], 1, air[2], "air")
    end
    s.start, s.goal = s:at(0, 0), s:at(12, 0)
    local kept = {}
    for _, point in ipairs(s:finds(diver(17, "dive")):smooth()) do
      kept[s:text(point)] = true
    end
    assert.is_true(kept["6,-0.5,3"])
  end)
end)

describe("trips through random flooded caves", function()
  local BOX = { { 9, 13, -3 }, { 22, 16, 2 } }

  local function cave(random)
    local twin = Twin.new({ background = "void" })
    twin.box = BOX
    twin:fill(BOX[1], BOX[2], "water")
    for i = 1, 60 do
      twin:set(random:cell(BOX), i <= 5 and "air" or "rock")
    end
    return twin
  end

  local function as_job(pair, from, to, options)
    local job = pair.engine:request(from, to, options)
    repeat
    until pair.twin.engine:update(0.01) == 0
    return job:result()
  end

  local function check_partial(pair, from, to, costs, trip)
    local path, nearest = pair.engine:find(from, to, { partial = true }), math.huge
    grid.each(BOX, function(x, y, z)
      nearest = grid.get(costs, x, y, z) and math.min(nearest, grid.distance({ x, y, z }, to)) or nearest
    end)
    check.path(pair, assert(path, trip))
    assert.are.equal(nearest, grid.distance({ path:step(#path) }, to), trip)
  end

  local function compare(pair, from, to, costs, tally)
    local least, unlimited = grid.get(costs, grid.xyz(to)), check.flood(pair, from).at(to)
    local trip = ("%s from %s to %s"):format(check.show(pair.def), grid.text(from), grid.text(to))
    for _, exact in ipairs({ false, true }) do
      local path, why, detail = pair.engine:find(from, to, { exact = exact })
      assert.are.equal(least ~= nil, path ~= nil, trip)
      local job = as_job(pair, from, to, { exact = exact })
      assert.are.equal(path and check.path_text(path), job and check.path_text(job), trip)
      if path then
        check.path(pair, path)
        assert.is_true(check.close(path.cost, least) or not exact and path.cost > least, trip)
      elseif unlimited then
        assert.are.same({ "limit", "breath" }, { why, detail }, trip)
      end
    end
    assert.are.equal(least ~= nil, pair.engine:reachable(from, to) == true, trip)
    assert.are.equal(least ~= nil, pair.engine:route(from, to) ~= nil, trip)
    check_partial(pair, from, to, costs, trip)
    local kind = not least and "drowned" or check.close(least, unlimited.cost) and "direct" or "detours"
    tally[kind] = tally[kind] + 1
  end

  it("agree with a search of every way", function()
    local tally = { direct = 0, detours = 0, drowned = 0 }
    Random.rounds(2, function(random)
      local def =
        { can = { "dive", random:pick({ "swim", "crawl_wet", "walk" }) }, height = random:pick({ 0.6, 1, 1.8 }) }
      def.breath = random:int(8, 18) + 0.1
      local pair = cave(random):agent(def)
      local from = check.random_place(random, pair)
      local costs = breath.costs(pair.model, from)
      for _ = 1, 8 do
        compare(pair, from, check.random_place(random, pair), costs, tally)
      end
      pair.twin.engine:close()
    end)
    assert(os.getenv("VP_SEED") or tally.direct > 0 and tally.detours > 0 and tally.drowned > 0, check.show(tally))
  end)
end)
