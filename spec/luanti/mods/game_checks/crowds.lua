local it, equal, nodes = checks.it, checks.equal, walkers.nodes

local walker = walkers.agent()

local function await(npcs, condition)
  for _, npc in ipairs(npcs) do
    checks.within(60, function()
      return condition(npc)
    end, function()
      return walkers.describe(npc)
    end)
  end
end

local function is_near(npc, pos, distance)
  return vector.distance(npc.object:get_pos(), pos) <= distance
end

local function walled_course()
  local at, fill = walkers.yard(16, 8)
  fill(8, 1, 0, 8, 3, 8, nodes.stone)
  fill(8, 1, 4, 8, 2, 4, "air")
  return at, fill
end

it("twelve solid drivers get past each other in a doorway", function()
  local at, npcs = walled_course(), {}
  for i = 0, 11 do
    local x, z = i < 6 and 1 or 15, i % 6 + 1
    local npc = walkers.add(at(x, 1, z), walker)
    npcs[i + 1], npc.goal = npc, at(16 - x, 1, z)
    npc.driver:go(npc.goal)
  end
  await(npcs, function(npc)
    return npc.state == "arrived" and is_near(npc, npc.goal, 1)
  end)
end)

-- No client is connected, so an entity stands in for the player, in the eyes of voxelpath alone.
local players = {}
local get_connected_players = core.get_connected_players
for i, callback in ipairs(core.registered_globalsteps) do
  if callback == walkers.share.upkeep then
    core.registered_globalsteps[i] = function(dtime)
      function core.get_connected_players()
        return players
      end
      callback(dtime)
      core.get_connected_players = get_connected_players
    end
  end
end

-- The straight line leads through someone at (6, 2).
local function expect_detour(at, npc)
  local abreast
  npc.driver:go(at(12, 1, 2))
  await({ npc }, function()
    local apart = npc.object:get_pos() - at(6, 0.5, 2)
    abreast = abreast and math.abs(abreast.x) < math.abs(apart.x) and abreast or apart
    return npc.state == "arrived" and is_near(npc, at(12, 1, 2), 1)
  end)
  assert(math.abs(abreast.z) >= 0.59, "it passed within " .. abreast.z)
end

it("a driver goes round a player", function()
  local at = walkers.yard(12, 4)
  players[1] = core.add_entity(at(6, 0.5, 2), "walkers:dummy")
  expect_detour(at, walkers.add(at(0, 1, 2), walker))
end)

it("a driver goes round an idle one, also of the other world, until that is removed", function()
  local at, fill = walkers.yard(12, 4)
  local idler = walkers.add(at(6, 1, 2), voxelpath.agent({ active = true }))
  local npc = walkers.add(at(0, 1, 2), walker)
  expect_detour(at, npc)
  fill(6, 1, 0, 6, 3, 1, nodes.stone)
  fill(6, 1, 3, 6, 3, 4, nodes.stone)
  idler.object:remove()
  equal("arrived", walkers.trip(npc, at(0, 1, 2)))
  assert(is_near(npc, at(0, 1, 2), 1))
end)

it("a driver that has arrived makes room, and stays where it is teleported to", function()
  local at, fill = walkers.yard(12, 2)
  fill(0, 1, 0, 12, 3, 0, nodes.stone)
  fill(0, 1, 2, 12, 3, 2, nodes.stone)
  fill(7, 1, 2, 7, 3, 2, "air")
  local first = walkers.add(at(4, 1, 1), walker)
  equal("arrived", walkers.trip(first, at(6, 1, 1)))
  local second = walkers.add(at(0, 1, 1), walker)
  equal("arrived", walkers.trip(second, at(12, 1, 1)))
  assert(is_near(second, at(12, 1, 1), 1))
  equal("arrived", first.state)
  first.object:set_pos(at(2, 0.55, 1))
  for _ = 1, 25 do
    coroutine.yield()
  end
  assert(is_near(first, at(2, 0.5, 1), 0.5))
end)

for _, case in ipairs({ "in a crowd", "alone", "with new options" }) do
  it("a new goal in every step does not halt the entity, " .. case, function()
    local at = walkers.yard(40, 2)
    local npc, step = walkers.add(at(0, 1, 1), walker, { crowd = case ~= "alone" }), 0
    local moved, halted = 0, 0
    await({ npc }, function()
      step = step + 1
      npc.driver:go(at(38 + step % 2, 1, 1), case == "with new options" and { max_cost = 100 + step } or nil)
      local x = npc.object:get_pos().x - at(0, 0, 0).x
      if npc.object:get_velocity().x > 0 then
        moved = moved + 1
      elseif x > 2 then
        halted = halted + 1
      end
      return x > 30
    end)
    -- A slow step of the server carries it past its target, and it stops to find its place again.
    assert(halted <= moved / 10, ("it halted in %d steps, and moved in %d"):format(halted, moved))
  end)
end

it("drivers chase a target through a doorway, and on when it moves, until it is removed", function()
  local at, npcs = walled_course(), {}
  local target = core.add_entity(at(14, 0.5, 1), "walkers:dummy")
  for i = 1, 3 do
    npcs[i] = walkers.add(at(1, 1, 2 * i), walker)
  end
  for _, pos in ipairs({ at(14, 0.5, 1), at(13, 0.5, 7), at(2, 0.5, 2) }) do
    target:set_pos(pos)
    await(npcs, function(npc)
      npc.driver:chase(target)
      return npc.state == "arrived" and is_near(npc, pos, 2.5)
    end)
  end
  target:remove()
  await(npcs, function(npc)
    return npc.state == "failed" and npc.detail == "target_removed"
  end)
  checks.raises("ObjectRef", npcs[1].driver.chase, npcs[1].driver, at(0, 0, 0))
end)

it("drivers follow a field as it moves, and wait for a way to open", function()
  local at, fill = walled_course()
  local field, npcs = walker:field(at(14, 1, 1), { jobs = true }), {}
  fill(8, 1, 4, 8, 2, 4, nodes.stone)
  for i = 1, 3 do
    npcs[i] = walkers.add(at(1, 1, 2 * i), walker)
    npcs[i].driver:follow(field)
  end
  await(npcs, function(npc)
    return npc.state == "failed" and npc.detail == "unreachable"
  end)
  fill(8, 1, 4, 8, 2, 4, "air")
  for _, pos in ipairs({ at(14, 1, 1), at(2, 1, 6) }) do
    field:move(pos)
    await(npcs, function(npc)
      return npc.state == "arrived" and is_near(npc, pos, 2.5)
    end)
  end
  local driver = npcs[1].driver
  checks.raises("expected a field", driver.follow, driver, at(0, 0, 0))
  checks.raises("another agent", driver.follow, driver, voxelpath.agent():field(at(0, 1, 0)))
end)
