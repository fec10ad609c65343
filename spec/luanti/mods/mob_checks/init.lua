-- Who finds a mob's path, without the mod `pathfinder` or with the setting off.
mobs:register_mob("mob_checks:ogre", {
  type = "monster",
  pathfinding = 1,
  collisionbox = { -0.7, 0, -0.7, 0.7, 2.7, 0.7 },
  visual = "sprite",
  textures = { { "player.png" } },
})
core.register_entity("mob_checks:bait", { initial_properties = { static_save = false } })

local is_on = core.settings:get_bool("voxelpath.mobs_redo", true)

checks.it(
  is_on and "a wide mob is led round a narrow gap" or "the engine leads a wide mob into a narrow gap",
  function()
    local at, fill = checks.plot(14, 14)
    checks.activate(at(0, 0, 0), at(14, 5, 14))
    fill(7, 1, 0, 7, 4, 8, "default:stone")
    fill(7, 1, 5, 7, 4, 5, "air")
    local mob, engine = core.add_entity(at(3, 0.6, 2), "mob_checks:ogre"):get_luaentity(), core.find_path
    mob.attack = core.add_entity(at(11, 1, 2), "mob_checks:bait")
    for _ = 1, 2 do -- an older one sets its switches at the first call
      mob.path.stuck_timer, mob.path.lastpos = 60, at(3, 1, 2)
      mob:smart_mobs(at(3, 1, 2), at(11, 1, 2), 8, 0.1)
    end
    local farthest = 0
    for _, point in ipairs(mob.path.way) do
      farthest = math.max(farthest, point.z - at(0, 0, 0).z)
    end
    checks.equal(is_on and 9.5 or 5, farthest)
    checks.equal(engine, core.find_path)
  end
)
