local Figures = require("spec.reference.figures")
local Random = require("spec.reference.random")
local check = require("spec.reference.check")
local dijkstra = require("spec.reference.dijkstra")
local generate = require("spec.reference.generate")
local generate_type = require("spec.reference.generate_type")
local grid = require("spec.reference.grid")

local random_place = check.random_place

local SURFACE = "fall wade swim climb door leap parkour"

-- VP_SIDE makes every landscape that many cells long and wide.
local function landscape(random, size, palette)
  local side = tonumber(os.getenv("VP_SIDE"))
  return generate.landscape(random, side and { side, size[2] + 8, side } or size, palette)
end

local function flood_by_figures(pair, from)
  local figures = Figures.new(pair.model)
  return dijkstra({ x = from[1], y = from[2], z = from[3] }, function(node)
    return figures:moves(node)
  end)
end

-- Trips from one place: most to cells that the reference reaches, the rest to any place.
local function trips_from(random, pair, from, flood, tally)
  local trips = {}
  for i = 1, 8 do
    local to = i % 4 == 0 and random_place(random, pair) or { grid.xyz(random:pick(flood)) }
    local trip = check.trip(pair, from, to, flood)
    if trip.path and trip.exact then
      tally.found, tally.cost, tally.cheapest =
        tally.found + 1, tally.cost + trip.path.cost, tally.cheapest + trip.exact.cost
    end
    trips[i] = trip
  end
  return trips
end

-- Edits the world, partly on the paths just found, which must then know whether they still hold.
local function disturb(random, pair, trips)
  for _, trip in ipairs(trips) do
    local step = trip.path and random:maybe(0.3, { grid.xyz(random:pick(trip.path:points())) })
    generate.edit(random, pair.twin, 2, nil, step or nil)
  end
  for _, trip in ipairs(trips) do
    if trip.path then
      check.held(pair, trip.path)
    end
  end
end

local function play(random, pair, flood, tally)
  for round = 1, 2 do
    local from = random_place(random, pair)
    if from then
      local trips = trips_from(random, pair, from, flood(pair, from), tally)
      if round == 2 then
        check.fresh(pair, trips)
      end
      disturb(random, pair, trips)
    end
  end
  pair.twin.engine:close()
end

-- `slack` bounds the default paths' total cost over the exact ones'.
local function agree(name, rounds, slack, make, flood)
  it(name, function()
    local tally = { found = 0, cost = 0, cheapest = 0 }
    Random.rounds(rounds, function(random)
      play(random, make(random), flood or check.flood, tally)
    end)
    assert.is_true(tally.found > 0)
    assert.is_true(
      tally.cost <= tally.cheapest * slack,
      ("%.3f times the cheapest"):format(tally.cost / tally.cheapest)
    )
  end)
end

