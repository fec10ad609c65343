-- Forty solid villagers go from bed to job to bell to bed, all at once, in the village that village_founding has saved.
local NEEDED = 39
local PATIENCE = 40 -- seconds in which none gets anywhere

-- `reach` is that of the goal. `within` is how near a villager must have come, though others take the nearest places.
local LEGS = {
  { name = "job", reach = 2.5, within = 4.5 },
  { name = "bell", reach = 4, within = 7 },
  { name = "bed", reach = 2.5, within = 4.5 },
}

local timed = walkers.share.timed
local agent = walkers.agent("door", "climb", "wade", "swim")

local function read_village()
  local file = assert(io.open(core.get_worldpath() .. "/village.lua"))
  local village = core.deserialize(file:read("*a"))
  file:close()
  return village
end

local seconds, latest = 0, 0

local function set_out(npc)
  local leg = LEGS[npc.leg]
  npc.state = nil
  timed(npc.driver.go, npc.driver, voxelpath.goal.reach(npc.places[leg.name], leg.reach))
end

-- Returns whether its day is over. It gets no second try.
local function carry_on(npc)
  local leg = LEGS[npc.leg]
  if not leg or npc.state == "failed" then
    return true
  elseif npc.state == "arrived" and vector.distance(npc.object:get_pos(), npc.places[leg.name]) <= leg.within then
    npc.leg, latest = npc.leg + 1, seconds
    return not LEGS[npc.leg] or set_out(npc)
  end
end

local function door_states(village)
  local states = {}
  for _, pos in
    ipairs(core.find_nodes_in_area(village.min, village.max, { "group:door", "group:fence_gate", "group:trapdoor" }))
  do
    local node = core.get_node(pos)
    states[#states + 1] = not node.name:find("_t_%d$") and { pos = pos, name = node.name, param2 = node.param2 } or nil
  end
  return states
end

local function count_changed(doors)
  local count = 0
  for _, door in ipairs(doors) do
    local node = core.get_node(door.pos)
    local changed = node.name ~= door.name or node.param2 ~= door.param2
    count, door.was_opened = count + (changed and 1 or 0), door.was_opened or changed
  end
  return count
end

local function count(list, test)
  local total = 0
  for _, item in ipairs(list) do
    total = total + (test(item) and 1 or 0)
  end
  return total
end

checks.it(NEEDED .. " of 40 villagers go from bed to job to bell to bed, and shut the doors", function()
  local village, npcs = read_village(), {}
  checks.emerge(village.min, village.max)
  checks.activate(village.min, village.max)
  walkers.remove_other_entities()
  local doors = door_states(village)
  walkers.share.start()
  for i, places in ipairs(village.villagers) do
    npcs[i] = walkers.add(vector.offset(places.start, 0, 0.5, 0), agent, { close_doors = true })
    npcs[i].leg, npcs[i].places, places.bell = 1, places, village.bell
    set_out(npcs[i])
  end
  while count(npcs, carry_on) < #npcs and seconds < latest + PATIENCE do
    seconds = seconds + coroutine.yield()
    count_changed(doors)
  end
  local home = #npcs
  for _, npc in ipairs(npcs) do
    local leg = LEGS[npc.leg]
    if leg then
      home = home - 1
      checks.say(
        "      one is %s, bound for its %s at %s",
        walkers.describe(npc),
        leg.name,
        core.pos_to_string(npc.places[leg.name])
      )
    end
    -- There are several to a bed, and a door stays open for one who stands in it or on its pressure plate.
    npc.object:remove()
  end
  local last_second = seconds + 3
  while count_changed(doors) > 0 and seconds < last_second do
    seconds = seconds + coroutine.yield()
  end
  local left_open = count_changed(doors)
  local opened = count(doors, function(door)
    return door.was_opened
  end)
  checks.say(
    "      %d of %d came home, in %.0f s; %d doors were opened, and %d left open",
    home,
    #npcs,
    latest,
    opened,
    left_open
  )
  walkers.share.check()
  assert(home >= NEEDED, "too few came home")
  assert(opened > 0 and left_open == 0, "the doors were not opened and shut")
end)
