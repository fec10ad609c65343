local it, equal, map = checks.it, checks.equal, voxelpath.map
local walker = voxelpath.agent({ jump = 0 })
local STONE = { name = "default:stone" }

-- A walkway one node wide that both the map's world and find_path's have read.
local function walkway()
  local at, fill = checks.plot(20, 0)
  local function is_open()
    local found = walker:find(at(0, 1, 0), at(20, 1, 0)) ~= nil
    return found, voxelpath.find_path(at(0, 1, 0), at(20, 1, 0), 4, 0, 0) ~= nil
  end
  local function expect(open)
    local for_walker, for_find_path = is_open()
    equal(open, for_walker)
    equal(open, for_find_path)
  end
  expect(true)
  return at, expect, is_open, fill
end

local function write_with_manip(pos, name)
  local manip = core.get_voxel_manip(pos, pos)
  manip:set_node_at(pos, { name = name })
  manip:write_to_map()
end

local WRITERS = {
  set_node = function(pos)
    core.set_node(vector.offset(pos, 0.4, -0.5, -0.4), STONE)
  end,
  add_node = function(pos)
    core.add_node(pos, STONE)
  end,
  swap_node = function(pos)
    core.swap_node(pos, STONE)
  end,
  bulk_set_node = function(pos)
    core.bulk_set_node({ pos }, STONE)
  end,
  remove_node = function(pos)
    core.remove_node(vector.offset(pos, 0, -1, 0))
  end,
  ["a player's dig"] = function(pos)
    core.dig_node(vector.offset(pos, 0, -1, 0))
  end,
  ["a player's placement"] = function(pos)
    core.place_node(pos, STONE)
  end,
  VoxelManip = function(pos)
    write_with_manip(pos, "default:stone")
  end,
  ["a schematic from a table"] = function(pos)
    core.place_schematic(pos, { size = vector.new(1, 1, 1), data = { STONE } })
  end,
  ["a turned and centred schematic from a file"] = function(pos)
    local file = core.get_modpath("default") .. "/schematics/apple_tree.mts"
    core.place_schematic(vector.offset(pos, 0, -1, 0), file, "90", nil, true, "place_center_x, place_center_z")
  end,
  spawn_tree = function(pos)
    local tree = { axiom = "TTT", trunk = "default:tree", leaves = "default:leaves", trunk_type = "single" }
    tree.angle, tree.iterations, tree.random_level = 30, 2, 0
    core.spawn_tree(pos, tree)
  end,
  delete_area = function(pos)
    core.delete_area(pos, pos)
  end,
}
local names = {}
for name in pairs(WRITERS) do
  names[#names + 1] = name
end
table.sort(names)
for _, name in ipairs(names) do
  it("notices " .. name .. " in the same step", function()
    local at, expect = walkway()
    WRITERS[name](at(12, 1, 0))
    expect(false)
  end)
end

it("notices flowing liquid", function()
  local at, _, is_open, fill = walkway()
  fill(12, 3, 0, 12, 3, 0, "default:water_source")
  equal(true, (is_open()))
  checks.within(10, function()
    return core.get_node(at(12, 2, 0)).name ~= "air"
  end)
  equal("default:water_flowing", map:get(at(12, 2, 0)))
  equal(false, (is_open()))
  core.delete_area(at(-4, -8, -4), at(20, 8, 4))
end)

it("notices falling sand", function()
  local at, expect, _, fill = walkway()
  checks.activate(at(12, 0, 0), at(12, 5, 0))
  fill(12, 5, 0, 12, 5, 0, "default:sand")
  core.check_for_falling(at(12, 5, 0))
  equal("air", map:get(at(12, 5, 0)))
  expect(true)
  checks.within(10, function()
    return core.get_node(at(12, 1, 0)).name == "default:sand"
  end)
  expect(false)
end)

local FAR = vector.new(-4000, 0, 0)
core.register_on_generated(function(min, max)
  if FAR.x >= min.x and FAR.x <= max.x and FAR.z >= min.z and FAR.z <= max.z and FAR.y >= min.y and FAR.y <= max.y then
    local manip = core.get_mapgen_object("voxelmanip")
    for x = 0, 5 do
      manip:set_node_at(vector.offset(FAR, x, 0, 0), STONE)
    end
    manip:write_to_map()
  end
end)

it("takes what is not generated for unloaded, and notices its generation", function()
  local from, to = vector.offset(FAR, 0, 1, 0), vector.offset(FAR, 5, 1, 0)
  equal("unloaded", select(2, walker:find(from, to)))
  local sky = vector.offset(FAR, 0, 1000, 0)
  equal("unloaded", select(2, walker:find(sky, sky)))
  checks.emerge(from, to)
  checks.emerge(sky, sky)
  equal(5, walker:find(from, to).cost)
  equal("air", map:get(sky))
end)

it("rebuilds nothing for a change that does not matter to movement", function()
  local at, expect = walkway()
  expect(true) -- a query that comes again builds a little more
  local before = voxelpath.stats()
  core.set_node(at(5, 0, 0), { name = "default:dirt" })
  core.set_node(at(6, 1, 0), { name = "default:grass_1" })
  core.get_meta(at(7, 0, 0)):set_string("note", "nothing")
  write_with_manip(at(8, 0, 0), "default:desert_stone")
  expect(true)
  equal("default:desert_stone", map:get(at(8, 0, 0)))
  equal(before.map.chunk_builds, voxelpath.stats().map.chunk_builds)
  equal(before.find_path.chunk_builds, voxelpath.stats().find_path.chunk_builds)
end)

it("notices a write to more blocks than it compares at once", function()
  local at = checks.plot(60, 60)
  local function cost()
    return walker:find(at(0, 1, 0), at(60, 1, 60), { exact = true }).cost
  end
  walker:prepare(at(0, 0, 0), at(60, 1, 60))
  local before, manip = cost(), VoxelManip(at(0, 0, 0), at(60, 1, 60))
  for x = 1, 60 do
    manip:set_node_at(at(x, 1, 58), STONE)
  end
  manip:write_to_map()
  assert(cost() > before + 20)
end)

it("catches up with a mod that kept the engine's own set_node, or is told by it", function()
  local at, expect, is_open = walkway()
  zz_early.set_node(at(12, 1, 0), STONE)
  expect(true)
  voxelpath.changed(at(12, 1, 0))
  expect(false)
  zz_early.set_node(at(12, 1, 0), { name = "air" })
  checks.within(40, is_open)
end)
