local support = require("spec.api.support")
local vp = require("voxelpath")

local raises = support.raises
local FROM, TO = { 0, 1, 0 }, { 8, 1, 0 }

local function glide(cost, more)
  local move = { by = { 1, 0, 0 }, turns = true, cost = cost }
  for key, value in pairs(more or {}) do
    move[key] = value
  end
  return { where = { body = "open", floor = "solid" }, moves = { move } }
end

describe("a region type", function()
  it("is copied going in and coming out", function()
    local world, def = support.meadow(8, 0), glide(0.5)
    world:region_type("glide", def)
    def.moves[1].cost = 9
    world:region_type("glide").moves[1].cost = 9
    assert.same(glide(0.5), world:region_types().glide)
    assert.equal(4, world:agent({ can = { "glide" } }):find(FROM, TO).cost)
    assert.is_nil(world:region_type("unheard_of"))
  end)

  it("takes effect in existing agents when it is redefined or added", function()
    local world, agent = support.meadow(8, 0)
    world:region_type("walk", glide(2))
    assert.equal(16, agent:find(FROM, TO).cost)
    local sprint = glide(0.25)
    sprint.requires = { "walk" }
    world:region_type("sprint", sprint)
    assert.equal(2, agent:find(FROM, TO).cost)
    sprint.requires = world:mask({ "walk", "fly" })
    world:region_type("sprint", sprint)
    assert.equal(16, agent:find(FROM, TO).cost)
  end)

  it("can be a standard one under another name", function()
    local world = support.meadow(8, 0, { region_types = { stroll = vp.region_types.walk } })
    assert.same({ 1, 1, 0, "stroll" }, { world:agent({ can = "stroll" }):find(FROM, TO):step(2) })
    assert.equal(vp.region_types.fly, world:region_type("fly"))
  end)

  it("as a function, gets the agent's rounded fields", function()
    local world, seen = support.world(), {}
    world:region_type("spy", function(fields)
      seen[#seen + 1] = fields
      return glide(1)
    end)
    world:agent({ can = "spy", height = 1.7, width = 1.2, step = 0.1 + 0.4, jump = 1.3, fall = 0.3 / 0.1, plunge = 0 })
    assert.same({
      { height = 2, width = 1, step = 9 / 16, jump = 1.25, fall = 3, plunge = 64, can = { walk = true, fall = true } },
      { height = 1.75, width = 2, step = 0.5, jump = 1.25, fall = 3, plunge = 0, can = { spy = true } },
    }, seen)
  end)

  it("is compiled once for equal agents, which share their regions", function()
    local world, calls = support.meadow(8, 0), 0
    world:region_type("glide", function()
      calls = calls + 1
      return glide(1)
    end)
    local first = world:agent({ can = "glide", height = 1.99 })
    first:find(FROM, TO)
    local builds = world:stats().chunk_builds
    world:agent({ can = { "glide" } }):find(FROM, TO)
    assert.same({ 2, builds, 1.99 }, { calls, world:stats().chunk_builds, first:def().height })
  end)

  it("must not vary what it requires", function()
    local world = support.world()
    world:region_type("odd", function(fields)
      return { requires = fields.height > 2 and { "fly" } or nil }
    end)
    raises("requires must not vary", world.agent, world, { can = "odd", height = 3 })
  end)

  it("may name types that come later, and they are checked when an agent uses it", function()
    local world = support.meadow(8, 0)
    world:region_type("first", glide(1, { into = "second" }))
    raises("unknown region type 'second' in region_types.first.moves[1].into", world.agent, world, { can = "first" })
    world:region_type("second", glide(1))
    assert.equal(8, world:agent({ can = { "first", "second" } }):find(FROM, TO).cost)
  end)

  it("gives a move the edit of the type that it names", function()
    local world = support.meadow(8, 0)
    support.wall(world, 4, 0, 0, "dirt")
    local charge = { by = { 1, 0, 0 }, cost = 0.5, from = "walk", into = "dig", when = {} }
    world:region_type("charge", { moves = { charge } })
    local path = world:agent({ can = { "walk", "dig", "charge" } }):find(FROM, TO, { exact = true })
    assert.same({ "charge", "dig" }, { select(4, path:step(5)), path:edits()[1].action })
  end)

  it("changes nothing when it is refused for one agent of several", function()
    local world, agent = support.meadow(8, 0)
    local tall = world:agent({ height = 3 })
    raises("cost", world.region_type, world, "walk", function(fields)
      return glide(fields.height > 2 and -1 or 5)
    end)
    raises("moves", world.region_type, world, "walk", function(fields)
      local def = glide(5)
      for i = 2, fields.height > 2 and 5000 or 0 do
        def.moves[i] = { by = { 1 + i % 20, i % 13, i % 17 }, turns = true, cost = i, when = {} }
      end
      return def
    end)
    assert.same({ 8, 8 }, { agent:find(FROM, TO).cost, tall:find(FROM, TO).cost })
    assert.equal(vp.region_types.walk, world:region_type("walk"))
  end)

  it("names the key of each mistake", function()
    local world = support.world()
    for text, def in pairs({
      ["unknown field 'move' in region_types.bad; did you mean 'moves'"] = { move = {} },
      ["unknown tag 'slipery' in region_types.bad.where.floor; did you mean 'slippery'"] = {
        where = { floor = "slipery" },
      },
      ["bad.where.any[2].body[2]"] = { where = { any = { {}, { body = { "open", 7 } } } } },
      ["bad.where.body must be a tag"] = { where = { body = {} } },
      ["bad.where.all must be a list"] = { where = { all = { body = "open" } } },
      ["bad.where.body.floor cannot stand in a test"] = { where = { body = { floor = "solid" } } },
      ["bad.where.swept describes a move"] = { where = { swept = "open" } },
      ["when.swept describes a move"] = glide(1, { when = { swept = "open", at = { 0, 1, 0 } } }),
      ["bad.moves[1].cost must be a number above 0"] = glide(0),
      ["needs a `when`"] = glide(1, { by = { 1, 0, 1 } }),
      ["must not be {0, 0, 0}"] = glide(1, { by = { 0, 0, 0 } }),
      ["moves[1].by must be a whole number"] = glide(1, { by = { 0.5, 0, 0 } }),
      ["moves[1].rise[2]"] = glide(1, { rise = { 1, 0 }, when = {} }),
      ["the dy of its `by` must be 0"] = glide(1, { by = { 1, 1, 0 }, rise = { 0, 1 }, when = {} }),
      ["did you mean 'box'"] = glide(1, { sweep = "Box" }),
      ["use one of dig, open, place"] = { edit = "explode" },
      ["moves[1].into must name a region type"] = glide(1, { into = {} }),
      ["must be a table, or a function"] = "walk",
      ["the result of region_types.bad"] = function() end,
    }) do
      raises(text, world.region_type, world, "bad", def)
    end
    raises("'any'", world.region_type, world, "any", {})
    raises("unknown capability 'bad'", world.agent, world, { can = "bad" })
  end)

  it("cannot define types from within its function", function()
    local world = support.world()
    world:region_type("sly", function(fields)
      if fields.can.sly then
        world:region_type("other", {})
      end
      return {}
    end)
    raises("must not define region types", world.agent, world, { can = "sly" })
  end)
end)

describe("an agent", function()
  it("gives its fields back in a form that makes it again", function()
    local world = support.world()
    local def = world:agent({ can = world:mask({ "walk", "dig" }), materials = { rock = { dig = 2 } } }):def()
    assert.same({
      can = { "dig", "walk" },
      height = 2,
      width = 1,
      step = 0.6,
      jump = 1.25,
      fall = 3,
      plunge = 64,
      hazard_margin = 0,
      hazard_cost = 4,
      materials = { rock = { dig = 2 } },
    }, def)
    assert.same(def, world:agent(def):def())
    assert.equal(world, world:agent(def):world())
  end)

  it("overrides materials by name over tag over standard tag", function()
    local world = support.meadow(8, 0)
    world:fill({ 1, 0, 0 }, { 8, 0, 0 }, "ice")
    local function cost(materials)
      return world:agent({ materials = materials }):find(FROM, TO).cost
    end
    assert.equal(16, cost({ solid = { cost = 2 } }))
    assert.equal(24, cost({ solid = { cost = 2 }, slippery = { cost = 3 } }))
    assert.equal(4, cost({ solid = { cost = 2 }, slippery = { cost = 3 }, ice = { cost = 0.5 } }))
  end)

  it("can be given a pickaxe, or be denied one", function()
    local world = support.meadow(8, 0)
    local function passes(materials)
      return (world:agent({ can = { "walk", "dig" }, materials = materials }):reachable(FROM, TO))
    end
    support.wall(world, 4, 0, 0)
    assert.same({ false, true }, { passes(), passes({ rock = { dig = 1 } }) })
    support.wall(world, 4, 0, 0, "dirt")
    assert.same({ true, false }, { passes(), passes({ dirt = { dig = false } }) })
  end)

  it("keeps its margin from hazards", function()
    local world, bold = support.meadow(8, 4)
    world:set({ 4, 1, 0 }, "lava")
    local function closest(agent)
      for _, step in ipairs(agent:find({ 0, 1, 1 }, { 8, 1, 1 }, { exact = true }):points()) do
        if step.x == 4 then
          return step.z
        end
      end
    end
    assert.same({ 1, 2 }, { closest(bold), closest(world:agent({ hazard_margin = 1 })) })
  end)

  it("names each bad field", function()
    local world = support.world()
    for text, def in pairs({
      ["did you mean 'height'"] = { hieght = 2 },
      ["height must be a number above 0"] = { height = 0 },
      ["width must be"] = { width = "1" },
      ["jump must be"] = { jump = -1 },
      ["hazard_margin must be a whole number"] = { hazard_margin = 0.5 },
      ["unknown tag 'granite'"] = { materials = { granite = {} } },
      ["unknown field 'boxes'"] = { materials = { rock = { boxes = {} } } },
      ["can must be a list"] = { can = { walk = true } },
    }) do
      raises(text, world.agent, world, def)
    end
  end)
end)
