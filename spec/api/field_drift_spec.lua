local vp = require("voxelpath")

describe("a field with a drift", function()
  local world, agent

  before_each(function()
    world = vp.world({ materials = { stone = { solid = true } } })
    world:fill({ 0, 0, 0 }, { 60, 0, 20 }, "stone")
    world:fill({ 30, 1, 0 }, { 30, 3, 17 }, "stone")
    agent = world:agent()
  end)

  local function follow(field, pos)
    for _ = 1, 200 do
      local x, y, z = field:next(pos)
      if not x then
        return pos, y
      end
      pos = { x, y, z }
    end
    error("the field leads around in circles")
  end

  it("leads from everywhere to where the target is now", function()
    local field = agent:field({ 40, 1, 2 }, { drift = 8 })
    for x = 41, 60 do
      field:move({ x, 1, 2 }, { now = true })
      for _, from in ipairs({ { 0, 1, 0 }, { 60, 1, 20 }, { 40, 1, 2 } }) do
        assert.same({ { x, 1, 2 }, "arrived" }, { follow(field, from) })
        assert.is_true(field:cost(from) <= agent:find(from, { x, 1, 2 }, { exact = true }).cost + 16.001)
      end
    end
  end)

  it("keeps its bound while the target wanders far from the old place, and back", function()
    local field, x, z = agent:field({ 33, 1, 2 }, { drift = 24 }), 33, 2
    for _, leg in ipairs({ { 1, 0, 20 }, { 0, 1, 9 }, { -1, 0, 15 }, { 0, -1, 9 }, { 1, 1, 18 } }) do
      for _ = 1, leg[3] do
        x, z = x + leg[1], z + leg[2]
        field:move({ { x = x, y = 1, z = z } }, { now = true })
        for _, from in ipairs({ { 0, 1, 0 }, { 60, 1, 20 }, { 33, 1, 2 }, { x - 2, 1, z } }) do
          local cheapest = agent:find(from, { x, 1, z }, { exact = true }).cost
          assert.same({ { x, 1, z }, "arrived" }, { follow(field, from) })
          assert.is_true(field:cost(from) >= cheapest - 0.001 and field:cost(from) <= cheapest + 48.001)
        end
      end
    end
  end)

  it("needs no job for a small move, and starts one for a large", function()
    local field = agent:field({ 40, 1, 2 }, { drift = 8 })
    field:move({ 43, 1, 2 })
    assert.same({ 43, 1, 2 }, (follow(field, { 0, 1, 0 })))
    assert.is_false(field:pending())
    field:move({ 5, 1, 2 })
    assert.same({ 43, 1, 2 }, (follow(field, { 0, 1, 0 })))
    while field:pending() do
      world:update(1)
    end
    assert.same({ 5, 1, 2 }, (follow(field, { 60, 1, 0 })))
  end)

  it("follows an edit near the moved target", function()
    local field = agent:field({ 40, 1, 2 }, { drift = 8 })
    field:move({ 44, 1, 2 })
    assert.equal(4, field:cost({ 40, 1, 2 }))
    world:fill({ 42, 1, 0 }, { 42, 3, 2 }, "stone")
    assert.near(2 + 2 * math.sqrt(2), field:cost({ 40, 1, 2 }), 0.001)
  end)

  it("catches up with goals that moved twice, by updates alone", function()
    local field = agent:field({ 40, 1, 2 })
    field:move({ 50, 1, 2 })
    field:move({ 5, 1, 2 })
    for _ = 1, 1000 do
      if field:pending() then
        world:update(1)
      end
    end
    assert.is_false(field:pending())
    assert.equal(5, field:cost({ 0, 1, 2 }))
  end)
end)
