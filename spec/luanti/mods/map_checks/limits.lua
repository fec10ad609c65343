local it, equal = checks.it, checks.equal

local claims = {}
local is_protected = core.is_protected
function core.is_protected(pos, name)
  for _, claim in ipairs(claims) do
    if name ~= claim.owner and VoxelArea:new({ MinEdge = claim.min, MaxEdge = claim.max }):containsp(pos) then
      return true
    end
  end
  return is_protected(pos, name)
end

it("plans a digger's path around another player's land, and through its owner's", function()
  local at, fill = checks.plot(12, 20)
  fill(5, 1, 0, 7, 5, 20, "default:dirt")
  local claim = { min = at(0, -4, 0), max = at(12, 9, 15), owner = "landlord" }
  claims[1] = claim
  local digger = voxelpath.agent({ can = { "walk", "dig" } })
  local own = assert(voxelpath.find_for("landlord", digger, at(0, 1, 2), at(12, 1, 2)))
  local other = assert(voxelpath.find_for("visitor", digger, at(0, 1, 2), at(12, 1, 2)))
  assert(own:edits()[1].z <= claim.max.z)
  assert(#other:edits() > 0)
  for _, edit in ipairs(other:edits()) do
    assert(edit.z > claim.max.z)
  end
  claim.max = at(12, 9, 20)
  equal("protected", select(2, voxelpath.find_for("visitor", digger, at(0, 1, 2), at(12, 1, 2))))
  equal(0, #voxelpath.map:zones())
end)

it("keeps an agent to active blocks, as they come and go", function()
  local at = checks.plot(40, 0)
  local homebody = voxelpath.agent({ active = true })
  local function reason()
    return select(2, homebody:find(at(0, 1, 0), at(40, 1, 0)))
  end
  checks.activate(at(0, 0, 0), at(0, 0, 0))
  assert(homebody:find(at(0, 1, 0), at(8, 1, 0)))
  equal("unloaded", reason())
  assert(voxelpath.agent():find(at(0, 1, 0), at(40, 1, 0)))
  checks.activate(at(16, 0, 0), at(40, 0, 0))
  equal(nil, reason())
  core.forceload_free_block(at(20, 0, 0), true)
  checks.within(10, reason)
  equal("unloaded", reason())
end)

it("stays within its memory while it reads and follows edits to many times as much", function()
  local min, max = vector.new(2048, 2048, 2048), vector.new(2048 + 223, 2048 + 95, 2048 + 223)
  checks.emerge(min, max)
  local ids, data, random = {}, {}, PcgRandom(1)
  for name, def in pairs(core.registered_nodes) do
    ids[#ids + 1] = def.drawtype == "normal" and core.get_content_id(name) or nil
  end
  for i = 1, 4096 do
    data[i] = ids[random:next(1, #ids)]
  end
  local walker, most, blocks = voxelpath.agent(), 0, 0
  local area = VoxelArea:new({ MinEdge = min / 16, MaxEdge = (max / 16):floor() })
  for index in area:iterp(area.MinEdge, area.MaxEdge) do
    local corner = area:position(index) * 16
    walker:region_at(corner)
    local manip = VoxelManip(corner, corner)
    manip:set_data(data)
    manip:write_to_map(false)
    equal(core.get_node(corner).name, voxelpath.map:get(corner))
    most, blocks = math.max(most, voxelpath.stats().map.memory), blocks + 1
  end
  assert(blocks * 4096 > 4 * 2 ^ 20)
  assert(most < 4.2 * 2 ^ 20, most .. " bytes")
end)

it("shows regions and paths, and prints statistics, to those with the privilege", function()
  local at = checks.plot(6, 0)
  local command, particles, add_particle = core.registered_chatcommands.voxelpath, {}, core.add_particle
  local function run(...)
    particles = {}
    return select(2, command.func("viewer", table.concat({ ... }, " ")))
  end
  function core.add_particle(particle)
    particles[#particles + 1] = particle
    add_particle(particle)
  end
  assert(command.privs.voxelpath and core.registered_privileges.voxelpath)
  assert(run("stats"):find("map: [%d.]+ MB"))
  assert(run("path", core.pos_to_string(at(0, 1, 0)), core.pos_to_string(at(6, 1, 0))):find("^7 steps"))
  equal(7, #particles)
  equal("viewer", particles[1].playername)
  equal("Regions within 8 nodes: 1.", run("regions", core.pos_to_string(at(0, 1, 0))))
  equal(8, #particles)
  equal(false, (command.func("viewer", "path 1 2 nan")))
  core.add_particle = add_particle
end)
