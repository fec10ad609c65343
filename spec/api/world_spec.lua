local support = require("spec.api.support")
local vp = require("voxelpath")

local raises = support.raises

describe("a world's cells", function()
  it("hold the background until they are set", function()
    assert.equal("air", vp.world():get({ 5, -900, 7 }))
    assert.equal("void", vp.world({ background = "void" }):get({ 0, 0, 0 }))
    assert.equal("rock", support.world({ background = "rock" }):background())
    assert.equal("unloaded", support.world({ load = support.plain }):background())
  end)

  it("take both forms of position, and round halves up", function()
    local world = support.world()
    assert.is_true(world:set({ x = -0.5, y = 1.49, z = 2.5 }, "rock"))
    assert.equal("rock", world:get({ 0, 1, 3 }))
    assert.same({ -1, 0, -2 }, { world:cell({ -0.51, 0.49999999999999994, -2.5 }) })
  end)

  it("reach 2^30 each way", function()
    local world, far = support.world(), 2 ^ 30
    world:fill({ far, -far, far }, { far - 5, -far, far }, "rock")
    assert.equal(5, world:agent():find({ far, 1 - far, far }, { far - 5, 1 - far, far }).cost)
  end)

  it("are filled between corners in any order, both included", function()
    local world = support.world()
    world:fill({ 17, -1, 0 }, { -1, 1, 0 }, "dirt")
    for x = -2, 18 do
      assert.equal((x == -2 or x == 18) and "air" or "dirt", world:get({ x, 1, 0 }))
    end
  end)

  it("are set from a string or an array, x fastest, then y, then z", function()
    for _, data in ipairs({ "\0\1\2\0\0\0\0\1", { 0, 1, 2, 0, 0, 0, 0, 1 } }) do
      local world = support.world()
      world:set_area({ 15, 0, -1 }, { 16, 1, 0 }, data, { [0] = "air", "rock", "water" })
      assert.same({ "rock", "water", "rock", "air" }, {
        world:get({ 16, 0, -1 }),
        world:get({ 15, 1, -1 }),
        world:get({ 16, 1, 0 }),
        world:get({ 15, 0, 0 }),
      })
    end
  end)

  it("take any integers as values, even ones that share a low byte", function()
    local world = support.world()
    world:set_area({ 0, 0, 0 }, { 2, 0, 0 }, { 1, 257, -255 }, { "rock", [257] = "dirt", [-255] = "ice" })
    assert.same({ "rock", "dirt", "ice" }, { world:get({ 0, 0, 0 }), world:get({ 1, 0, 0 }), world:get({ 2, 0, 0 }) })
  end)

  it("are unchanged by an area that is refused", function()
    local world = support.world()
    local function set(data, palette)
      world:set_area({ 0, 0, 0 }, { 1, 0, 0 }, data, palette)
    end
    raises("but the box has 2", set, "\1", { "rock" })
    raises("palette[2] is nil", set, "\1\2", { "rock" })
    raises("palette[2] is nil", set, { 1, 2 }, { "rock" })
    raises("did you mean 'dirt'", set, { 1, 2 }, { "rock", "drit" })
    raises("data[2] must be an integer", set, { 1, 1.5 }, { "rock" })
    raises("data[2] must be an integer", set, { 1, "1" }, { "rock" })
    raises("palette must be a table", set, "\1\1")
    raises("data must be a string or an array", set, 7, {})
    assert.equal("air", world:get({ 0, 0, 0 }))
  end)

  it("copy to another world through get_area", function()
    local world, other = support.meadow(40, 40), support.world()
    world:set({ 20, 2, 30 }, "lava")
    local data, palette = world:get_area({ -1, 0, 0 }, { 40, 4, 40 })
    other:set_area({ -1, 0, 0 }, { 40, 4, 40 }, data, palette)
    assert.same(
      { "lava", "void", "rock" },
      { other:get({ 20, 2, 30 }), other:get({ -1, 0, 0 }), other:get({ 0, 0, 0 }) }
    )
  end)

  it("have bounds in whole chunks", function()
    local world = support.world()
    assert.is_nil(world:bounds())
    world:set({ -1, 0, 20 }, "rock")
    assert.same({ { x = -16, y = 0, z = 16 }, { x = -1, y = 15, z = 31 } }, { world:bounds() })
  end)
end)

