local Random = require("spec.reference.random")
local Throng = require("spec.crowd.throng")
local building = require("spec.crowd.building")
local vp = require("voxelpath")

local PERSON = Throng.PERSON

-- Two rooms, 9 by 9, with a wall `length` thick between them, and a gap in that at each z.
local function rooms(length, ...)
  local throng = Throng.yard(18 + length, 9)
  throng.world:fill({ 9, 1, 0 }, { 8 + length, 4, 8 }, "rock")
  for _, z in ipairs({ ... }) do
    throng.world:fill({ 9, 1, z }, { 8 + length, 2, z }, "air")
  end
  return throng, 17 + length
end

local function both_ways(throng, far, count, def)
  for i = 0, count - 1 do
    local x, z = 2 * math.floor(i / 5), 2 * (i % 5)
    throng:send(def or PERSON, { x, 1, z }, { far - x, 1, z })
    throng:send(def or PERSON, { far - x, 1, z }, { x, 1, z })
  end
end

local function keeps_apart(throng)
  for i, a in ipairs(throng.bodies) do
    for j = 1, i - 1 do
      local b = throng.bodies[j]
      local gap = math.max(math.abs(a.at[1] - b.at[1]), math.abs(a.at[3] - b.at[3])) - (a.width + b.width) / 2
      gap = math.max(gap, a.at[2] - b.at[2] - b.high[2], b.at[2] - a.at[2] - a.high[2])
      assert(gap > 0.001, "two touch at " .. Throng.where(a))
    end
  end
end

describe("a crowd in the open", function()
  for name, to in pairs({ straight = { 16, 1, 2 }, diagonally = { 14, 1, 14 }, aslant = { 16, 1, 9 } }) do
    it("has two pass each other without slowing or touching, " .. name, function()
      local throng = Throng.yard(17, 17)
      local pair = { throng:send(PERSON, { 2, 1, 2 }, to), throng:send(PERSON, to, { 2, 1, 2 }) }
      throng:arrives(5.5, nil, function()
        keeps_apart(throng)
        for _, npc in ipairs(throng.time > 0.5 and throng.time < 3 and pair or {}) do
          assert.is_true(math.sqrt(npc.velocity[1] ^ 2 + npc.velocity[3] ^ 2) > 3)
        end
      end)
    end)
  end

  it("lets a ring of all sizes cross itself", function()
    local throng = Throng.yard(33, 33)
    for i = 1, 16 do
      local x, z = 13 * math.cos(i * math.pi / 8), 13 * math.sin(i * math.pi / 8)
      local def = { width = ({ 0.3, 0.6, 1.4, 0.9, 2.5 })[i % 5 + 1], height = 1 + i % 2 }
      throng:send(def, { 16 + x, 1, 16 + z }, { 16 - x, 1, 16 - z })
    end
    throng:arrives(25)
  end)

  it("goes round a player who stands, and one who walks", function()
    local throng = Throng.yard(30, 7)
    local walker = throng:stand(28, 0.5, 3)
    throng:stand(6.4, 0.5, 3.3)
    throng:send(PERSON, { 0, 1, 3 }, { 29, 1, 3 })
    throng:arrives(9, nil, function()
      walker.at[1] = math.max(10, walker.at[1] - 0.15)
      keeps_apart(throng)
    end)
  end)

  for kind, material in pairs({ fly = "air", dive = "water" }) do
    it("passes over and under, where it can " .. kind, function()
      local throng = Throng.yard(20, 1)
      throng.world:fill({ 0, 1, 0 }, { 19, 4, 0 }, material)
      local def = { can = { kind }, width = 0.6, height = 0.6 }
      for y = 1, 3 do
        throng:send(def, { y, y, 0 }, { 19 - y, y, 0 })
        throng:send(def, { 19 - y, y, 0 }, { y, y, 0 })
      end
      throng:arrives(12)
    end)
  end

  it("steers nobody into a forbidden zone, lava or a pit", function()
    local throng, far = rooms(8)
    throng.world:fill({ 9, 1, 0 }, { 16, 4, 8 }, "air")
    throng.world:fill({ 9, 0, 0 }, { 12, 0, 3 }, "lava")
    throng.world:fill({ 13, 0, 0 }, { 16, 0, 3 }, "air")
    throng.world:zone({ 9, 0, 6 }, { 16, 4, 8 }, { forbid = true })
    both_ways(throng, far, 8)
    throng:arrives(40, nil, function()
      for _, npc in ipairs(throng.npcs) do
        assert(npc.at[1] < 8.6 or npc.at[1] > 16.4 or npc.at[3] > 3.5 and npc.at[3] < 5.5, Throng.where(npc))
      end
    end)
  end)
end)

