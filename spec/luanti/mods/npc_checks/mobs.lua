local function register(name, half_width, height)
  mobs:register_mob("npc_checks:" .. name, {
    type = "monster",
    attack_type = "dogfight",
    pathfinding = 1,
    reach = 2,
    damage = 0,
    view_range = 30,
    attack_patience = 90,
    walk_velocity = 2,
    run_velocity = 2.5,
    lifetimer = 30000,
    collisionbox = { -half_width, 0, -half_width, half_width, height, half_width },
    visual = "sprite",
    textures = { { "player.png" } },
  })
end
register("hound", 0.3, 1.7)
register("ogre", 0.7, 2.7)
core.register_entity("npc_checks:bait", { initial_properties = { static_save = false } })

-- The wall has a hole of one node by the straight line, which the engine's find_path would send any mob at.
local function walled_yard()
  local at, fill = checks.plot(14, 14)
  checks.activate(at(-2, 0, -2), at(16, 5, 16))
  fill(-1, 1, -1, 15, 4, 15, "default:stone")
  fill(0, 1, 0, 14, 4, 14, "air")
  fill(7, 1, 0, 7, 4, 8, "default:stone")
  fill(7, 1, 3, 7, 1, 3, "air")
  return at, fill
end

checks.it("a mobs_redo mob gets around a wall, past a hole that it does not fit through", function()
  local at = walled_yard()
  -- Today's mobs_redo asks for no path while it can see its target through the hole.
  local bait = core.add_entity(at(11, 1, 1), "npc_checks:bait")
  local mob = core.add_entity(at(3, 0.6, 1), "npc_checks:hound"):get_luaentity()
  local asked, way = 0, mob.path.way
  checks.within(90, function()
    asked, way = asked + (mob.path.way and mob.path.way ~= way and 1 or 0), mob.path.way
    mob:do_attack(bait)
    return vector.distance(mob.object:get_pos(), bait:get_pos()) < 2.5
  end, function()
    return ("it is at %s after %d paths"):format(core.pos_to_string(mob.object:get_pos() - at(0, 0, 0), 1), asked)
  end)
  assert(asked > 0)
  mob.object:remove()
end)

checks.it("mobs_redo's hook goes by each mob's real size", function()
  local at, fill = walled_yard()
  fill(7, 1, 3, 7, 3, 3, "air")
  local function farthest_z(name)
    local mob, z = core.add_entity(at(3, 0.6, 3), "npc_checks:" .. name):get_luaentity(), nil
    for _, point in ipairs(voxelpath.mob_path(at(3, 1, 3), at(11, 1, 3), mob, 0.1) or {}) do
      z = math.max(z or 0, point.z - at(0, 0, 0).z)
    end
    mob.object:remove()
    return z
  end
  checks.equal(3, farthest_z("hound"))
  assert(farthest_z("ogre") >= 9.5)
  fill(7, 1, 9, 7, 4, 13, "default:stone")
  checks.equal(nil, farthest_z("ogre"))
end)

if core.get_modpath("creatura") then
  creatura.register_mob("npc_checks:creature", {
    hitbox = { width = 0.3, height = 1.7 },
    max_health = 10,
    speed = 2.5,
    turn_rate = 12,
    textures = { "player.png" },
    animations = {},
    utility_stack = {},
    static_save = false,
  })
  for _, method in ipairs({ "creatura:pathfind", "creatura:pathfind_theta" }) do
    checks.it("a creatura mob gets round the same wall by " .. method, function()
      local at = walled_yard()
      local mob = core.add_entity(at(3, 0.6, 3), "npc_checks:creature"):get_luaentity()
      coroutine.yield()
      checks.within(60, function()
        mob:move_to(at(11, 1, 3), method, 1)
        return vector.distance(mob.object:get_pos(), at(11, 1, 3)) < 1.5
      end, function()
        return "it is at " .. core.pos_to_string(mob.object:get_pos() - at(0, 0, 0), 1)
      end)
      mob.object:remove()
    end)
  end
end
