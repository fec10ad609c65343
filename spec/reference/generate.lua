-- Random worlds, edits and agents. A world is a box of cells in the void, so that every flood ends.
local Twin = require("spec.reference.twin")
local grid = require("spec.reference.grid")

local generate = {}

local function words(text)
  local list = {}
  for word in text:gmatch("%S+") do
    list[#list + 1] = word
  end
  return list
end

generate.CUBES = words("rock rock dirt dirt dirt ore sand ice water water lava fire magma ladder ladder door void")
generate.PRICED = words("rock dirt dirt ore mud road road web water ladder door lava")
generate.SHAPES = words([[rock rock dirt water ladder door carpet snow snow slab slab top_slab chest fence pane
  stair_up_x stair_down_x stair_up_z stair_down_z leaf_x leaf_z leaf_back_x]])
generate.FITTINGS = words([[rock dirt water ladder carpet snow slab fence pane leaf_x leaf_z kerb trapdoor rungs rungs
  shelf pod post pot vat wet_slab wet_top_slab hatch low_hatch web]])
generate.FLOODED = words("rock dirt dirt dirt sand water water water lava ladder wet_slab wet_top_slab")
generate.UNLOADED = words("rock rock dirt water ladder slab unloaded unloaded")
generate.TYPES =
  words("walk fall wade swim dive fly climb door dig build leap crawl parkour dig_wet build_wet crawl_wet")

local CHUNK_CORNERS = { { 0, 0, 0 }, { 64, 64, 64 }, { -1000000, 32, 2000016 }, { 1073741760, -1073741760, -16 } }

-- A box of that size with a chunk's corner somewhere in it.
local function placed(random, size)
  local corner, min, max = random:pick(CHUNK_CORNERS), {}, {}
  for axis = 1, 3 do
    min[axis] = corner[axis] - random:int(0, size[axis] - 1)
    max[axis] = min[axis] + size[axis] - 1
  end
  return { min, max }
end

local function empty(random, size, palette)
  local twin = Twin.new({ background = "void" })
  twin.box, twin.palette, twin.unloaded = placed(random, size), palette, grid.set_of(palette).unloaded
  return twin
end

-- Fills a random box of up to `size` cells a side, by default with air or one of the world's materials.
function generate.edit(random, twin, size, name, near)
  local min, max = near or random:cell(twin.box), {}
  for axis = 1, 3 do
    max[axis] = math.min(twin.box[2][axis], min[axis] + random:int(0, size - 1))
  end
  twin:fill(min, max, name or random:chance(0.3) and "air" or random:pick(twin.palette))
end

-- Uneven ground with things on it and over it, made of the materials in `palette`.
function generate.clutter(random, size, palette, density)
  local twin = empty(random, size, palette)
  local min, max = twin.box[1], twin.box[2]
  twin:fill(min, max, "air")
  twin:fill(min, { max[1], min[2] + 1, max[3] }, random:pick({ "rock", "dirt" }))
  for _ = 1, size[1] * size[3] * (density or 0.4) do
    local cell = random:cell(twin.box)
    while random:chance(0.9) and cell[2] > min[2] + 1 and twin.model:get({ cell[1], cell[2] - 1, cell[3] }) == "air" do
      cell[2] = cell[2] - 1
    end
    generate.edit(random, twin, random:pick({ 1, 1, 1, 2, 3, 4 }), nil, cell)
  end
  return twin
end

-- Smooth noise from 0 to 1 over two coordinates, with features about `scale` cells across.
local function noise(random, scale)
  local lattice = {}
  local function at(i, j)
    return grid.get(lattice, i, 0, j) or grid.put(lattice, i, 0, j, random:unit())
  end
  return function(x, z)
    local i, j, u, v = math.floor(x / scale), math.floor(z / scale), x % scale / scale, z % scale / scale
    return (at(i, j) * (1 - u) + at(i + 1, j) * u) * (1 - v) + (at(i, j + 1) * (1 - u) + at(i + 1, j + 1) * u) * v
  end
end

local LAND = { "air", "water", "dirt", "rock", "snow" }

-- Hills, cliffs, lakes and a layer of caves under open sky, with some of `palette` strewn over them.
function generate.landscape(random, size, palette)
  local twin, data = empty(random, size, palette), {}
  local hills, bumps, cliffs, caves = noise(random, 14), noise(random, 4), noise(random, 11), noise(random, 6)
  local ground, sea, snowy = {}, math.floor(size[2] * 0.3), grid.set_of(palette).snow
  grid.each({ { 0, 0, 0 }, { size[1] - 1, 0, size[3] - 1 } }, function(x, _, z)
    local height = hills(x, z) * size[2] * 0.6 + bumps(x, z) * 2 + (cliffs(x, z) > 0.65 and 3 or 0)
    ground[#ground + 1] = { top = math.floor(height), cave = caves(x, z) > 0.55 }
  end)
  grid.each({ { 0, 0, 0 }, { size[1] - 1, size[2] - 1, size[3] - 1 } }, function(x, y, z)
    local column = ground[z * size[1] + x + 1]
    local hollow = y > column.top or column.cave and y > sea and y <= sea + 3
    local snow = snowy and y == column.top + 1 and y > sea + 4
    data[#data + 1] = snow and 5 or not hollow and (y < 2 and 4 or 3) or y <= sea and 2 or 1
  end)
  twin:set_area(twin.box[1], twin.box[2], data, LAND)
  for _ = 1, size[1] * size[3] / 20 do
    generate.edit(random, twin, random:pick({ 1, 2, 3, 6 }))
  end
  return twin
end

-- Adds a zone, an obstacle or a link, and gives the function that removes it. Links mostly join `places`.
function generate.feature(random, twin, places)
  if random:chance(0.15) then
    local cell = random:cell(twin.box)
    return twin:obstacle(cell, random:pick({ cell, random:pick(places) }), random:pick(twin.palette))
  elseif random:chance(0.5) then
    local corner = random:cell(twin.box)
    local other = { corner[1] + random:int(-4, 4), corner[2] + random:int(-4, 4), corner[3] + random:int(-4, 4) }
    local kinds =
      { { cost = 0.25 }, { cost = 4 }, { forbid = true }, { forbid = { random:pick(generate.TYPES), "dig" } } }
    return twin:zone(corner, other, random:pick(kinds))
  end
  local from, to = random:pick(places), random:maybe(0.9, random:pick(places)) or random:cell(twin.box)
  return twin:link(from, grid.distance(from, to) > 0 and to or { to[1], to[2] + 1, to[3] }, {
    cost = random:pick({ 0.5, 1, 7 }),
    both_ways = random:chance(0.5),
    requires = random:maybe(0.2, { random:pick(generate.TYPES) }),
  })
end

local OVERRIDES = {
  { lava = { hazard = false } },
  { dirt = { dig = 0.25 }, rock = { dig = 4 } },
  { shiny = { cost = 0.3 }, dirt = { dig = false } },
  { water = { solid = true, liquid = false } },
  { door = { solid = false, door = false }, rock = { cost = 2 } },
}

-- An agent that can do all of `always` and some of `sometimes`, up to `size` cells wide and high.
function generate.agent(random, always, sometimes, size)
  local can = words(always)
  for _, name in ipairs(words(sometimes)) do
    can[#can + 1] = random:maybe(0.35, name)
  end
  size = size or 2
  return {
    can = can[1] and can or { random:pick(words(sometimes)) },
    width = random:maybe(0.3 + 0.1 * size, random:int(1, size) - random:pick({ 0, 0, 0.1, 0.4, 0.4, 0.7 })),
    height = random:int(1, size) - random:pick({ 0, 0, 0, 0.1, 0.3, 0.5 }),
    step = random:maybe(0.3, random:pick({ 0, 0.3, 0.5, 1, 1.1 })),
    jump = random:maybe(0.4, random:pick({ 0, 0.5, 1, 1.6, 2, 3 })),
    fall = random:maybe(0.3, random:pick({ 0, 1, 2.5, 6 })),
    plunge = random:maybe(0.3, random:pick({ 0, 2, 5 })),
    materials = random:maybe(0.2, random:pick(OVERRIDES)),
  }
end

local NARROW_WIDTHS = { 0.05, 0.3, 0.5, 0.6, 0.6, 0.6, 0.75, 0.9 }

-- The same agent, most often made narrower than a cell.
function generate.narrowed(random, def)
  def.width = random:maybe(0.75, random:pick(NARROW_WIDTHS)) or def.width
  return def
end

return generate
