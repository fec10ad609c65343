local support = require("spec.api.support")

local SNOW = { solid = true, boxes = { { -0.5, -0.5, -0.5, 0.5, -0.25, 0.5 } } }
local SIDES = { { 1, 0 }, { 0, 1 }, { -1, 0 }, { 0, -1 } }

-- What is learnt of a move among shapes serves its other three turns, unless something tells the directions apart.
describe("moves among shapes", function()
  local world
  before_each(function()
    world = support.meadow(14, 14)
    world:material("snow", SNOW)
    world:fill({ 0, 1, 0 }, { 14, 1, 14 }, "snow")
  end)
  after_each(function()
    world:close()
  end)

  local function costs_towards(agent, x, y, z)
    local costs = {}
    for i, side in ipairs(SIDES) do
      local path = agent:find({ x - side[1], 1, z - side[2] }, { x, y, z }, { snap = false, exact = true })
      costs[i] = path and #path == 2 and path.cost or false
    end
    return costs
  end

  local function slider(where, by, turns)
    world:region_type(
      "slide",
      { where = where, moves = { { by = by, turns = turns, cost = 1, when = { swept = "open" } } } }
    )
    return world:agent({ can = { "slide" } })
  end

  it("keep the one direction of a move that does not turn", function()
    local agent = slider({ body = "open", floor = "solid" }, { 1, 0, 0 }, false)
    assert.same({ 1, false, false, false }, costs_towards(agent, 7, 1, 7))
  end)

  it("keep to a type that looks to one side", function()
    local where = { body = "open", floor = "solid", none = { { cell = "slippery", at = { 1, -1, 0 } } } }
    local agent = slider(where, { 1, 0, 0 }, true)
    world:set({ 8, 0, 7 }, "ice")
    assert.same({ false, false, false, false }, costs_towards(agent, 7, 1, 7))
    assert.same({ 1, 1, 1, 1 }, costs_towards(agent, 9, 1, 9))
    assert.same({ false, 1, 1, 1 }, costs_towards(agent, 8, 1, 7))
    assert.same({ 1, 1, 1, 1 }, costs_towards(agent, 8, 1, 9))
  end)

  it("enter a stair at its low side alone without a jump", function()
    world:material(
      "stair",
      { solid = true, boxes = { { -0.5, -0.5, -0.5, 0.5, 0, 0.5 }, { 0, 0, -0.5, 0.5, 0.5, 0.5 } } }
    )
    world:set({ 7, 1, 7 }, "stair")
    local costs = costs_towards(world:agent({ jump = 0 }), 7, 1, 7)
    assert.is_true(costs[1] and not costs[3])
  end)
end)
