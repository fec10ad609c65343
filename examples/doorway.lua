-- Two groups take turns at a door. With a file name, it draws their first five seconds.
local vp = require("voxelpath")

local DT, SPEED, LENGTH, WIDTH, SCALE = 0.05, 4, 27, 11, 26
local WALL, DOOR = 13, 5

local world = vp.world({ materials = { stone = { solid = true } } })
world:fill({ 0, 0, 0 }, { LENGTH - 1, 0, WIDTH - 1 }, "stone")
world:fill({ WALL, 1, 0 }, { WALL, 3, WIDTH - 1 }, "stone")
world:fill({ WALL, 1, DOOR }, { WALL, 2, DOOR }, "air")

local villager, crowd, npcs = world:agent({ width = 0.6, height = 1.8 }), world:crowd(), {}
for i = 0, 11 do
  local goes_east, z = i % 2 == 0, math.floor(i / 2) * 2
  local path = assert(villager:find({ goes_east and 3 or LENGTH - 1, 1, z }, { goes_east and LENGTH - 1 or 0, 1, z }))
  local follower = vp.follower(path, { crowd = crowd, speed = SPEED })
  npcs[i + 1] = { x = path:position(1), z = z, follower = follower, colour = goes_east and "#d9730d" or "#2b6cb0" }
  npcs[i + 1].trail = {}
end

local function draw(file_name)
  local file = assert(io.open(file_name, "w"))
  local function write(format, ...)
    assert(file:write(format:format(...), "\n"))
  end
  local function box(x, z, width, depth, colour)
    write('<rect x="%.2f" y="%.2f" width="%g" height="%g" fill="%s"/>', x, z, width, depth, colour)
  end
  local frame = '<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" viewBox="-0.5 -0.5 %d %d">'
  write(frame, LENGTH * SCALE, WIDTH * SCALE, LENGTH, WIDTH)
  box(-0.5, -0.5, LENGTH, WIDTH, "#f4f1ea")
  box(WALL - 0.5, -0.5, 1, DOOR, "#555")
  box(WALL - 0.5, DOOR + 0.5, 1, WIDTH - DOOR - 1, "#555")
  for _, npc in ipairs(npcs) do
    local line = '<polyline points="%s" fill="none" stroke="%s" stroke-width="0.06" opacity="0.5"/>'
    write(line, table.concat(npc.trail, " "), npc.colour)
    box(npc.x - 0.3, npc.z - 0.3, 0.6, 0.6, npc.colour)
  end
  write("</svg>")
  assert(file:close())
end

local arrived, ticks = 0, 0
while arrived < #npcs and ticks < 2000 do
  ticks, arrived = ticks + 1, 0
  crowd:update(DT)
  for _, npc in ipairs(npcs) do
    local state, x, _, z = npc.follower:update(npc.x, 0.5, npc.z, DT)
    if state == "moving" then
      local share = math.min(1, SPEED * DT / math.sqrt((x - npc.x) ^ 2 + (z - npc.z) ^ 2))
      npc.x, npc.z = npc.x + (x - npc.x) * share, npc.z + (z - npc.z) * share
      table.insert(npc.trail, ("%.2f,%.2f"):format(npc.x, npc.z))
    end
    arrived = arrived + (state == "arrived" and 1 or 0)
  end
  if ticks == 100 and arg[1] then
    draw(arg[1])
  end
end
print(("%d of %d got through in %.0f seconds"):format(arrived, #npcs, ticks * DT))
