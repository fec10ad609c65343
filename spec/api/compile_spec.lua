-- Compiling takes time in proportion to the terms that it makes, and they are most of a new agent's memory.
local support = require("spec.api.support")

local VILLAGER = { "walk", "fall", "wade", "swim", "climb", "door" }
local ALL_ROUNDER = { "walk", "fall", "wade", "swim", "climb", "door", "dig", "build" }

local function bytes_of(def)
  local world = support.world()
  local before = world:stats().memory
  local agent = world:agent(def)
  local bytes = world:stats().memory - before
  world:close()
  return bytes, agent
end

describe("an agent's compiled rules", function()
  it("are small for many capabilities", function()
    assert.is_true(bytes_of({ height = 1.75, can = VILLAGER, hazard_margin = 1 }) < 400 * 1024)
    assert.is_true(bytes_of({ height = 1.75, can = ALL_ROUNDER, hazard_margin = 1 }) < 1024 * 1024)
  end)

  it("grow by no more than a row of a table for each further depth of a drop", function()
    local further_moves = (255 - 16) * 4 * 2 -- Four turns, forward and backward.
    local growth = bytes_of({ can = VILLAGER, plunge = 255 }) - bytes_of({ can = VILLAGER, plunge = 16 })
    assert.is_true(growth < 100 * further_moves)
  end)
end)

describe("a table that stands twice in a region type", function()
  local function define(first, second)
    local moves = { { by = { 1, 0, 0 }, cost = 1, when = first }, { by = { 0, 0, 1 }, cost = 1, when = second } }
    support.world():region_type("twice", { where = { body = "open" }, moves = moves })
  end

  it("is checked for each of its places", function()
    local swept, body, far = { swept = "open" }, { body = "open" }, { cell = "open", at = { 20, 0, 0 } }
    support.raises("describes a move", define, { all = { swept } }, { at = { 0, 0, 0 }, all = { swept } })
    support.raises("cannot stand in a test of one cell", define, { all = { body } }, { cell = body })
    support.raises("past the limit of 32 cells", define, { all = { far } }, { at = { 20, 0, 0 }, all = { far } })
  end)
end)
