-- A game's conditions: cells that come through a loader under a budget, shapes, and edits that never stop.
local Random = require("spec.reference.random")
local check = require("spec.reference.check")
local generate = require("spec.reference.generate")
local grid = require("spec.reference.grid")
local vp = require("voxelpath")

--- Gives the twin an engine that starts empty, and loads what the old one holds.
local function stream(twin, memory)
  local source = twin.engine
  local options = { memory = memory }
  for key, value in pairs(twin.options) do
    options[key] = value
  end
  function options.load(world, min, max)
    world:set_area(min, max, source:get_area(min, max))
  end
  twin.engine = vp.world(options)
  return source
end

--- Most edits are of one cell, on or under a path. Some are undone later, and some are zones, obstacles or links.
local function edit(random, pair, near, undo)
  local twin = pair.twin
  if #undo > 0 and random:chance(0.3) then
    table.remove(undo, random:int(1, #undo))()
  elseif random:chance(0.15) then
    undo[#undo + 1] = generate.feature(random, twin, { near, check.random_place(random, pair) })
  else
    local was = twin.model:get(near)
    generate.edit(random, twin, random:pick({ 1, 1, 1, 3 }), nil, near)
    undo[#undo + 1] = function()
      twin:set(near, was)
    end
  end
end

local function inside(box, pos)
  for axis = 1, 3 do
    pos[axis] = math.max(box[1][axis], math.min(box[2][axis], pos[axis]))
  end
  return pos
end

local function play(random, edits, size, palette, always, sometimes, tally)
  local twin = generate.landscape(random, size, palette)
  local source = stream(twin, random:pick({ 2 ^ 17, 2 ^ 24 }))
  local pairs_of_agents, undo = {}, {}
  for i = 1, 2 do
    local def = generate.agent(random, always, sometimes, 2)
    pairs_of_agents[i] = twin:agent(palette == generate.FITTINGS and generate.narrowed(random, def) or def)
  end

  for count = 1, edits do
    local pair = random:pick(pairs_of_agents)
    local from, to = check.random_place(random, pair), check.random_place(random, pair)
    local path = pair.engine:find(from, to, { snap = false, partial = true })
    local near = path and { grid.xyz(random:pick(path:points())) } or from
    near[2] = near[2] - random:int(0, 1)
    edit(random, pair, inside(twin.box, near), undo)

    if path then
      tally.broken = tally.broken + (check.held(pair, path) and 0 or 1)
    end
    grid.each(
      { { near[1] - 1, near[2] - 2, near[3] - 1 }, { near[1] + 1, near[2] + 2, near[3] + 1 } },
      function(x, y, z)
        tally.moves = tally.moves + check.moves(pair, { x, y, z })
      end
    )
    if count % 20 == 0 then
      from = check.random_place(random, pair)
      local flood, trips = check.flood(pair, from), {}
      for i = 1, 6 do
        local goal = i % 3 == 0 and check.random_place(random, pair) or { grid.xyz(random:pick(flood)) }
        trips[i] = check.trip(pair, from, goal, flood)
        tally.found = tally.found + (trips[i].path and 1 or 0)
      end
      check.fresh(pair, trips)
    end
  end
  twin.engine:close()
  source:close()
end

describe("a streamed world of shapes agrees with the reference through a long run of edits", function()
  local function agree(name, rounds, edits, size, palette, always, sometimes)
    it(name, function()
      local tally = { broken = 0, moves = 0, found = 0 }
      Random.rounds(rounds, function(random)
        play(random, edits, size, palette, always, sometimes, tally)
      end)
      assert(tally.broken > 0 and tally.moves > edits and tally.found > 0, check.show(tally))
    end)
  end

  agree("for walkers", 2, 60, { 36, 14, 20 }, generate.SHAPES, "walk fall", "wade swim climb door leap")
  agree("for narrow bodies", 1, 20, { 8, 8, 8 }, generate.FITTINGS, "walk fall", "swim climb door")
  agree("for diggers and builders", 1, 60, { 9, 8, 8 }, generate.SHAPES, "walk fall", "dig build door")
end)