describe("a crowd in narrow places", function()
  it("takes turns, and leaves the exit free", function()
    local throng, far = rooms(12, 4)
    local first, second =
      throng:send(PERSON, { 7, 1, 4 }, { far, 1, 0 }), throng:send(PERSON, { far, 1, 4 }, { 0, 1, 4 })
    throng:arrives(15, nil, function()
      assert.is_true(first.at[1] > 21 or second.at[1] > 22.5)
      assert.is_true(first.missed ~= nil or first.velocity[1] > -0.5)
    end)
  end)

  it("sorts out two that meet inside", function()
    local throng, far = rooms(12, 4)
    throng:send(PERSON, { 12, 1, 4 }, { far, 1, 4 })
    throng:send(PERSON, { 17, 1, 4 }, { 0, 1, 4 })
    throng:arrives(15)
  end)

  it("gets wide bodies through a gate both ways", function()
    local throng, far = rooms(3, 3, 4, 5)
    for z = 0, 6, 3 do
      throng:send({ width = 1.4, height = 2 }, { 0, 1, z }, { far - 1, 1, z })
      throng:send({ width = 1.4, height = 2 }, { far - 1, 1, z }, { 0, 1, z })
    end
    throng:arrives(40)
  end)

  it("has two streams take turns in a gap of two lanes", function()
    local throng, far = rooms(8, 4, 5)
    both_ways(throng, far, 20)
    throng:arrives(60)
  end)

  it("empties a dead end for one whose goal is at the back", function()
    local throng = rooms(12)
    throng.world:fill({ 9, 1, 4 }, { 14, 2, 4 }, "air")
    for x = 11, 13 do
      throng:send(PERSON, { x, 1, 4 }, { x, 1, 4 })
    end
    throng:send(PERSON, { 0, 1, 4 }, { 14, 1, 4 })
    throng:arrives(30)
    throng:play(15)
    for _, npc in ipairs(throng.npcs) do
      assert.is_true(npc.state == "arrived" and npc.at[1] > 8)
    end
  end)

  it("does not send one back into the dead end that it has left for another", function()
    local throng = Throng.yard(20, 14)
    throng.world:fill({ 5, 1, 0 }, { 19, 4, 13 }, "rock")
    throng.world:fill({ 5, 1, 2 }, { 19, 2, 2 }, "air")
    throng.world:fill({ 9, 1, 2 }, { 9, 2, 8 }, "air")
    throng.world:fill({ 7, 1, 9 }, { 11, 2, 13 }, "air")
    throng:send(PERSON, { 12, 1, 2 }, { 19, 1, 2 })
    local leaver, is_out = throng:send(PERSON, { 13, 1, 2 }, { 0, 1, 0 }), false
    -- These come from the side, and meet it at the junction.
    for i = 1, 2 do
      throng:send(PERSON, { 9, 1, 3 + i }, { 0, 1, 4 + i })
    end
    throng:arrives(20, nil, function()
      is_out = is_out or leaver.at[1] < 9.3
      assert(not is_out or leaver.at[1] < 9.5, "it is back at " .. Throng.where(leaver))
    end)
  end)

  it("does not shut two in between doors, where they could not pass", function()
    local throng, far = rooms(10, 4)
    throng.world:fill({ 9, 1, 4 }, { 9, 2, 4 }, "door")
    throng.world:fill({ 18, 1, 4 }, { 18, 2, 4 }, "door")
    throng:send(PERSON, { 15, 1, 4 }, { 15, 1, 4 })
    throng:send(PERSON, { 5, 1, 4 }, { far, 1, 4 }, { close_doors = true })
    throng:arrives(30)
  end)

  it("has the last of a file shut the door of a passage", function()
    local throng, far = rooms(10, 4)
    throng.world:fill({ 9, 1, 4 }, { 9, 2, 4 }, "door")
    for x = 5, 1, -4 do
      throng:send(PERSON, { x, 1, 4 }, { far - 5 + x, 1, 4 }, { close_doors = true })
    end
    throng:arrives(30)
    assert.equal("door", throng.world:get({ 9, 1, 4 }))
  end)

  it("lets one through against a stream that never ends", function()
    local throng, far = rooms(4, 4)
    local field = throng.world:agent(PERSON):field({ far, 1, 0 })
    local lone
    throng:play(25, function()
      if throng.time > 3 and not lone then
        lone = throng:send(PERSON, { far, 1, 8 }, { 0, 1, 8 })
      end
      for _, npc in ipairs(throng.npcs) do
        npc.at[1] = npc ~= lone and npc.at[1] > far - 3 and 0 or npc.at[1]
      end
      if #throng.npcs < 10 then
        throng:enter(PERSON, field, #throng.npcs % 5, 0.5, 2 + #throng.npcs % 2 * 2)
      end
    end)
    assert.is_true(lone.arrived_at < 20)
  end)

  it("takes another door than a player's, or else waits for the player", function()
    local throng, far = rooms(1, 1, 8)
    throng:stand(9, 0.5, 1)
    throng:send(PERSON, { 0, 1, 1 }, { far, 1, 1 })
    throng:arrives(10)

    throng, far = rooms(1, 4)
    local player = throng:stand(9, 0.5, 4)
    local npc = throng:send(PERSON, { 0, 1, 4 }, { far, 1, 4 })
    throng:play(20)
    assert.equal("waiting", npc.state)
    player.at[1], player.at[3] = 0, 0
    throng:arrives(24)
  end)

  it("takes a free passage beside one that is in use", function()
    local throng, far = rooms(12, 3, 6)
    throng:send(PERSON, { 7, 1, 3 }, { far, 1, 3 })
    throng:send(PERSON, { far - 5, 1, 3 }, { 3, 1, 3 })
    throng:arrives(7.5)
  end)

  it("is stuck where two can never pass", function()
    local throng = Throng.yard(8, 1)
    throng:send(PERSON, { 0, 1, 0 }, { 7, 1, 0 }, { retries = 0 })
    throng:send(PERSON, { 7, 1, 0 }, { 0, 1, 0 }, { retries = 0 })
    assert.error_matches(function()
      throng:play(30)
    end, "is stuck")
  end)

  it("has no deadlock in random buildings", function()
    Random.rounds(2, function(random)
      local throng = building(random, 30)
      throng:arrives(240, 1.5)
      throng.world:close()
    end)
  end)
end)

describe("a crowd at a goal", function()
  it("gathers round it, comes to rest, lets one pass, and follows it when it moves", function()
    local throng = Throng.yard(40, 15)
    local field = throng.world:agent(PERSON):field({ 20, 1, 7 })
    for i = 0, 29 do
      throng:enter(PERSON, field, i % 5, 0.5, math.floor(i / 5) * 2)
    end
    local function rests_round(x)
      for _, npc in ipairs(throng.npcs) do
        assert.equal("arrived", npc.state)
        assert.is_true(npc:distance_to(x, 0.5, 7) < 4.5)
      end
    end
    throng:play(20)
    rests_round(20)
    local passer = throng:send(PERSON, { 0, 1, 7 }, { 20, 1, 5 })
    throng:arrives(40, 2)
    passer.follower:follow(field)
    field:move({ 32, 1, 7 }, { now = true })
    throng:play(20)
    rests_round(32)
  end)

  it("steps out of a doorway, and back into it", function()
    local throng, far = rooms(1, 4)
    local guard = throng:send(PERSON, { 8, 1, 4 }, { 9, 1, 4 })
    throng:send(PERSON, { 0, 1, 0 }, { far, 1, 0 })
    throng:arrives(12)
    throng:play(3)
    assert.is_true(guard.state == "arrived" and guard:distance_to(9, 0.5, 4) < 0.3)
    guard.at[1], guard.at[3] = 0, 8
    throng:play(4)
    assert.is_true(guard.state == "arrived" and guard:distance_to(9, 0.5, 4) < 0.3)
  end)

  it("spreads out those who start in one place", function()
    local throng = Throng.yard(15, 15)
    for _ = 1, 12 do
      throng:send(PERSON, { 7, 1, 7 }, { 7, 1, 7 })
    end
    throng:play(20)
    keeps_apart(throng)
  end)
end)

describe("a crowd's members", function()
  it("may leave, be collected or be teleported, and mend their paths", function()
    local throng, far = rooms(1, 4)
    both_ways(throng, far, 5)
    throng:play(2)
    assert.is_true(throng.npcs[1].follower:leave())
    assert.is_false(throng.npcs[1].follower:leave())
    for _ = 1, 2 do
      table.remove(throng.npcs, 1)
      table.remove(throng.bodies, 1)
    end
    throng.ticks, throng.npcs[1].at[1], throng.npcs[1].at[3] = 0, far - 3, 8
    throng:play(1, collectgarbage)
    throng.npcs[1]:fill({ 14, 1, 0 }, { 14, 1, 0 }, "lava")
    throng.npcs[1]:fill({ 3, 1, 0 }, { 3, 3, 6 }, "rock")
    throng:arrives(40)
  end)

  it("leap, fall and open doors, with or without jobs", function()
    for _, jobs in ipairs({ false, true }) do
      local throng, far = rooms(1)
      throng.world:fill({ 9, 1, 4 }, { 9, 2, 4 }, "door")
      throng.world:fill({ 13, 0, 0 }, { 13, 0, 8 }, "air")
      throng.world:fill({ 0, 1, 0 }, { 2, 2, 8 }, "rock")
      local def = { can = { "walk", "fall", "leap", "door" }, width = 0.6, height = 1.8 }
      for z = 0, 8, 2 do
        throng:send(def, { 0, 3, z }, { far, 1, z }, { jobs = jobs, close_doors = true })
      end
      throng:arrives(25)
      assert.equal("door", throng.world:get({ 9, 1, 4 }))
    end
  end)

  it("are steered alike whatever is cached, and in any units", function()
    local function trace(options, unit)
      options.materials = Throng.MATERIALS
      local world = vp.world(options)
      if not options.load then
        world:fill({ -64 * unit, 0, -64 * unit }, { 64 * unit, 0, 64 * unit }, "rock")
      end
      local crowd, agent, npcs, sum = world:crowd(), world:agent(PERSON), {}, 0
      for i = 1, 8 do
        local x, z = (i % 2 * 20 - 10) * unit, (i - 4) * unit
        local path = assert(agent:find({ x, unit, z }, { -x, unit, -z }))
        npcs[i] = { x = x, z = z, follower = vp.follower(path, { crowd = crowd }) }
      end
      for tick = 1, 100 do
        crowd:update(0.05)
        for i, npc in ipairs(npcs) do
          local _, x, _, z = npc.follower:update(npc.x, unit / 2, npc.z, 0.05)
          local share = math.min(1, 0.2 * unit / math.sqrt((x - npc.x) ^ 2 + (z - npc.z) ^ 2))
          npc.x, npc.z = npc.x + (x - npc.x) * share, npc.z + (z - npc.z) * share
          sum = sum + (npc.x * i + npc.z * tick) / unit
        end
      end
      return sum
    end
    local function load(world, min, max)
      world:fill(min, max, "air")
      if min.y == 0 then
        world:fill(min, { max.x, 0, max.z }, "rock")
      end
    end
    local plain = trace({}, 1)
    assert.equal(plain, trace({ cell_size = 32 }, 32))
    assert.equal(plain, trace({ load = load, memory = 1 }, 1))
  end)

  it("make no garbage, and drop nothing that is cached", function()
    local throng = rooms(1, 4)
    local world, crowd, npcs = throng.world, throng.crowd, {}
    local agent, player, player_z = world:agent(PERSON), crowd:body(), 0
    agent:prepare({ -16, -16, -16 }, { 32, 16, 16 })
    for i = 0, 7 do
      local from, to = { i % 2 * 18, 1, i }, { 18 - i % 2 * 18, 1, i }
      local way = i < 4 and agent:find(from, to) or agent:field(to)
      npcs[i + 1] = { x = from[1], z = i, follower = vp.follower(way, { crowd = crowd }), state = "" }
    end
    local function play(ticks)
      for _ = 1, ticks do
        player_z = (player_z + 0.1) % 8
        player:move(4, 0.5, player_z)
        crowd:update(0.05)
        for _, npc in ipairs(npcs) do
          local state, x, _, z = npc.follower:update(npc.x, 0.5, npc.z, 0.05)
          local share = state == "moving" and math.min(1, 0.2 / math.sqrt((x - npc.x) ^ 2 + (z - npc.z) ^ 2)) or 0
          npc.x, npc.z, npc.state = npc.x + (x - npc.x) * share, npc.z + (z - npc.z) * share, state
        end
      end
    end
    -- Compiled traces allocate too, and a follower's table may grow once, when it arrives.
    collectgarbage("stop")
    if jit then
      jit.off()
      jit.flush()
    end
    finally(function()
      collectgarbage("restart")
      if jit then
        jit.on()
      end
    end)
    play(10)
    local builds, ticks_with_garbage = world:stats().chunk_builds, 0
    for _ = 1, 600 do
      local before = collectgarbage("count")
      play(1)
      ticks_with_garbage = ticks_with_garbage + (collectgarbage("count") > before and 1 or 0)
    end
    assert.is_true(ticks_with_garbage <= #npcs)
    assert.equal(builds, world:stats().chunk_builds)
    for _, npc in ipairs(npcs) do
      assert.equal("arrived", npc.state)
    end
  end)

  it("set off from the very edge of a ledge", function()
    local world = vp.world({ materials = { rock = { solid = true } } })
    world:fill({ 0, 0, 0 }, { 4, 0, 0 }, "rock")
    local crowd, path = world:crowd(), world:agent(PERSON):find({ 4, 1, 0 }, { 0, 1, 0 })
    local follower, state = vp.follower(path, { crowd = crowd }), nil
    for _ = 1, 4 do
      crowd:update(0.05)
      state = follower:update(4.75, 0.5, 0, 0.05)
    end
    assert.equal("moving", state)
  end)

  it("get a clear error for misuse", function()
    local throng = Throng.yard(5, 5)
    local crowd, follower = throng.crowd, throng:send(PERSON, { 0, 1, 0 }, { 4, 1, 4 }).follower
    local path, body = follower:path(), crowd:body()
    throng:play(0.2)
    local function raises(text, call, a, b, c, d, e)
      local _, message = pcall(function()
        call(a, b, c, d, e)
      end)
      assert.matches("crowd_spec.lua:%d+: .*" .. text, message)
    end
    raises("world:crowd", vp.follower, path, { crowd = {} })
    raises("another world", vp.follower, path, { crowd = vp.world():crowd() })
    raises("speed must be", vp.follower, path, { crowd = crowd, speed = 0 })
    raises("speed must be", vp.follower, path, { crowd = crowd, speed = 1e9 })
    raises("dt must be", crowd.update, crowd, -1)
    raises("colon", crowd.update, 0.05)
    raises("did you mean 'width'", crowd.body, crowd, { widht = 1 })
    raises("y must be a number", body.move, body, 0, 0 / 0, 0)
    raises("limit of", follower.update, follower, 1e50, 0, 0, 0.05)
    assert.same({ true, false }, { body:remove(), body:remove() })
    raises("has been removed", body.move, body, 0, 0, 0)
    throng:arrives(5)
    throng.world:close()
    raises("closed", crowd.update, crowd, 0.05)
  end)
end)
