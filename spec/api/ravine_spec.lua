local support = require("spec.api.support")
local vp = require("voxelpath")

local DIGGER = { can = { "walk", "fall", "dig" } }
local MATERIALS = {
  dirt = { solid = true, dig = 3 },
  rock = { solid = true },
  lava = { liquid = true, hazard = true },
  snow = { solid = true, dig = 0.5, boxes = { { -0.5, -0.5, -0.5, 0.5, -0.25, 0.5 } } },
}
local FROM, TO = { 2, 0, 3 }, { 10, 0, 3 }

--- Land of 16 by 16 chunks, two deep, with a ravine from x = 5 to 6. A rock makes each chunk unlike its neighbours.
--- `options.declines` is asked about each chunk that is to be loaded.
local function land(filling, options)
  options = options or {}
  local function load(world, min, max)
    if options.declines and options.declines(min) then
      return false
    end
    local inside = math.max(math.abs(min.x + 8), math.abs(min.z + 8)) < 128 and min.y >= -32 and min.y < 16
    world:fill(min, max, not inside and "void" or max.y < 0 and "dirt" or "air")
    if inside and max.y < 0 then
      world:set({ min.x + min.z / 16 % 16, min.y + min.x / 16 % 8, min.z }, "rock")
    end
    if inside and max.y < 0 and min.x == 0 then
      world:fill({ 5, min.y, min.z }, { 6, max.y, max.z }, filling)
    end
  end
  return support.world({ materials = MATERIALS, load = load, memory = options.memory })
end

local function find_counting_builds(world, goal)
  local answer
  local builds = support.builds_during(world, function()
    answer = { world:agent(DIGGER):find(FROM, goal) }
  end)
  world:close()
  return answer, builds
end

describe("a digger before a ravine", function()
  -- Its own side has 288 chunks of dirt, and 144 above them for which it builds a walker's tiles.
  for name, goal in pairs({ place = TO, ["buried block"] = vp.goal.touch({ 20, -9, 3 }) }) do
    it("is told that there is no way to a " .. name .. ", with few tiles", function()
      local answer, builds = find_counting_builds(land("air"), goal)
      assert.same({ nil, "unreachable" }, answer)
      assert.is_true(builds < 256, builds)
    end)
  end

  it("needs no more tiles if the ravine is full of lava, and has snow on its rims", function()
    local world = land("lava")
    world:fill({ 3, 0, -128 }, { 4, 0, 127 }, "snow")
    world:fill({ 7, 0, -128 }, { 8, 0, 127 }, "snow")
    local answer, builds = find_counting_builds(world, TO)
    assert.same({ nil, "unreachable" }, answer)
    assert.is_true(builds < 256, builds)
  end)

  it("is told so for several goals too, though their tiles do not fit the budget", function()
    local world = land("air", { memory = 2 ^ 24 })
    assert.same({ nil, "unreachable" }, { world:agent(DIGGER):find(FROM, vp.goal.any({ TO, { 30, 0, 3 } })) })
    world:close()
  end)

  it("finds a far crossing that only digging leads to", function()
    local world = land("air")
    world:fill({ 5, -7, 40 }, { 6, -7, 40 }, "rock")
    assert.is_true(world:agent(DIGGER):find(FROM, TO):valid())
    world:close()
  end)

  it("finds a link across, from a far cave", function()
    local world = land("air")
    world:fill({ -9, -8, 40 }, { -9, -7, 40 }, "air")
    world:link({ -9, -8, 40 }, { 40, 0, 3 }, { cost = 200 })
    assert.is_true(world:agent(DIGGER):find(FROM, TO):valid())
    world:close()
  end)

  it("is not told that there is no way while a part of the ravine is unloaded", function()
    local world = land("air", {
      declines = function(min)
        return min.x == 0 and min.y == -16 and min.z == 48
      end,
    })
    assert.equal("unloaded", select(2, world:agent(DIGGER):find(FROM, TO)))
    world:close()
  end)

  it("crosses a bridge that is built while its job proves that there is none", function()
    local world = land("air")
    local agent = world:agent(DIGGER)
    assert.is_nil(agent:find(FROM, TO))
    local job, slices = agent:request(FROM, TO), 0
    while world:update(0) > 0 do
      slices = slices + 1
    end
    assert.same({ nil, "unreachable" }, { job:result() })

    job = agent:request(FROM, TO)
    for _ = 1, math.floor(slices * 3 / 4) do
      assert.equal(1, world:update(0))
    end
    world:fill({ 5, -1, 24 }, { 6, -1, 24 }, "rock")
    support.finish(world)
    assert.is_true(assert(job:result()):valid())
    world:close()
  end)

  it("does not try to enclose a side of one that has no end and no bottom", function()
    local world = support.world({
      materials = MATERIALS,
      memory = 2 ^ 24,
      load = function(self, min, max)
        self:fill(min, max, max.y < 0 and "dirt" or "air")
        if min.x == 0 then
          self:fill({ 5, min.y, min.z }, { 6, max.y, max.z }, "air")
        end
      end,
    })
    local answer, builds = find_counting_builds(world, TO)
    assert.same({ nil, "limit", "max_work" }, answer)
    assert.is_true(builds < 6000, builds)
  end)
end)