local function with_features(random, pair, count)
  local places = {}
  for _ = 1, count do
    places[#places + 1] = random_place(random, pair)
  end
  for i = 1, #places do
    local remove = generate.feature(random, pair.twin, places)
    if i % 4 == 0 then
      pair.engine:find(places[1], places[i])
      remove()
    end
  end
  return pair
end

local function with_invented_types(random, twin, always, sometimes)
  twin:region_type("first", generate_type(random))
  twin:region_type("second", generate_type(random))
  local pair = twin:agent(generate.agent(random, always, sometimes))
  pair.custom = true
  return pair
end

describe("trips in small worlds agree with the reference", function()
  local function small(size, palette, always, sometimes, body)
    return function(random)
      return generate.clutter(random, size, palette):agent(generate.agent(random, always, sometimes, body))
    end
  end

  agree("on cubes", 4, 1.05, small({ 12, 8, 12 }, generate.CUBES, "walk", SURFACE .. " dive"))
  agree("among shapes", 4, 1.05, small({ 12, 8, 12 }, generate.SHAPES, "walk", SURFACE))
  agree("among panels, posts and hatches", 4, 1.05, function(random)
    local twin = generate.clutter(random, { 9, 8, 9 }, generate.FITTINGS)
    return twin:agent(generate.narrowed(random, generate.agent(random, "walk fall", SURFACE)))
  end)
  agree("through air and water", 2, 1.05, small({ 7, 6, 7 }, generate.SHAPES, "", "fly dive crawl crawl_wet swim door"))
  agree("next to unloaded cells", 3, 1.05, small({ 10, 8, 10 }, generate.UNLOADED, "walk", SURFACE))
  agree("for diggers", 2, 1.1, small({ 6, 7, 6 }, generate.CUBES, "walk dig", SURFACE))
  agree("for builders", 1, 1.1, small({ 6, 7, 5 }, generate.CUBES, "walk build", SURFACE .. " dig"))
  agree("for editors among shapes", 1, 1.1, small({ 6, 7, 5 }, generate.SHAPES, "walk", "dig build door fall"))
  agree(
    "for editors in water",
    2,
    1.1,
    small({ 6, 6, 5 }, generate.FLOODED, "walk swim dig_wet build_wet", "dig dig build dive")
  )

  agree("with costs, zones and links", 3, 1.05, function(random)
    return with_features(random, small({ 12, 7, 12 }, generate.PRICED, "walk", SURFACE)(random), 8)
  end)

  agree("for large bodies", 1, 1.05, function(random)
    local twin = generate.clutter(random, { 18, 13, 18 }, generate.SHAPES, 0.03)
    return twin:agent(generate.agent(random, "walk", "fall swim", 8))
  end)

  agree("for invented types", 5, 1.05, function(random)
    local twin =
      generate.clutter(random, { 9, 6, 9 }, random:pick({ generate.CUBES, generate.SHAPES, generate.FITTINGS }))
    return with_invented_types(random, twin, "first", "second walk fall")
  end)
end)

describe("trips over landscapes agree with the reference", function()
  local function large(size, palette, always, sometimes, body)
    return function(random)
      return landscape(random, size, palette):agent(generate.agent(random, always, sometimes, body))
    end
  end

  local function plain(size, can)
    return function(random)
      local def = { can = can, width = random:pick({ 1, 1, 2 }), height = random:int(1, 2) }
      return landscape(random, size, { "rock", "dirt", "lava", "water" }):agent(def)
    end
  end

  agree("for walkers", 1, 1.06, plain({ 64, 24, 64 }, { "walk", "fall" }), flood_by_figures)
  agree("for flyers", 1, 1.06, plain({ 48, 10, 24 }, { "fly" }), flood_by_figures)
  agree("for amphibians", 1, 1.06, large({ 48, 12, 12 }, generate.CUBES, "walk fall swim dive", "climb door", 1))
  agree("among shapes", 1, 1.06, large({ 48, 14, 20 }, generate.SHAPES, "walk fall", "wade swim climb door leap"))

  agree("with costs, zones and links", 1, 1.1, function(random)
    return with_features(random, large({ 48, 14, 20 }, generate.PRICED, "walk fall", "swim")(random), 12)
  end)

  agree("for invented types", 1, 1.1, function(random)
    local twin = landscape(random, { 36, 8, 12 }, generate.CUBES)
    return with_invented_types(random, twin, "first walk", "second fall")
  end)
end)

describe("diggers and builders cross landscapes", function()
  it("by paths that can be carried out", function()
    local edits = 0
    Random.rounds(1, function(random)
      local twin = landscape(random, { 48, 24, 48 }, random:pick({ generate.CUBES, generate.SHAPES }))
      local def =
        generate.agent(random, "walk fall " .. random:pick({ "dig", "build", "dig build" }), "swim climb door")
      local pair = twin:agent(def)
      for _ = 1, 8 do
        local from, to = random_place(random, pair), random_place(random, pair)
        local options = { snap = false, blocks = random:maybe(0.3, random:int(0, 6)) }
        local path, why = pair.engine:find(from, to, options)
        local trip = ("%s from %s to %s: %s"):format(check.show(def), grid.text(from), grid.text(to), tostring(why))
        assert.are.equal(path ~= nil or why == "limit", pair.engine:reachable(from, to), trip)
        if path then
          check.path(pair, path)
          local placed = 0
          for _, edit in ipairs(path:edits()) do
            edits, placed = edits + 1, placed + (edit.action == "place" and 1 or 0)
          end
          assert.is_true(placed <= (options.blocks or math.huge), trip)
        end
      end
      twin.engine:close()
    end)
    assert.is_true(edits > 0)
  end)
end)
