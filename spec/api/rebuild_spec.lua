-- Clusters and superclusters of every width, which must come out the same however and whenever they are built.
local core = require("voxelpath.core")
local new_random = require("spec.formats.random")
local support = require("spec.api.support")

local LENGTH, WIDTH, HEIGHT = 224, 48, 24
local MIN, MAX = { 0, 0, 0 }, { LENGTH - 1, HEIGHT - 1, WIDTH - 1 }

--- Ground that gets rougher along x, so that portals and small regions range from few to very many.
local function roughening()
  local random, heights, rows = new_random(5), {}, {}
  for i = 0, LENGTH * WIDTH - 1 do
    local is_bump = random(1, 4 * LENGTH) <= i % LENGTH
    heights[i] = 10 + (is_bump and ({ -2, -2, -1, 1, 2, 3 })[random(1, 6)] or 0)
  end
  for z = 0, WIDTH - 1 do
    for y = 0, HEIGHT - 1 do
      local row = {}
      for i = z * LENGTH, (z + 1) * LENGTH - 1 do
        row[#row + 1] = y <= heights[i] and "\1" or "\0"
      end
      rows[#rows + 1] = table.concat(row)
    end
  end
  return table.concat(rows)
end

describe("what is built above the tiles", function()
  local cells

  setup(function()
    cells = roughening()
  end)

  local function land(portable)
    local world = support.world({ background = "void", portable = portable })
    world:set_area(MIN, MAX, cells, { [0] = "air", "rock" })
    for _, x in ipairs({ 0, LENGTH - 1 }) do
      world:fill({ x, 0, 0 }, { x, 10, WIDTH - 1 }, "rock")
      world:fill({ x, 11, 0 }, { x, HEIGHT - 1, WIDTH - 1 }, "air")
    end
    return world, world:agent()
  end

  local function outline(agent, from_x, to_x, z)
    local path = assert(agent:find({ from_x, 11, z }, { to_x, 11, WIDTH - 1 - z }))
    assert.equal("superclusters", core.path_level(path))
    local words = { path.cost }
    for i = 1, #path do
      words[i + 1] = table.concat({ path:step(i) }, " ")
    end
    return table.concat(words, ", ")
  end

  local function outlines(agent)
    local all = {}
    for z = 2, WIDTH - 1, 14 do
      all[#all + 1] = outline(agent, 0, LENGTH - 1, z)
      all[#all + 1] = outline(agent, LENGTH - 1, 0, z)
    end
    return all
  end

  it("is the same with and without SIMD", function()
    local _, vectorised = land(false)
    local _, portable = land(true)
    assert.same(outlines(portable), outlines(vectorised))
  end)

  it("gives short trips the same paths after scans have been through their portals", function()
    local _, scanned = land()
    local _, fresh = land()
    outlines(scanned)
    for x = 20, LENGTH - 50, 11 do
      local from, to = fresh:nearest({ x, 11, 8 }, 4), fresh:nearest({ x + 30, 11, 36 }, 4)
      local expected, actual = fresh:find(from, to), scanned:find(from, to)
      assert.same(expected and expected:points(), actual and actual:points())
    end
  end)

  it("is the same after edits as in a world that began with them", function()
    local edited, agent = land()
    local fresh, fresh_agent = land()
    local random = new_random(6)
    for _ = 1, 12 do
      local pos = { random(8, LENGTH - 9), 11, random(0, WIDTH - 1) }
      outline(agent, 0, LENGTH - 1, pos[3])
      edited:set(pos, "rock")
      fresh:set(pos, "rock")
    end
    assert.same(outlines(fresh_agent), outlines(agent))
  end)
end)
