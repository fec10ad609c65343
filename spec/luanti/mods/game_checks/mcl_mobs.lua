local it, nodes = checks.it, walkers.nodes

-- Mobs stand still unless a player is near.
local function add_mob(pos, name)
  local mob = core.add_entity(pos:offset(0, -0.45, 0), name):get_luaentity()
  function mob.player_in_active_range()
    return true
  end
  return mob
end

-- The wall has a hole of one node by the straight line, which the engine's find_path would send any mob at.
local function walled_yard()
  local at, fill = walkers.course(14, 14)
  fill(-1, 1, -1, 15, 4, 15, nodes.stone)
  fill(0, 1, 0, 14, 3, 14, "air")
  fill(7, 1, 0, 7, 3, 8, nodes.stone)
  fill(7, 1, 3, 7, 1, 3, "air")
  return at, fill
end

local function run_errand(at, mob, goal)
  local has_arrived = false
  checks.within(60, function()
    if not has_arrived and mob.state ~= "gowp" then
      mob._pf_last_failed = nil
      mob:gopath(goal, function()
        has_arrived = true
      end, true)
    end
    return has_arrived
  end, function()
    return "it is at " .. core.pos_to_string(mob.object:get_pos() - at(0, 0, 0), 1)
  end)
  mob.object:remove()
end

it("the game's own villager walks round a hole that it does not fit through", function()
  local at = walled_yard()
  run_errand(at, add_mob(at(3, 1, 3), "mobs_mc:villager"), at(11, 0, 3))
end)

it("the game's own villager still finds its way through a door", function()
  local at, fill = walled_yard()
  fill(7, 1, 9, 7, 3, 14, nodes.stone)
  walkers.put_door(at(7, 1, 9), nodes.door, 1, 1)
  run_errand(at, add_mob(at(3, 1, 3), "mobs_mc:villager"), at(11, 0, 3))
end)

it("the game's own zombie is given a way to its target that it fits", function()
  local at = walled_yard()
  local mob, farthest = add_mob(at(3, 1, 3), "mobs_mc:zombie"), 0
  mob.attack = core.add_entity(at(11, 0.5, 3), "walkers:dummy")
  function mob.check_timer()
    return true
  end
  for _ = 1, 2 do -- it sets its switches at the first call
    mob.path.lastpos, mob.path.stuck_timer = at(3, 1, 3), 60
    mob:smart_mobs(at(3, 1, 3), at(11, 0.5, 3), 8, 0.1)
  end
  for _, point in ipairs(mob.path.way) do
    farthest = math.max(farthest, point.z - at(0, 0, 0).z)
  end
  mob.object:remove()
  assert(farthest >= 9, "it was sent at the hole")
end)
