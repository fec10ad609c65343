local measure = require("bench.lib.measure")
local report = require("bench.lib.report")
local vp = require("voxelpath")

local FILE, ROUNDS = "build/bench/world.saved", 3

local function on_terrain(land)
  local preparing, saving, opening = math.huge, math.huge, math.huge
  for _ = 1, ROUNDS do
    local world = land:world()
    local agent = world:agent({})
    preparing = math.min(preparing, (measure.wall(agent.prepare, agent, land.min, land.max)))
    local save_time, saved = measure.wall(world.save, world, FILE)
    local open_time, opened = measure.wall(vp.open, FILE)
    assert(saved and opened, "could not save and open " .. FILE)
    saving, opening = math.min(saving, save_time), math.min(opening, open_time)
    local trip = land:trips(200, 1)[1]
    measure.finder(opened:agent({}))(trip)
    land:checked_cost(trip)
    world:close()
    opened:close()
  end
  report.figure("prepare: milliseconds", 1000 * preparing)
  report.speedup("save", "prepare", preparing / saving, 1)
  report.speedup("open", "prepare", preparing / opening, 1)
  report.figure("the file: bytes a cell", require("lfs").attributes(FILE, "size") / #land.data)
  os.remove(FILE)
end

return { title = "saving and opening a whole world", on_terrain = on_terrain }
