-- `make demo`: three kinds of NPC cross real terrain, the world changes, and they ask again.
local terrain = require("bench.terrain")
local viewer = require("voxelpath.viewer")
local vp = require("voxelpath")

local page = arg[1] or "demo.html"
local KINDS = {
  { name = "walker", can = { "walk", "fall" } },
  { name = "swimmer", can = { "walk", "fall", "wade", "swim" } },
  { name = "digger", can = { "walk", "fall", "dig" }, materials = { diggable = { dig = 0.5 } } },
}

local function timed(work, ...)
  local start = os.clock()
  local result, reason = work(...)
  return 1000 * (os.clock() - start), result, reason
end

local land = terrain.read(terrain.JUNGLE, { 80, -16, 96 }, { 239, 47, 255 })
local world = vp.world({ materials = land.materials, background = "void" })
local loading = timed(world.set_area, world, land.min, land.max, land.data, land.palette)
print(("Loaded %d x %d x %d cells of jungle in %.1f ms."):format(land.size[1], land.size[2], land.size[3], loading))

local agents = {}
for _, kind in ipairs(KINDS) do
  agents[kind.name] = world:agent({ can = kind.can, materials = kind.materials })
end
local from, to = agents.walker:nearest({ 110, 4, 200 }, 16), agents.walker:nearest({ 190, 4, 120 }, 16)

local function send_all()
  local paths = {}
  print("  agent       cost  steps  edits   first ask   asked again")
  for _, kind in ipairs(KINDS) do
    local agent = agents[kind.name]
    local first, path, reason = timed(agent.find, agent, from, to)
    if path then
      local row = "  %-8s %7.1f %6d %6d %8.2f ms %10.3f ms"
      print(row:format(kind.name, path.cost, #path, #path:edits(), first, (timed(agent.find, agent, from, to))))
      paths[kind.name] = path
    else
      print(("  %-8s no path: %s"):format(kind.name, reason))
    end
  end
  return paths
end

print(("\nFrom (%d, %d, %d) to (%d, %d, %d):"):format(from.x, from.y, from.z, to.x, to.y, to.z))
local held = send_all()

world:fill({ 170, -4, 140 }, { 228, 12, 141 }, "default:stone")
print("\nA stone wall goes up across the way.")
for _, kind in ipairs(KINDS) do
  local valid, step = held[kind.name]:valid()
  print(("  The %s's path %s."):format(kind.name, valid and "still holds" or "is broken at step " .. step))
end
print()

local trees = { "default:jungleleaves", "default:jungletree" } -- they would hide the paths; the page can show them
assert(viewer.write(world, page, { agents = agents, paths = send_all(), title = "voxelpath demo", hide = trees }))
print(("\nOpen %s in a browser to see the terrain, the regions and the paths."):format(page))
