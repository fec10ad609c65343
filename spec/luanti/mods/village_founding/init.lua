-- Has the game build a village on generated terrain, as it does at a player's command, and notes where things are.
local RADIUS, COUNT = 72, 40
local DEEPEST = 5 -- nodes below the site. A building that falls on the mouth of a cave is set in a pit with no way out
local JOB_SITES = {
  "group:cauldron",
  "mcl_barrels:barrel_closed",
  "mcl_blast_furnace:blast_furnace",
  "mcl_brewing:stand_000",
  "mcl_cartography_table:cartography_table",
  "mcl_composters:composter",
  "mcl_fletching_table:fletching_table",
  "mcl_grindstone:grindstone",
  "mcl_lectern:lectern",
  "mcl_loom:loom",
  "mcl_smithing_table:table",
  "mcl_smoker:smoker",
  "mcl_stonecutter:stonecutter",
}

local function roughness(x, z)
  local low, high = math.huge, -math.huge
  for dx = -60, 60, 20 do
    for dz = -60, 60, 20 do
      local y = core.get_spawn_level(x + dx, z + dz)
      if not y or y < 4 then
        return math.huge
      end
      low, high = math.min(low, y), math.max(high, y)
    end
  end
  return high - low
end

-- The middle of the most level of some map chunks on dry land.
local function choose_site()
  local best, least = nil, math.huge
  for x = -1592, 1608, 80 do
    for z = -1592, 1608, 80 do
      local rough = roughness(x, z)
      if rough < least then
        best, least = vector.new(x, core.get_spawn_level(x, z), z), rough
      end
    end
  end
  checks.say("      the site is %s, where the land rises and falls by %d nodes", core.pos_to_string(best), least)
  return best
end

local function with(name, replacement, action, ...)
  local original = core[name]
  core[name] = replacement
  action(...)
  core[name] = original
end

local function command_a_village(site)
  local tool = core.registered_items["mcl_villages:tool"]
  local function player()
    return {
      get_pos = function()
        return site
      end,
    }
  end
  math.randomseed(tonumber(core.settings:get("fixed_map_seed")))
  if tool then
    with("check_player_privs", player, tool.on_place, ItemStack(), player(), { under = site })
  else
    with("get_player_by_name", player, core.registered_chatcommands.spawnstruct.func, "founder", "village")
  end
end

local function heads_of_beds(min, max)
  local beds = {}
  for _, pos in ipairs(core.find_nodes_in_area(min, max, "group:bed")) do
    beds[#beds + 1] = core.get_node(pos).name:find("_top$") and pos or nil
  end
  return beds
end

-- There are more villagers than beds, so each starts on the nearest free place that its bed leads to.
local function share_out(beds, jobs)
  local agent, taken, villagers = walkers.agent(), {}, {}
  for i = 1, COUNT do
    local bed, start = beds[(i - 1) % #beds + 1], nil
    for _, spot in ipairs(assert(agent:spots(bed:offset(0, 1, 0), 6, nil, { count = COUNT, reachable = true }))) do
      local hash = core.hash_node_position(spot)
      if not (start or taken[hash]) then
        taken[hash], start = true, vector.new(agent:find(spot, spot):position(1))
      end
    end
    villagers[i] = { start = assert(start, "no room by a bed"), bed = bed, job = jobs[(i - 1) % #jobs + 1] }
  end
  return villagers
end

checks.it("the game generates a village", function()
  local site = choose_site()
  local min, max = site:offset(-RADIUS, -14, -RADIUS), site:offset(RADIUS, 24, RADIUS)
  checks.emerge(min, max:offset(0, 30, 0))
  local were_there = {} -- in mines and ruins
  for _, pos in ipairs(core.find_nodes_in_area(min, max, JOB_SITES)) do
    were_there[core.hash_node_position(pos)] = true
  end
  command_a_village(site)
  checks.emerge(min, max)
  checks.activate(min, max)
  local seconds = 0
  while seconds < 4 do -- for the game's own timers
    seconds = seconds + coroutine.yield()
  end
  walkers.remove_other_entities()
  local beds, jobs = heads_of_beds(min, max), {}
  for _, pos in ipairs(core.find_nodes_in_area(min, max, JOB_SITES)) do
    if pos.y < site.y - DEEPEST and not were_there[core.hash_node_position(pos)] then
      checks.say("      the job site at %s is left out, since it was built in a pit", core.pos_to_string(pos))
    elseif not were_there[core.hash_node_position(pos)] then
      jobs[#jobs + 1] = pos
    end
  end
  local bell, doors =
    core.find_nodes_in_area(min, max, "mcl_bells:bell")[1], core.find_nodes_in_area(min, max, "group:door")
  checks.say("      %d beds, %d job sites and %d doors", #beds, #jobs, #doors / 2)
  assert(bell and #beds >= 5 and #jobs >= 3, "the village is too small")
  local village = { min = min, max = max, bell = bell, villagers = share_out(beds, jobs) }
  assert(core.safe_file_write(core.get_worldpath() .. "/village.lua", core.serialize(village)))
end)