describe("a world's materials", function()
  it("read back as they were defined, and are copied", function()
    local boxes = { { -0.5, -0.5, -0.5, 0.5, 0, 0.5 } }
    local given = { slab = { solid = true, dig = 0, cost = 2, tags = { "paved" }, boxes = boxes }, mist = {} }
    local world = vp.world({ materials = given })
    assert.same(given, world:materials())
    given.slab.cost = 9
    assert.equal(2, world:materials().slab.cost)
  end)

  it("can be redefined under existing cells", function()
    local world, agent = support.meadow(4, 0)
    world:material("rock", { solid = true, cost = 3 })
    assert.equal(12, agent:find({ 0, 1, 0 }, { 4, 1, 0 }).cost)
  end)

  it("number at least 32,768", function()
    local world = vp.world()
    for i = 1, 32768 do
      world:material("m" .. i, { solid = true })
    end
    world:set({ 0, 0, 0 }, "m32768")
    assert.equal("m32768", world:get({ 0, 0, 0 }))
    assert.truthy(world:agent():region_at({ 0, 1, 0 }))
  end)

  it("refuse each bad field by name", function()
    local world = vp.world()
    for text, def in pairs({
      ["did you mean 'solid'"] = { soild = true },
      ["materials.x.liquid must be true or false"] = { liquid = 1 },
      ["materials.x.dig"] = { dig = -1 },
      ["materials.x.cost"] = { cost = 0 },
      ["standard tag 'solid'"] = { tags = { "solid" } },
      ["materials.x.tags must be a list"] = { tags = { ice = true } },
      ["materials.x.boxes[1][6]"] = { boxes = { { 0, 0, 0, 1, 1 } } },
      ["materials.x.boxes[1][1]"] = { boxes = { { 0 / 0, 0, 0, 1, 1, 1 } } },
    }) do
      raises(text, world.material, world, "x", def)
    end
    raises("void", world.material, world, "void", { solid = true })
    assert.same({}, world:materials())
  end)
end)

describe("masks", function()
  local world = vp.world()
  local land, water = world:mask({ "walk", "fall" }), world:mask({ "swim" })

  it("are values", function()
    assert.is_true(land + water == world:mask({ "swim", "fall", "walk" }))
    assert.is_true(land + water - land == water)
    assert.is_false(land == water)
    assert.equal("{fall, swim, walk}", tostring(land + { "swim" }))
    assert.same({ true, false }, { land:has("walk"), land:has("swim") })
  end)

  it("know only their world's capabilities", function()
    raises("did you mean 'swim'", world.mask, world, { "swimm" })
    raises("world:capability", land.has, land, "teleport")
  end)

  it("hold more than 64 capabilities", function()
    local names = { "walk" }
    for i = 1, 100 do
      names[i + 1] = "key" .. i
    end
    local keyed = support.meadow(9, 0, { capabilities = names })
    support.wall(keyed, 5, 0, 0)
    keyed:link({ 4, 1, 0 }, { 6, 1, 0 }, { requires = { "key100" } })
    assert.is_true(keyed:agent({ can = keyed:mask(names) }):reachable({ 0, 1, 0 }, { 9, 1, 0 }))
    assert.is_false((keyed:agent({ can = keyed:mask(names) - "key100" }):reachable({ 0, 1, 0 }, { 9, 1, 0 })))
  end)
end)

