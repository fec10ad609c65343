local Body = require("spec.follower.body")
local vp = require("voxelpath")

local MATERIALS = {
  rock = { solid = true },
  lava = { liquid = true, hazard = true },
  ladder = { climb = true },
  flap = { solid = true, boxes = { { 0.3125, -0.5, -0.5, 0.5, 0.375, 0.5 } } },
  fence = { solid = true, boxes = { { -0.125, -0.5, -0.5, 0.125, 1, 0.5 } } },
  hatch = { solid = true, door = true, boxes = { { -0.5, 0.3125, -0.5, 0.5, 0.5, 0.5 } } },
}

local function yard(width, can)
  local world = vp.world({ materials = MATERIALS, background = "void" })
  world:fill({ 0, -2, 0 }, { 12, 0, width - 1 }, "rock")
  world:fill({ 0, 1, 0 }, { 12, 9, width - 1 }, "air")
  return world, world:agent({ can = can, height = 1.8, width = 0.6 })
end

local function follow(path, options, x, y, z)
  if not x then
    x, y, z = path:position(1)
  end
  local body, follower = Body.new(path:agent():world(), x, y, z), vp.follower(path, options)
  local state = body:run(follower, 20, function()
    path:agent():world():update(5)
  end)
  return state, body, follower
end

describe("a follower among shapes", function()
  it("hops over a panel whose top is no floor", function()
    local world, agent = yard(1)
    world:set({ 3, 1, 0 }, "flap")
    local state, body, follower = follow(assert(agent:find({ 0, 1, 0 }, { 6, 1, 0 })))
    assert.same({ "arrived", true, 0 }, { state, body.actions.jump, follower:stats().searches })
  end)

  it("goes through a hatch that leaves nothing to stand on, either way", function()
    for _, ends in ipairs({ { { 0, 1, 0 }, { 5, 5, 0 } }, { { 5, 5, 0 }, { 0, 1, 0 } } }) do
      local world, agent = yard(1, { "walk", "fall", "climb", "door" })
      world:fill({ 0, 4, 0 }, { 12, 4, 0 }, "rock")
      world:fill({ 3, 1, 0 }, { 3, 3, 0 }, "ladder")
      world:set({ 3, 4, 0 }, "hatch")
      local state, body = follow(assert(agent:find(ends[1], ends[2])))
      assert.same({ "arrived", { "open" } }, { state, body.edits })
    end
  end)

  for _, jobs in ipairs({ false, true }) do
    it("leads an NPC out of the middle of a lake of lava" .. (jobs and ", with jobs" or ""), function()
      local world, agent = yard(12)
      world:fill({ 2, 0, 2 }, { 10, 0, 10 }, "lava")
      local state, body = follow(assert(agent:find({ 0, 1, 0 }, { 12, 1, 0 })), { jobs = jobs }, 6, -0.5, 6)
      assert.equal("arrived", state)
      assert.is_true(body:distance_to(12, 0.5, 0) < 0.5)
    end)
  end
end)

describe("an animal that leans on the fence of its pen", function()
  local LEANING = { 3.57, 0.6, 0 }

  local function pen()
    local world, agent = yard(1)
    world:set({ 4, 1, 0 }, "fence")
    return agent
  end

  it("is not led out by a field", function()
    local agent = pen()
    assert.same({ nil, "unreachable" }, { agent:field({ { 9, 1, 0 } }):next(LEANING) })
    assert.equal(3, agent:field({ { 0, 1, 0 } }):cost(LEANING))
    assert.equal(3, (agent:field({ { 0, 1, 0 } }):path(LEANING):step(1)))
  end)

  it("wanders and hides only within it", function()
    local agent = pen()
    for seed = 1, 20 do
      assert.is_true(agent:random(LEANING, 8, seed).x <= 3)
    end
    assert.equal(4, #agent:spots(LEANING, 8, nil, { reachable = true, count = 20 }))
  end)
end)
