local ORIGIN = vector.new(20, 8, -200)
local MUST_HAVE_DONE = { woodcutter = "walk", miner = "dig", weaver = "swim", picker = "walk" }

local function is_in_the_yard(pos)
  local x, z = pos.x - ORIGIN.x, pos.z - ORIGIN.z
  return pos.y == ORIGIN.y + 1 and x >= 6 and x <= 15 and z < 19
end

-- Drops a pillar on the path a few steps ahead of a villager, and takes it away again later.
local function obstruct(villager)
  local path, step = villager.driver:path()
  local pos = path and step + 3 <= #path and vector.new(path:step(step + 3))
  if not (pos and is_in_the_yard(pos)) or #core.get_objects_inside_radius(pos, 1.8) > 0 then
    return false
  end
  checks.fill(pos, pos:offset(0, 1, 0), "default:obsidian")
  core.after(4, checks.fill, pos, pos:offset(0, 1, 0), "air")
  return true
end

local function report(villagers)
  local lines = {}
  for _, villager in ipairs(villagers) do
    local where = core.pos_to_string(villager.object:get_pos() - ORIGIN, 1)
    lines[#lines + 1] = villager.errands == 0 and ("%s %s at %s"):format(villager.trade, villager.doing, where) or nil
  end
  return table.concat(lines, "; ")
end

checks.it("the village's ten NPCs finish their errands while the map is edited under them", function()
  local min, max = ORIGIN:offset(-13, -7, -1), ORIGIN:offset(26, 9, 30)
  checks.emerge(min:subtract(16), max:add(16))
  checks.activate(min, max)
  local villagers, done, tick, pillars, shown = village.found(ORIGIN, "mayor"), {}, 0, 0, false
  checks.equal(10, #villagers)
  checks.within(100, function()
    tick = tick + 1
    pillars = pillars + (tick < 400 and obstruct(villagers[tick % 10 + 1]) and 1 or 0)
    for _, villager in ipairs(villagers) do
      done[villager.trade .. " " .. tostring(villager.doing)] = true
      done[tostring(villager.doing)] = true
    end
    local _, text = core.registered_chatcommands.voxelpath.func("viewer", "paths " .. core.pos_to_string(ORIGIN))
    shown = shown or text:find(": 10%.") ~= nil
    return report(villagers) == ""
  end, function()
    return report(villagers)
  end)
  checks.say("      %d steps of the server, %d pillars dropped on their paths", tick, pillars)
  for trade, action in pairs(MUST_HAVE_DONE) do
    assert(done[trade .. " " .. action], trade .. " never did: " .. action)
  end
  assert(done.open, "no door was opened")
  assert(#core.find_nodes_in_area(ORIGIN:offset(-7, 0, 0), ORIGIN:offset(-5, 0, 29), "default:wood") >= 3, "no bridge")
  assert(pillars >= 5, "too few edits")
  assert(shown, "/voxelpath paths never showed all ten")
end)