describe("zones, links and obstacles", function()
  local from, to = { 0, 1, 0 }, { 9, 1, 0 }

  it("are listed oldest first, as the objects that were made", function()
    local world = support.meadow(9, 0)
    local first = world:zone({ 3, 1, 0 }, { 2, 0.4, 0 }, { name = "mud", cost = 2 })
    local second = world:zone(from, to, { forbid = { "dig" } })
    assert.is_true(world:zones()[1] == first and world:zones()[2] == second)
    assert.same({ "mud", 2, { x = 2, y = 0, z = 0 }, { "dig" } }, { first.name, first.cost, first.min, second.forbid })
    assert.same({ true, false }, { first:remove(), first:remove() })
    assert.same({ second }, world:zones())
  end)

  it("read back from the core as they were made", function()
    local world = support.meadow(9, 0)
    local made = {
      zones = world:zone(from, to, { name = "z", cost = 2, forbid = { "dig" } }),
      links = world:link(from, to, { name = "l", cost = 2, action = "ride", requires = "fly", both_ways = true }),
      obstacles = world:obstacle(from, to, "ice", { name = "o" }),
    }
    world._features = {}
    for list, object in pairs(made) do
      assert.same({ object }, world[list](world))
    end
  end)

  it("a zone changes costs or forbids, until it is removed", function()
    local world, agent = support.meadow(9, 0)
    world:zone({ 2, 1, 0 }, { 3, 1, 0 }, { cost = 3 })
    local fence = world:zone({ 5, 1, 0 }, { 5, 4, 0 }, { forbid = true })
    assert.same({ nil, "unreachable" }, { agent:find(from, to) })
    fence:remove()
    assert.equal(13, agent:find(from, to).cost)
  end)

  it("a link is one-way unless it says otherwise", function()
    local world, agent = support.meadow(9, 0)
    support.wall(world, 5, 0, 0)
    local link = world:link(from, to, { cost = 4, action = "teleport" })
    assert.same({ 9, 1, 0, "teleport" }, { agent:find(from, to):step(2) })
    assert.is_false((agent:reachable(to, from)))
    link:remove()
    world:link(from, to, { both_ways = true })
    assert.same({ 0, 1, 0, "link" }, { agent:find(to, from):step(2) })
  end)

  it("an obstacle breaks paths, moves, and leaves the cells beneath", function()
    local world, agent = support.meadow(9, 0)
    local path = agent:find(from, to)
    local cart = world:obstacle({ 5, 1, 0 }, { 5, 4, 0 }, "rock")
    assert.same({ false, 6 }, { path:valid() })
    assert.equal("air", world:get({ 5, 1, 0 }))
    cart:move({ 7, 4, 0 }, { 7, 1, 0 })
    assert.same({ false, 8 }, { path:valid() })
    assert.same({ x = 7, y = 1, z = 0 }, cart.min)
    cart:remove()
    assert.is_true(path:valid())
    raises("has been removed", cart.move, cart, from, to)
  end)
end)

describe("a game's own units", function()
  local function tiles(options)
    options = options or {}
    options.cell_size, options.origin = 10, { 105, 5, 5 }
    return support.world(options)
  end

  it("hold for every position and distance", function()
    local world = tiles()
    world:fill({ 100, 0, 0 }, { 199, 0, 0 }, "rock")
    local agent, from = world:agent(), { 101, 19, 3 }
    assert.same({ 9, 1, 0 }, { world:cell({ 199, 10, 0 }) })
    assert.same({ 195, 15, 5 }, { world:center(9, 1, 0) })
    assert.same({ 10, { x = 105, y = 5, z = 5 } }, { world:units() })
    local path = agent:find(from, vp.goal.near({ 195, 15, 5 }, 30))
    assert.same({ 6, { 165, 15, 5 }, { 105, 10, 5 } }, { path.cost, support.last(path), { path:position(1) } })
    assert.same({ 135, 15, 5 }, support.last(agent:find(from, vp.goal.column(131, 1))))
    assert.same({ x = 195, y = 15, z = 5 }, agent:nearest({ 215, 15, 5 }, 20))
    assert.is_nil(agent:nearest({ 215, 15, 5 }, 19))
    assert.same({ 115, 15, 5, "walk" }, { agent:field({ { 195, 15, 5 } }):next(from) })
  end)

  it("hold for the loader's box", function()
    local boxes = {}
    local world = tiles({
      load = function(_, min, max)
        boxes[#boxes + 1] = { min, max }
      end,
    })
    world:set({ 105, 5, 5 }, "rock")
    assert.same({ { { x = 105, y = 5, z = 5 }, { x = 255, y = 155, z = 155 } } }, boxes)
  end)
end)
