-- What a script may get wrong in the fields and options for real bodies, and what it gets without asking.
local vp = require("voxelpath")

local function refuses(cause, call, ...)
  local ok, message = pcall(call, ...)
  assert.is_false(ok, cause)
  assert.matches(cause, message, 1, true)
end

describe("bad input names its cause", function()
  local world

  before_each(function()
    world = vp.world({ materials = { water = { liquid = true } } })
  end)

  it("in `breath`", function()
    for _, value in ipairs({ 0, -1, 0 / 0, -math.huge, 1e300, "long", true, {} }) do
      refuses("breath", world.agent, world, { breath = value })
    end
    assert.are.equal(12.5, world:agent({ breath = 12.5 }):def().breath)
    local diver = world:agent({ can = { "dive" }, breath = 10 })
    refuses("breath", diver.field, diver, { { 0, 0, 0 } })
  end)

  it("in `escape`", function()
    local agent = world:agent()
    for _, call in ipairs({ "find", "route", "estimate", "reachable", "request" }) do
      refuses("escape", agent[call], agent, { 0, 0, 0 }, { 1, 0, 0 }, { escape = "yes" })
    end
    refuses("escape", agent.field, agent, { { 0, 0, 0 } }, { escape = true })
  end)

  local function refuses_type(cause, def)
    refuses(cause, world.region_type, world, "odd", def)
    assert.is_nil(world:region_type("odd"))
  end

  local function with_move(move, def)
    move.by, move.cost, def = { 1, 0, 0 }, 1, def or {}
    def.moves = { move }
    return def
  end

  it("in a move", function()
    local hurdles = { 1, {}, { 1 }, { 1, 0.5 }, { -1, 1 }, { 0, 0 / 0 }, { 0, 1e9 }, { 0, 1, 2 }, { "a", 1 } }
    for _, hurdle in ipairs(hurdles) do
      refuses_type("hurdle", with_move({ hurdle = hurdle }))
    end
    refuses_type("digs", with_move({ digs = 1 }))
    refuses_type("wet", with_move({ wet = "very" }))
    refuses_type("edit", with_move({ edit = true }))
  end)

  it("in `carried`", function()
    refuses_type("carried", with_move({ when = { carried = false } }))
    refuses_type("carried", with_move({ when = { carried = true, at = { 1, 0, 0 } } }))
    refuses_type("carried", with_move({ finish = { carried = true } }))
    refuses_type("carried", { where = { carried = true } })
  end)

  it("in a type", function()
    refuses_type("drains", { drains = "liquid" })
    refuses_type("drains", { drains = { cell = "no_such_tag" } })
    refuses_type("drains", { drains = { swept = "liquid" } })
    refuses_type("escapes", { escapes = "yes" })
    refuses_type("escape", with_move({ edit = "dig" }, { escapes = true }))
  end)
end)

describe("an agent with every earlier capability", function()
  it("has none of the four later ones", function()
    local world, later = vp.world(), { "parkour", "dig_wet", "build_wet", "crawl_wet" }
    local can = { "walk", "fall", "wade", "swim", "dive", "fly", "climb", "door", "dig", "build", "leap", "crawl" }
    local seen
    world:region_type("spy", function(agent)
      seen = agent.can
      return { requires = {} }
    end)
    local mask = world:mask(world:agent({ can = can }):def().can)
    assert.is_true(seen.crawl)
    for _, name in ipairs(later) do
      assert.is_false(mask:has(name))
      assert.is_nil(seen[name])
    end
  end)
end)
