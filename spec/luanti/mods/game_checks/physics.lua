local it, equal, nodes = checks.it, checks.equal, walkers.nodes

-- A step that is longer than the one before it spoils a leap on 5.6, so this takes the best.
it("the driver's leaps are as high as it means them to be, with this engine's gravity", function()
  local at, fill = walkers.course(20, 0)
  for x = 2, 18, 4 do
    fill(x, 0, 0, x, 0, 0, "air")
  end
  local npc, apex, best = walkers.add(at(0, 1, 0), walkers.agent("leap")), 0, math.huge
  npc.driver:go(at(20, 1, 0))
  checks.within(60, function()
    local height = npc.object:get_pos().y - at(0, 0.5, 0).y
    if height < 0.01 and apex > 0.3 then
      apex, best = 0, math.min(best, math.abs(apex - 0.9))
    end
    apex = math.max(apex, height)
    return npc.state == "arrived"
  end, function()
    return walkers.describe(npc)
  end)
  assert(best < 0.07, "they are off by " .. best)
end)

it("the driver swims by liquid_move_physics, and not by liquidtype", function()
  local at, fill = walkers.course(10, 0)
  fill(2, -4, 0, 8, -4, 0, nodes.stone)
  fill(2, -3, 0, 8, 0, 0, "plain:gel")
  local swimmer = walkers.agent("swim")
  local npc = walkers.add(at(0, 1, 0), swimmer)
  equal("arrived", walkers.trip(npc, at(5, 0, 0)))
  fill(10, 1, 0, 10, 6, 0, "plain:mist")
  local faller = walkers.add(at(10, 5, 0), swimmer)
  checks.within(10, function()
    return faller.object:get_pos().y < at(10, 0.6, 0).y
  end)
  assert(npc.object:get_pos().y > at(5, -1.2, 0).y, "it sank")
end)

it("the driver is slow in a cobweb", function()
  local at, fill = walkers.yard(4, 0)
  fill(2, 1, 0, 2, 1, 0, "plain:web")
  local npc, speed = walkers.add(at(0, 1, 0), walkers.agent()), nil
  npc.driver:go(at(4, 1, 0))
  checks.within(20, function()
    speed = math.abs(npc.object:get_pos().x - at(2, 0, 0).x) < 0.45 and npc.object:get_velocity().x or speed
    return npc.state == "arrived"
  end, function()
    return walkers.describe(npc)
  end)
  assert(speed > 0 and speed < 1, speed)
end)

it("the driver works a door of a mod's own by its open and close", function()
  local at, fill = walkers.yard(6, 0)
  local function become(name)
    return function(pos, _, owner)
      equal("warden", owner)
      core.swap_node(pos, { name = name })
    end
  end
  voxelpath.override_node("game_checks:bars", { door = true, open = become("air"), close = become("game_checks:bars") })
  fill(3, 1, 0, 3, 2, 0, "game_checks:bars")
  fill(3, 3, 0, 3, 5, 0, nodes.stone)
  local npc = walkers.add(at(0, 1, 0), walkers.agent("door"), { owner = "warden", close_doors = true })
  equal("arrived", walkers.trip(npc, at(6, 1, 0)))
  checks.within(5, function()
    return #core.find_nodes_in_area(at(3, 1, 0), at(3, 2, 0), "game_checks:bars") == 2
  end)
end)
core.register_node("game_checks:bars", {})
