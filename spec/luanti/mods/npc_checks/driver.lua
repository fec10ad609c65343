local it, equal = checks.it, checks.equal

core.register_entity("npc_checks:npc", {
  initial_properties = { collisionbox = { -0.3, 0, -0.3, 0.3, 1.75, 0.3 }, static_save = false },
  on_step = function(self, dtime, moveresult)
    if self.driver then
      self.state, self.detail = self.driver:step(dtime, moveresult)
      self.seen[self.detail or self.state] = true
    end
  end,
})

local function course(length, width)
  local at, fill = checks.plot(length, width)
  checks.activate(at(-2, -4, -2), at(length + 2, 12, width + 2))
  return at, fill
end

local function send(from, to, can, options)
  local npc = core.add_entity(from:offset(0, -0.45, 0), "npc_checks:npc"):get_luaentity()
  npc.seen, npc.driver = {}, voxelpath.driver(npc.object, voxelpath.agent({ can = can, height = 1.75 }), options)
  npc.driver:go(to)
  return npc
end

local function await(npc)
  npc.state = nil
  checks.within(40, function()
    return npc.state == "arrived" or npc.state == "failed"
  end, function()
    return ("%s, %s at %s"):format(npc.state, tostring(npc.detail), core.pos_to_string(npc.object:get_pos(), 2))
  end)
  return npc.detail or npc.state
end

-- Goes there and back, and must use each of the actions.
local function expect_trip(from, to, can, actions, options)
  local npc = send(from, to, can, options)
  for _, goal in ipairs({ to, from }) do
    npc.driver:go(goal)
    local outcome, feet = await(npc), npc.object:get_pos()
    local where = ("%s at %s from the start"):format(outcome, core.pos_to_string(feet - from, 2))
    assert(outcome == "arrived" and vector.distance(feet, goal:offset(0, -0.5, 0)) < 0.8, where)
  end
  for _, action in ipairs(actions) do
    assert(npc.seen[action], "it never did: " .. action)
  end
end

it("the driver takes an entity over slabs, snow, stairs and blocks, and through a gate", function()
  local at, fill = course(16, 0)
  fill(2, 1, 0, 2, 1, 0, "stairs:slab_wood")
  fill(3, 1, 0, 3, 1, 0, "default:snow")
  fill(5, 1, 0, 5, 1, 0, "stairs:stair_wood", 1)
  fill(6, 1, 0, 9, 1, 0, "default:stone")
  fill(7, 2, 0, 8, 2, 0, "default:stone")
  fill(13, 1, 0, 13, 1, 0, "doors:gate_wood_closed", 1)
  fill(13, 3, 0, 13, 3, 0, "default:stone")
  expect_trip(at(0, 1, 0), at(16, 1, 0), { "walk", "door" }, { "jump", "open" })
end)

it("the driver climbs a ladder, up and down", function()
  local at, fill = course(6, 0)
  fill(4, 1, 0, 6, 6, 0, "default:stone")
  fill(3, 1, 0, 3, 6, 0, "default:ladder_wood", 2)
  expect_trip(at(0, 1, 0), at(6, 7, 0), { "walk", "climb" }, { "climb" })
end)

it("the driver leaps gaps", function()
  local at, fill = course(10, 0)
  fill(3, 0, 0, 3, 0, 0, "air")
  fill(6, 0, 0, 7, 0, 0, "air")
  expect_trip(at(0, 1, 0), at(10, 1, 0), { "walk", "leap" }, { "leap" })
end)

it("the driver dives under a wall", function()
  local at, fill = course(10, 2)
  fill(1, -4, 0, 9, 0, 2, "default:stone")
  fill(2, -3, 1, 8, 0, 1, "default:water_source")
  fill(5, -1, 0, 5, 5, 2, "default:stone")
  expect_trip(at(0, 1, 1), at(10, 1, 1), { "walk", "swim", "dive" }, { "dive" })
end)

it("the driver flies over a wall", function()
  local at, fill = course(8, 8)
  fill(4, 1, 0, 4, 4, 8, "default:stone")
  expect_trip(at(0, 1, 4), at(8, 3, 4), { "fly" }, { "fly" })
end)

it("the driver takes a link", function()
  local at, fill = course(12, 0)
  fill(4, 0, 0, 8, 0, 0, "air")
  voxelpath.map:link(at(2, 1, 0), at(10, 1, 0), { both_ways = true })
  expect_trip(at(0, 1, 0), at(12, 1, 0), { "walk" }, { "link" })
end)

it("the driver builds a pillar, while it has blocks", function()
  local at, fill = course(4, 0)
  fill(4, 1, 0, 4, 4, 0, "default:stone")
  local blocks = 1
  local function place()
    blocks = blocks - 1
    return blocks >= 0 and "default:cobble" or nil
  end
  local npc = send(at(0, 1, 0), at(4, 5, 0), { "walk", "build" }, { place = place })
  equal("cannot_place", await(npc))
  blocks = 10
  npc.driver:go(at(4, 5, 0))
  equal("arrived", await(npc))
  assert(npc.object:get_pos().y > at(4, 4, 0).y)
end)

it("the driver checks each edit again when it makes it, and goes around", function()
  local at, fill = course(8, 8)
  fill(4, 1, 0, 4, 5, 8, "default:dirt")
  local claimed, dug, is_protected = false, {}, core.is_protected
  function core.is_protected(pos, name)
    return (claimed and name == "visitor" and pos.z <= at(0, 0, 5).z) or is_protected(pos, name)
  end
  local function on_dig(pos, _, drops)
    dug[#dug + 1] = { z = pos.z, drop = drops[1] }
  end
  local npc = send(at(0, 1, 1), at(8, 1, 1), { "walk", "dig" }, { owner = "visitor", on_dig = on_dig })
  checks.within(10, function()
    return npc.seen.dig
  end)
  claimed = true
  equal("arrived", await(npc))
  equal(2, #dug)
  assert(dug[1].z > at(0, 0, 5).z and dug[1].drop == "default:dirt")
end)

it("the driver says why it cannot go, and refuses bad options", function()
  local at, fill = course(8, 0)
  fill(4, 1, 0, 4, 5, 0, "default:stone")
  local npc = send(at(0, 1, 0), at(8, 1, 0), { "walk" })
  equal("unreachable", await(npc))
  local builder = voxelpath.agent({ can = { "walk", "build" } })
  checks.raises("'place'", voxelpath.driver, npc.object, builder)
  checks.raises("unknown option 'sped'", voxelpath.driver, npc.object, builder, { sped = 1 })
  checks.raises("ObjectRef", voxelpath.driver, npc, builder)
  npc.object:remove()
  coroutine.yield()
  equal("removed", select(2, npc.driver:step(0.1)))
end)
