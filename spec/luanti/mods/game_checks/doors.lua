local it, equal, nodes = checks.it, checks.equal, walkers.nodes

local animal, villager = walkers.agent(), walkers.agent("door", "climb")

-- A wall across the plot, with a gap from z = 2 on. With param2 1 or 3, a leaf lies across the way.
local function doorway(lanes, plot)
  local at, fill = (plot or checks.plot)(8, 3 + lanes)
  fill(4, 1, 0, 4, 4, 3 + lanes, nodes.stone)
  fill(4, 1, 2, 4, 2, 1 + lanes, "air")
  return at, fill
end

local function edits_through(at, agent)
  local path = agent:find(at(0, 1, 2), at(8, 1, 2))
  return path and #path:edits()
end

local function await_shut(at)
  checks.within(5, function()
    return not edits_through(at, animal)
  end)
end

it("takes a door for shut by where its leaf is, whatever its name, and opens no iron one", function()
  local at = doorway(1)
  for state = 1, 2 do
    for param2 = 0, 3 do
      local across = param2 % 2 == 1
      walkers.put_door(at(4, 1, 2), nodes.door, state, param2)
      equal(not across and 0 or nil, edits_through(at, animal))
      equal(across and 2 or 0, edits_through(at, villager))
      core.remove_node(at(4, 2, 2))
      walkers.put_door(at(4, 1, 2), nodes.iron_door, state, param2)
      equal(not across and 0 or nil, edits_through(at, villager))
      core.remove_node(at(4, 2, 2))
    end
  end
end)

it("judges a door anew when the walls beside it are built", function()
  local at, fill = checks.plot(8, 4)
  walkers.put_door(at(4, 1, 2), nodes.door, 2, 1)
  equal(0, edits_through(at, villager))
  fill(4, 1, 0, 4, 4, 1, nodes.stone)
  fill(4, 1, 3, 4, 4, 4, nodes.stone)
  equal(2, edits_through(at, villager))
end)

for state = 1, 2 do
  it(("the driver opens a door that lies across the way in state %d, and shuts it behind"):format(state), function()
    local at = doorway(1, walkers.yard)
    walkers.put_door(at(4, 1, 2), nodes.door, state, 2 * state - 1)
    local npc = walkers.add(at(0, 1, 2), villager, { close_doors = true })
    for _, goal in ipairs({ at(5, 1, 2), at(0, 1, 2) }) do
      equal("arrived", walkers.trip(npc, goal))
      await_shut(at)
      equal(2 * state - 1, core.get_node(at(4, 1, 2)).param2)
    end
    equal("arrived", walkers.trip(walkers.add(at(2, 1, 0), villager), at(8, 1, 2)))
    equal(0, edits_through(at, animal))
  end)
end

it("the last of eight drivers leaves a double door shut", function()
  local at = doorway(2, walkers.yard)
  walkers.put_door(at(4, 1, 2), nodes.door, 1, 1)
  walkers.put_door(at(4, 1, 3), nodes.door, 2, 1)
  equal(nil, edits_through(at, animal))
  local npcs = {}
  for i = 0, 7 do
    local x, z = i < 4 and 0 or 8, i % 4 + 1
    npcs[i + 1] = walkers.add(at(x, 1, z), villager, { close_doors = true })
    npcs[i + 1].driver:go(at(8 - x, 1, z))
  end
  for _, npc in ipairs(npcs) do
    checks.within(60, function()
      return npc.state == "arrived"
    end, function()
      return walkers.describe(npc)
    end)
  end
  await_shut(at)
end)

it("the driver goes through a gate, and shuts it", function()
  local at, fill = doorway(1, walkers.yard)
  fill(4, 1, 2, 4, 1, 2, nodes.gate, 1)
  equal(nil, edits_through(at, animal))
  local npc = walkers.add(at(0, 1, 2), villager, { close_doors = true })
  equal("arrived", walkers.trip(npc, at(8, 1, 2)))
  await_shut(at)
end)

-- With these, a trapdoor is in the lower or the upper half of its cell, and opens against the ladder's wall.
for _, param2 in ipairs({ 1, 23 }) do
  it(
    ("the driver climbs through a trapdoor with param2 %d and shuts it, but not an iron one"):format(param2),
    function()
      local at, fill = walkers.course(6, 2)
      fill(0, 5, 0, 6, 5, 2, nodes.stone)
      fill(4, 1, 1, 4, 4, 1, nodes.stone)
      fill(3, 1, 1, 3, 4, 1, nodes.ladder, 2)
      fill(3, 5, 1, 3, 5, 1, nodes.iron_trapdoor, param2)
      local npc = walkers.add(at(0, 1, 1), villager, { close_doors = true })
      equal("unreachable", walkers.trip(npc, at(6, 6, 1)))
      fill(3, 5, 1, 3, 5, 1, nodes.trapdoor, param2)
      for _, goal in ipairs({ at(6, 6, 1), at(0, 1, 1) }) do
        equal("arrived", walkers.trip(npc, goal))
        checks.within(5, function()
          return core.get_node(at(3, 5, 1)).name == nodes.trapdoor
        end)
      end
    end
  )
end

it("walks over shut trapdoors without opening them", function()
  local at, fill = checks.plot(8, 2)
  fill(3, 0, 0, 5, 0, 2, nodes.trapdoor, 20)
  fill(6, 1, 0, 6, 1, 2, nodes.trapdoor, 0)
  equal(0, edits_through(at, animal))
  equal(0, edits_through(at, villager))
end)
