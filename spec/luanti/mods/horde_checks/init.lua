-- Two hundred solid zombies go after a target that walks round a yard, whose only way in is one open door.
local COUNT, NEEDED = 200, 190
local PATIENCE = 25 -- seconds in which none gets there
local REACH = 1.5 -- nodes from the target, at which a zombie has got there and is removed

local nodes, timed = walkers.nodes, walkers.share.timed
local by_field = core.settings:get_bool("horde_checks.field")
local zombie = walkers.agent()

local function build()
  local at, fill = walkers.course(56, 30)
  fill(40, 1, 7, 56, 3, 23, nodes.stone)
  fill(41, 1, 8, 55, 3, 22, "air")
  walkers.put_door(at(40, 1, 15), nodes.door, 2, 0)
  return at
end

checks.it(
  ("%d of %d zombies reach a moving target, %s"):format(NEEDED, COUNT, by_field and "by a field" or "each by chase"),
  function()
    local at, zombies, reached, seconds, latest = build(), {}, 0, 0, 0
    local function walk(time)
      return at(49 + 4 * math.cos(time * 0.4), 0.5, 15 + 4 * math.sin(time * 0.4))
    end
    local target = core.add_entity(walk(0), "walkers:dummy")
    walkers.share.start()
    local field = by_field and timed(zombie.field, zombie, walk(0):offset(0, 0.5, 0), { jobs = true, drift = 24 })
    for i = 0, COUNT - 1 do
      local npc = walkers.add(at(6 + math.floor(i / 14) * 2, 1, 2 + i % 14 * 2), zombie)
      timed(field and npc.driver.follow or npc.driver.chase, npc.driver, field or target)
      zombies[npc] = true
    end
    while reached < COUNT and seconds < latest + PATIENCE do
      seconds = seconds + coroutine.yield()
      local pos = walk(seconds)
      target:set_pos(pos)
      if field then
        timed(field.move, field, pos:offset(0, 0.5, 0))
      end
      for npc in pairs(zombies) do
        if vector.distance(npc.object:get_pos(), pos) <= REACH then
          zombies[npc], reached, latest = nil, reached + 1, seconds
          npc.object:remove()
        end
      end
    end
    checks.say("      %d of %d reached it, in %.0f s", reached, COUNT, latest)
    walkers.share.check()
    assert(reached >= NEEDED, reached < COUNT and "one is " .. walkers.describe((next(zombies))))
  end
)
