local Figures = require("spec.reference.figures")
local Random = require("spec.reference.random")
local check = require("spec.reference.check")
local generate = require("spec.reference.generate")
local generate_type = require("spec.reference.generate_type")

local EVERY_TYPE = table.concat(generate.TYPES, " ")
local NEEDS = { parkour = " leap", dig_wet = " dig dive", build_wet = " build" }

-- Compares some cells, edits the world, and compares again. Gives the number of moves compared.
local function compare(random, twin, def, compare_cell)
  local pair, count = twin:agent(def), 0
  for _ = 1, 2 do
    for i = 1, 12 do
      local place = i % 2 == 0 and check.random_place(random, pair)
      count = count + compare_cell(pair, place or random:cell(twin.box))
    end
    for _ = 1, 4 do
      generate.edit(random, twin, 2)
    end
  end
  twin.engine:close()
  return count
end

local function agree(name, rounds, make, compare_cell)
  it(name, function()
    local count = 0
    Random.rounds(rounds, function(random, seed)
      local twin, def = make(random, seed)
      count = count + compare(random, twin, def, compare_cell or check.moves)
    end)
    assert.is_true(count > 0)
  end)
end

local function standard(palette)
  return function(random, seed)
    local featured = generate.TYPES[seed % #generate.TYPES + 1]
    local others = (" " .. EVERY_TYPE .. " "):gsub(" " .. featured .. " ", " ")
    local def = generate.agent(random, featured .. (NEEDS[featured] or ""), random:chance(0.5) and others or "", 3)
    def.can[#def.can + 1] = not table.concat(def.can):find("walk") and random:maybe(0.8, "walk") or nil
    return generate.clutter(random, { 8, 8, 8 }, palette), def
  end
end

local function invented(palette)
  return function(random)
    local twin = generate.clutter(random, { 8, 7, 8 }, palette)
    twin:region_type("first", generate_type(random))
    twin:region_type("second", generate_type(random))
    return twin, generate.agent(random, "first", "second walk swim")
  end
end

local function narrowed(make)
  return function(random, seed)
    local twin, def = make(random, seed)
    return twin, generate.narrowed(random, def)
  end
end

describe("the moves from a cell equal the reference's", function()
  agree("among cubes", 16, standard(generate.CUBES))
  agree("among shapes", 16, standard(generate.SHAPES))
  agree("among panels, posts and hatches", 16, narrowed(standard(generate.FITTINGS)))
  agree("in and beside water", 16, narrowed(standard(generate.FLOODED)))
  agree("next to unloaded cells", 6, standard(generate.UNLOADED))
  agree("for invented types among cubes", 20, invented(generate.CUBES))
  agree("for invented types among shapes", 20, invented(generate.SHAPES))
  agree("for invented types among panels, posts and hatches", 20, narrowed(invented(generate.FITTINGS)))
  agree("for invented types next to unloaded cells", 10, invented(generate.UNLOADED))

  agree("with costs, zones and links", 6, function(random, seed)
    local twin, def = standard(generate.PRICED)(random, seed)
    local places = check.places(twin:agent(def), twin.box)
    for _ = 1, places[1] and 8 or 0 do
      generate.feature(random, twin, places)
    end
    if random:chance(0.4) then
      def.hazard_margin, def.hazard_cost = random:int(1, 2), 3
    end
    return twin, def
  end)

  agree("for bodies up to 8 cells wide and high", 1, function(random)
    local twin = generate.clutter(random, { 14, 13, 14 }, random:pick({ generate.CUBES, generate.SHAPES }), 0.05)
    return twin, generate.agent(random, "walk", "fall swim climb door dig build leap", 8)
  end)
end)

describe("the standard types keep their fixed figures", function()
  local function by_figures(pair, pos)
    local want = Figures.new(pair.model):moves(pos)
    if want or not pair.model.fields.can.dig then
      check.same_moves(pair, pos, check.model_moves(pair, pos), want, { "the types' data", "the figures" })
      check.same_moves(pair, pos, pair.engine:moves(pos), want, { "the engine", "the figures" })
    end
    return want and #want or 0
  end

  local function cubic(can, widths, jumps)
    return function(random)
      local def = { can = can, width = random:pick(widths), height = random:int(1, 3), jump = random:pick(jumps) }
      def.fall = random:int(0, 5)
      return generate.clutter(random, { 8, 9, 8 }, generate.CUBES, 0.6 / def.width), def
    end
  end

  agree("for walking", 8, cubic({ "walk" }, { 1, 1, 2, 3 }, { 0, 1.25, 2, 3 }), by_figures)
  agree("for falling", 12, cubic({ "walk", "fall" }, { 1, 1, 2, 3 }, { 0, 1.25, 2 }), by_figures)
  agree("for flying", 4, cubic({ "fly" }, { 1, 2, 3 }, { 1 }), by_figures)
  agree("for digging", 12, cubic({ "walk", "fall", "dig" }, { 1 }, { 1.25 }), by_figures)
end)
