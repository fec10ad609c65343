local it, equal, map = checks.it, checks.equal, voxelpath.map

local LOPSIDED = { -0.5, -0.375, -0.25, 0.125, 0.25, 0.4375 }
local SHAPES = {
  facedir = { 24, { type = "fixed", fixed = LOPSIDED } },
  colorfacedir = { 56, { type = "fixed", fixed = LOPSIDED } },
  colorwallmounted = { 6, { type = "fixed", fixed = LOPSIDED } },
  wallmounted = { 6, { type = "wallmounted", wall_side = LOPSIDED, wall_top = { -0.25, 0, -0.5, 0.5, 0.5, 0.25 } } },
  leveled = { 64, { type = "leveled", fixed = { -0.5, -0.5, -0.5, 0.5, 0, 0.25 } } },
}
for kind, shape in pairs(SHAPES) do
  local box = shape[2]
  core.register_node("map_checks:" .. kind, { paramtype2 = kind, node_box = box, selection_box = box, leveled = 8 })
end
-- The engine holds only `leveled` to this, and not a level in param2.
core.override_item("map_checks:leveled", { leveled_max = 32 })
core.register_node("map_checks:thorns", { walkable = false, _voxelpath = { hazard = true, tags = { "prickly" } } })
core.register_node("map_checks:road", { groups = { paved = 1 } })
core.register_node("map_checks:late", {})
core.register_on_mods_loaded(function()
  core.override_item("map_checks:late", { damage_per_second = 1 })
end)
voxelpath.override_node("group:paved", { cost = 0.5 })

local walker = voxelpath.agent()
local villager = voxelpath.agent({ can = { "walk", "fall", "door", "climb" }, height = 1.75 })

local function material_at(pos)
  walker:region_at(pos)
  return map:materials()[map:get(pos)]
end

it("takes materials from the registered nodes", function()
  local materials = map:materials()
  assert(materials["default:stone"].solid and not materials["default:stone"].boxes)
  assert(materials["default:water_flowing"].liquid and not materials["default:water_flowing"].hazard)
  assert(materials["default:lava_source"].liquid and materials["default:lava_source"].hazard)
  assert(materials["default:ladder_wood"].climb and not materials["default:ladder_wood"].solid)
  assert(materials["default:sand"].loose and not materials["default:dirt"].loose)
  assert(materials["default:dirt"].dig < materials["default:stone"].dig)
  assert(materials["default:stone"].dig < materials["default:obsidian"].dig)
  assert(not materials["default:chest_locked"].dig and not materials["default:cloud"].dig)
  assert(materials["doors:door_wood_a"].door and not materials["doors:door_wood_c"].door)
  assert(materials["doors:gate_wood_closed"].door and not materials["doors:gate_wood_open"].door)
  assert(not materials["doors:door_steel_a"].door)
  assert(materials["doors:trapdoor"].door and not materials["doors:trapdoor_open"].door)
  assert(not materials["doors:trapdoor_steel"].door)
  assert(materials["map_checks:late"].hazard)
end)

it("turns collision boxes by param2 as the engine's ray casts do", function()
  local pos = checks.plot(0, 0)(0, 5, 0)
  for kind, shape in pairs(SHAPES) do
    for param2 = 0, shape[1] - 1 do
      core.set_node(pos, { name = "map_checks:" .. kind, param2 = param2 })
      local box = material_at(pos).boxes[1]
      local middle = vector.offset(pos, (box[1] + box[4]) / 2, (box[2] + box[5]) / 2, (box[3] + box[6]) / 2)
      for face = 1, 6 do
        local axis, outside = ({ "x", "y", "z" })[(face - 1) % 3 + 1], vector.copy(middle)
        outside[axis] = outside[axis] + (face > 3 and 2 or -2)
        local hit = core.raycast(outside, middle, false):next()
        local error = hit and math.abs(hit.intersection_point[axis] - pos[axis] - box[face])
        assert(hit and error < 0.01, ("%s with param2 %d, face %d"):format(kind, param2, face))
      end
    end
  end
end)

