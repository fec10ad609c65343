local Body = require("spec.follower.body")
local vp = require("voxelpath")

local MATERIALS = { rock = { solid = true }, lava = { liquid = true, hazard = true } }
local VAULT = { by = { 3, 0, 0 }, lift = 1, cost = 4, from = "walk", into = "walk", when = { swept = "open" } }

-- The heights of the ground along x, with lava where there is a dot.
local COURSES = {
  { "leaps", "leap", "444..44..4..44444" },
  { "jumps", "walk", "11223344555555555" },
  { "falls", "fall", "99966633311111111" },
  { "a mod's own leaps", "vault", "444..44..4..44444" },
}

local function course(capability, ground, jobs)
  local world = vp.world({ materials = MATERIALS })
  world:region_type("vault", { moves = { VAULT } })
  for x, height in ground:gmatch("()(.)") do
    world:fill({ x, 0, 0 }, { x, tonumber(height) or 1, 0 }, height == "." and "lava" or "rock")
  end
  local agent = world:agent({ can = capability == "walk" and { "walk" } or { "walk", capability } })
  local path = assert(agent:find({ 1, ground:sub(1, 1) + 1, 0 }, { #ground, ground:sub(-1) + 1, 0 }))
  local body = Body.new(world, path:position(1))
  function body.obey(self, x, y, z, action, dt)
    return Body.obey(self, x, y, z, action == "vault" and "leap" or action, dt)
  end
  return body, vp.follower(path, { jobs = jobs })
end

local UPSETS = {
  ["a replan"] = function(_, follower)
    follower:replan()
    return "arrived"
  end,
  ["a wall ahead"] = function(body)
    body:fill({ 16, 1, 0 }, { 16, 14, 0 }, "rock")
    return "blocked"
  end,
}

describe("a follower in mid-air", function()
  for _, case in ipairs(COURSES) do
    for name, upset in pairs(UPSETS) do
      for _, jobs in ipairs({ false, true }) do
        it(("finishes its %s after %s, jobs %s"):format(case[1], name, tostring(jobs)), function()
          local body, follower = course(case[2], case[3], jobs)
          local path, world = follower:path(), body.world
          for when = 1, 60, 2 do
            world:fill({ 16, case[3]:sub(16, 16) + 1, 0 }, { 16, 14, 0 }, "air")
            body.known, body.at, body.velocity, body.grounded = {}, { path:position(1) }, { 0, 0, 0 }, true
            follower = vp.follower(assert(path:agent():find(body.at, { path:position(#path) })), { jobs = jobs })
            local state, expected
            for tick = 1, 600 do
              expected = tick == when and upset(body, follower) or expected
              world:update(tick % 3 == 0 and 20 or 0)
              local grounded = body.grounded
              state = body:tick(follower, 0.05)
              assert(grounded or state == "moving", ("%s in the air, upset at tick %d"):format(state, when))
              assert(not body:is_in("hazard"), ("in the lava, upset at tick %d"):format(when))
              if state ~= "moving" and state ~= "waiting" then
                break
              end
            end
            assert.equal(expected, state)
            for _ = 1, 10 do
              body:tick(follower, 0.05)
            end
            assert.is_true(body.grounded and not body:is_in("hazard"))
          end
        end)
      end
    end
  end

  -- Each gives the state in which the trip then ends.
  local HOME = { 1, 5, 0 }
  local NEWS = {
    ["a wall"] = function(_, body)
      body:fill({ 16, 1, 0 }, { 16, 14, 0 }, "rock")
      return "blocked"
    end,
    ["another field"] = function(follower, _, agent, jobs)
      follower:follow(agent:field(HOME, { jobs = jobs }))
      return "arrived"
    end,
    ["a goal behind it"] = function(follower, _, _, _, field)
      if field then
        field:move(HOME, { now = true })
      else
        follower:chase(HOME)
      end
      return "arrived"
    end,
  }
  for _, kind in ipairs({ "path", "path, jobs", "field", "field, jobs", "path, crowd", "field, jobs, crowd" }) do
    for name, tell in pairs(NEWS) do
      it(("finishes its leap when it learns of %s: %s"):format(name, kind), function()
        local jobs, leaps = kind:find("jobs") ~= nil, 0
        for when = 4, 60, 7 do
          local body, first = course("leap", COURSES[1][3], false)
          local world, path = body.world, first:path()
          local crowd, agent = kind:find("crowd") and world:crowd() or nil, path:agent()
          local field = kind:find("field") and agent:field({ path:position(#path) }, { jobs = jobs }) or nil
          local follower, state, expected = vp.follower(field or path, { jobs = jobs, crowd = crowd }), nil, nil
          for tick = 1, 600 do
            local grounded = body.grounded
            if tick == when then
              expected, leaps = tell(follower, body, agent, jobs, field), leaps + (grounded and 0 or 1)
            end
            world:update(tick % 3 == 0 and 1000 or 0)
            if crowd then
              crowd:update(0.05)
            end
            state = body:tick(follower, 0.05)
            assert(grounded or state == "moving", ("%s in the air, told at tick %d"):format(state, when))
            assert(not body:is_in("hazard"), ("in the lava, told at tick %d"):format(when))
            if tick > when + 20 and state ~= "moving" and state ~= "waiting" then
              break
            end
          end
          assert.equal(expected, state)
          assert.is_true(state == "blocked" or body.at[1] < 1.5)
          world:close()
        end
        assert.is_true(leaps >= 3)
      end)
    end
  end

  it("is not stuck while the body hangs over a gap", function()
    local body, follower = course("leap", "444..444", false)
    follower = vp.follower(follower:path(), { patience = 0.3, retries = 0 })
    repeat
      body:tick(follower, 0.05)
    until body.at[1] > 4.3
    for _ = 1, 15 do
      assert.equal("moving", (follower:update(body.at[1], body.at[2], body.at[3], 0.05)))
    end
    assert.equal("arrived", (body:run(follower, 10)))
  end)

  it("gives up on a body that has come down where it cannot be", function()
    local body, follower = course("leap", "444..444", false)
    repeat
      body:tick(follower, 0.05)
    until not body.grounded
    local state
    for _ = 1, 600 do
      state = follower:update(4.5, -20, 0, 0.05)
    end
    assert.equal("blocked", state)
  end)

  it("searches at once for an NPC that will not take a link", function()
    local body, follower = course("walk", "44444444444", false)
    local link = body.world:link({ 1, 5, 0 }, { 10, 5, 0 }, { action = "teleport" })
    follower:follow(assert(follower:path():agent():find({ 1, 5, 0 }, { 11, 5, 0 })))
    assert.equal("teleport", (select(5, follower:update(1, 4.5, 0, 0.05))))
    link:remove()
    follower:replan()
    assert.equal("walk", (select(5, follower:update(1, 4.5, 0, 0.05))))
  end)
end)
