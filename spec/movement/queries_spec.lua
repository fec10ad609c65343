local Random = require("spec.reference.random")
local check = require("spec.reference.check")
local generate = require("spec.reference.generate")
local goals = require("spec.reference.goals")
local grid = require("spec.reference.grid")
local moves = require("spec.reference.moves")

-- Plays with a random agent that edits nothing, a place in its world, and all that it reaches from there.
local function agree(name, rounds, play)
  it(name, function()
    local played = 0
    Random.rounds(rounds, function(random, seed)
      local palette = random:pick({ generate.CUBES, generate.SHAPES, generate.PRICED })
      local twin = seed % 3 == 0 and generate.landscape(random, { 34, 10, 10 }, palette)
        or generate.clutter(random, { 11, 8, 11 }, palette)
      local pair = twin:agent(generate.agent(random, "walk", "fall wade swim climb leap"))
      local places = check.places(pair, twin.box)
      if places[1] then
        local from = random:pick(places)
        play(random, pair, from, check.flood(pair, from), places)
        played = played + 1
      end
      twin.engine:close()
    end)
    assert.is_true(played > 0)
  end)
end

local function last(path)
  return { path:step(#path) }
end

local function least_distance(cells, pos)
  local least = math.huge
  for _, cell in ipairs(cells) do
    least = math.min(least, grid.distance(cell, pos))
  end
  return least
end

local function random_goal(random, box, from, places)
  local cell = random:cell(box)
  return random:pick({
    goals.near(cell, random:pick({ 1, 2.5, 4 })),
    goals.away(cell, random:pick({ 3, 7.5, 12 })),
    goals.touch(cell),
    goals.column(cell[1], cell[3]),
    goals.level(cell[2]),
    goals.material(random:pick({ "ore", "fence", "mud", "rock" }), random:pick({ 3, 20 }), from),
    goals.cell(random:pick(places)),
  })
end

describe("queries agree with the reference", function()
  agree("for every kind of goal", 3, function(random, pair, from, flood, places)
    for _ = 1, 10 do
      local list = {}
      for i = 1, random:pick({ 1, 1, 3 }) do
        list[i] = random_goal(random, pair.twin.box, from, places)
      end
      check.trip(pair, from, list[2] and goals.any(list) or list[1], flood)
    end
  end)

  agree("for partial paths", 3, function(random, pair, from, flood)
    for _ = 1, 8 do
      local to = random:cell(pair.twin.box)
      local path, why = pair.engine:find(from, to, { partial = true, snap = false, exact = random:chance(0.5) })
      check.path(pair, assert(path, why))
      assert.are.equal(least_distance(flood, to), grid.distance(last(path), to))
      assert.are.equal(not flood.at(to), path.partial)
      assert.are.equal(path.partial and (check.model_moves(pair, to) and "unreachable" or "bad_goal") or nil, why)
    end
  end)

  agree("under max_cost", 3, function(random, pair, from, flood)
    for _ = 1, 8 do
      local node, exact = random:pick(flood), random:chance(0.5)
      local to, enough = { grid.xyz(node) }, node.cost * 1.001 + 0.01
      local path = assert(pair.engine:find(from, to, { max_cost = enough, exact = exact }))
      check.path(pair, path)
      assert.is_true(path.cost <= enough)
      if node.parent then
        local short = { max_cost = node.cost * 0.99, exact = exact }
        assert.are.same({ nil, "limit", "max_cost" }, { pair.engine:find(from, to, short) })
      end
    end
  end)

  agree("within a box", 3, function(random, pair, from, flood)
    for _ = 1, 4 do
      local to = { grid.xyz(random:pick(flood)) }
      local box = grid.box(from, to)
      for axis = 1, 3 do
        box[1][axis], box[2][axis] = box[1][axis] - random:int(0, 2), box[2][axis] + random:int(0, 2)
      end
      local best = check
        .flood(pair, from, function(move)
          return grid.inside(box, move.x, move.y, move.z)
        end)
        .at(to)
      for _, exact in ipairs({ false, true }) do
        local path, why, detail = pair.engine:find(from, to, { within = box, exact = exact })
        assert.are.same(best and {} or { "limit", "within" }, { why, detail })
        for _, step in ipairs(path and path:points() or {}) do
          assert.is_true(grid.inside(box, step.x, step.y, step.z))
        end
        assert.is_true(not path or not exact or check.close(path.cost, best.cost))
      end
    end
  end)

  agree("for round trips", 3, function(random, pair, from, flood, places)
    for _ = 1, 3 do
      local to = random:pick(places)
      local both = flood.at(to) ~= nil and check.flood(pair, to).at(from) ~= nil
      assert.are.equal(both, (pair.engine:reachable(from, to, { round_trip = true })))
    end
  end)

  agree("for fields, before and after edits", 3, function(random, pair, from, flood, places)
    local targets, limit = { { grid.xyz(random:pick(flood)) }, random:pick(places) }, random:pick({ 8.1, 1000 })
    local field = pair.engine:field(targets, { max_cost = limit })
    for _ = 1, 3 do
      local reached, cheapest = check.flood(pair, from), math.huge
      for _, target in ipairs(targets) do
        cheapest = math.min(cheapest, reached.at(target) and reached.at(target).cost or math.huge)
      end
      local pos, spent = from, 0
      while field:next(pos) do
        local to, step_cost = { field:next(pos) }, math.huge
        for _, move in ipairs(check.model_moves(pair, pos)) do
          step_cost = grid.distance(move, to) == 0 and math.min(step_cost, move.cost) or step_cost
        end
        pos, spent = { grid.xyz(to) }, spent + step_cost
        assert.is_true(spent <= limit + 0.01)
      end
      assert.are.equal(cheapest <= limit, select(2, field:next(pos)) == "arrived")
      assert.is_true(cheapest > limit or check.close(spent, cheapest))
      generate.edit(random, pair.twin, 3)
      for _, pos_needed in ipairs({ from, targets[1], targets[2] }) do
        if not check.model_moves(pair, pos_needed) then
          return
        end
      end
    end
  end)

  agree("for the nearest place, and a random one", 3, function(random, pair, from, flood, places)
    for seed = 1, 8 do
      local pos, radius = random:cell(pair.twin.box), random:pick({ 1, 2.5, 6 })
      local least, nearest = least_distance(places, pos), pair.engine:nearest(pos, radius)
      assert.are.equal(least <= radius and least or nil, nearest and grid.distance(nearest, pos))
      assert.is_true(not nearest or moves.state_at(pair.model:view(), nearest) == "none")
      local chosen = assert(pair.engine:random(from, radius, seed))
      assert.is_true(flood.at(chosen) ~= nil and grid.distance(chosen, from) <= radius)
    end
  end)
end)