it("walks up a stair from its low side only, and not through a fence", function()
  local at, fill = checks.plot(6, 0)
  local stepper = voxelpath.agent({ jump = 0 })
  fill(4, 1, 0, 6, 1, 0, "default:stone")
  for param2 = 0, 3 do
    fill(3, 1, 0, 3, 1, 0, "stairs:stair_wood", param2)
    equal(param2 == 1, stepper:find(at(0, 1, 0), at(6, 2, 0)) ~= nil)
  end
  fill(1, 1, 0, 1, 1, 0, "default:fence_wood")
  equal(nil, (stepper:find(at(0, 1, 0), at(2, 1, 0))))
end)

it("finds a turned node by its name in the first search that reads one", function()
  local at, fill = checks.plot(30, 0)
  fill(30, 1, 0, 30, 1, 0, "stairs:stair_brick", 3)
  equal(29, walker:find(at(0, 1, 0), voxelpath.goal.material("stairs:stair_brick", 40)).cost)
end)

it("lets a mod override a node or a group, in its definition or at any time", function()
  local at, fill = checks.plot(6, 0)
  fill(0, 0, 0, 6, 0, 0, "map_checks:road")
  equal(3, walker:find(at(0, 1, 0), at(6, 1, 0)).cost)
  fill(3, 1, 0, 3, 1, 0, "map_checks:thorns")
  equal(nil, (walker:find(at(0, 1, 0), at(6, 1, 0))))
  assert(voxelpath.agent({ materials = { prickly = { hazard = false } } }):find(at(0, 1, 0), at(6, 1, 0)))
  voxelpath.override_node("map_checks:thorns", { hazard = false })
  assert(walker:find(at(0, 1, 0), at(6, 1, 0)))
  checks.raises("hazzard", voxelpath.override_node, "map_checks:thorns", { hazzard = true })
  checks.raises("not a node", voxelpath.override_node, "map_checks:nothing", {})
end)

it("takes dig times from an agent's tool", function()
  local at, fill = checks.plot(6, 0)
  fill(3, 1, 0, 3, 4, 0, "default:stone")
  local function cost(tool)
    local path = voxelpath.agent({ can = { "walk", "dig" }, tool = tool }):find(at(0, 1, 0), at(6, 1, 0))
    return path and path.cost
  end
  assert(cost("default:pick_diamond") < cost("default:pick_wood"))
  equal(nil, cost("default:shovel_wood"))
  checks.raises("not a registered item", cost, "default:spoon")
end)

it("notices doors and gates opening and shutting, whichever way they face", function()
  local at, fill = checks.plot(6, 0)
  local from, to = at(0, 1, 0), at(6, 1, 0)
  fill(3, 3, 0, 3, 5, 0, "default:stone")
  for _, param2 in ipairs({ 1, 3 }) do
    fill(3, 1, 0, 3, 1, 0, "doors:door_wood_a", param2)
    fill(3, 2, 0, 3, 2, 0, "doors:hidden", param2)
    equal(nil, (walker:find(from, to)))
    equal("open", villager:find(from, to):edits()[1].action)
    doors.get(at(3, 1, 0)):open()
    assert(walker:find(from, to))
    equal(0, #villager:find(from, to):edits())
    doors.get(at(3, 1, 0)):close()
    equal(nil, (voxelpath.agent({ can = { "fly" }, height = 0.5 }):find(from, to, { within = { from, at(6, 3, 0) } })))
  end
  fill(3, 1, 0, 3, 1, 0, "doors:gate_wood_closed", 1)
  equal(nil, (walker:find(from, to)))
  equal("open", villager:find(from, to):edits()[1].action)
  fill(3, 1, 0, 3, 1, 0, "doors:gate_wood_open", 1)
  assert(walker:find(from, to))
end)
