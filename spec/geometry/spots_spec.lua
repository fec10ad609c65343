local Random = require("spec.reference.random")
local Space = require("spec.geometry.space")
local support = require("spec.api.support")

local function point(x, y, z)
  return { x = x, y = y, z = z }
end

local function distance2(a, b)
  return (a.x - b.x) ^ 2 + (a.y - b.y) ^ 2 + (a.z - b.z) ^ 2
end

local function nearest_first(places, center)
  local function rank(place)
    return ((distance2(place, center) * 100 + place.y) * 100 + place.z) * 100 + place.x
  end
  table.sort(places, function(a, b)
    return rank(a) < rank(b)
  end)
  return places
end

describe("agent:spots", function()
  it("agrees with a look at every place, on random worlds", function()
    local found = 0
    Random.rounds(15, function(random)
      local space = Space.new({ 20, 8, 20 })
      space:fill({ 0, 0, 0 }, { 20, 0, 20 }, "rock")
      space:scatter(random, 70, { "rock", "ice", "ore", "water" }, 0, 4)
      local agent = space.world:agent()
      local center, radius, reachable = agent:nearest({ 10, 1, 10 }, 9), 14 * random:unit(), random:chance(0.5)
      local expected = {}
      for _, place in ipairs(agent:places({ 0, 0, 0 }, { 22, 8, 22 })) do
        local good = distance2(place, center) <= radius ^ 2 and space:def(place.x, place.y - 1, place.z).tags
        if good and (not reachable or agent:find(center, place)) then
          expected[#expected + 1] = place
        end
      end
      nearest_first(expected, center)
      assert.same(expected, agent:spots(center, radius, { floor = "shiny" }, { count = 9999, reachable = reachable }))
      assert.same({ expected[1] }, agent:spots(center, radius, { floor = "shiny" }, { reachable = reachable }))
      found = found + #expected
    end)
    assert.is_true(found > 0)
  end)

  it("finds a spawn point outside the rock, even for a digger", function()
    local world = support.meadow(20, 0)
    world:fill({ 0, 1, 0 }, { 12, 4, 0 }, "dirt")
    assert.same({ point(13, 1, 0) }, world:agent({ can = { "walk", "dig" } }):spots({ 5, 1, 0 }, 8))
    assert.same({}, world:agent():spots({ 5, 1, 0 }, 7.9))
  end)

  it("hides the whole body, so a low wall serves only the small", function()
    local world, tall = support.meadow(20, 20)
    world:fill({ 10, 1, 8 }, { 10, 1, 12 }, "rock")
    local options = { hidden_from = { 0, 1, 10 } }
    assert.same({}, tall:spots({ 5, 1, 10 }, 9, nil, options))
    assert.same({ point(11, 1, 10) }, world:agent({ height = 1 }):spots({ 5, 1, 10 }, 9, nil, options))
    support.wall(world, 10, 8, 12)
    assert.same({ point(11, 1, 10) }, tall:spots({ 5, 1, 10 }, 9, nil, options))
  end)

  it("sees the agent's overrides, and loads what it needs", function()
    local world = support.world({ load = support.plain })
    world:set({ 30, -1, 0 }, "ice")
    local agent = world:agent({ materials = { ice = { tags = { "home" } } } })
    assert.same({ point(30, 0, 0) }, agent:spots({ 0, 0, 0 }, 40, { floor = "home" }, { reachable = true }))
  end)

  it("gives up on the far side of an endless chasm", function()
    local world = support.world({
      load = function(self, min, max)
        self:fill(min, max, max.y < 0 and min.x ~= 16 and "rock" or "air")
      end,
    })
    local spots = world:agent():spots({ 14, 0, 0 }, 20, nil, { count = 9999, reachable = true })
    for _, spot in ipairs(spots) do
      assert(spot.x < 16)
    end
    assert.is_true(#spots > 600 and #spots < #world:agent():spots({ 14, 0, 0 }, 20, nil, { count = 9999 }))
  end)

  it("tells of a start where the agent cannot be", function()
    local _, agent = support.meadow(9, 9)
    assert.same({ [2] = "bad_start" }, { agent:spots({ 4, -5, 4 }, 9, nil, { reachable = true }) })
  end)

  it("refuses bad input", function()
    local _, agent = support.meadow(3, 3)
    support.raises("radius must be from 0", agent.spots, agent, { 0, 1, 0 }, 129)
    support.raises("unknown tag", agent.spots, agent, { 0, 1, 0 }, 5, { floor = "gold" })
    support.raises("swept", agent.spots, agent, { 0, 1, 0 }, 5, { swept = "open" })
    support.raises("count must be", agent.spots, agent, { 0, 1, 0 }, 5, nil, { count = 0 })
    support.raises("limit of 4096", agent.spots, agent, { 0, 1, 0 }, 5, nil, { hidden_from = { 1e6, 0, 0 } })
  end)
end)
