-- Through open air in 26 directions, and in and out of water.
local parts = require("voxelpath.movement._parts")

local SPLASH_PACE = 2.25

---@return table
return function()
  local moves, wet = {}, { swept = parts.OPEN_OR_LIQUID }
  parts.add_flight(moves, { when = { swept = "open" } }, 1)
  parts.add_flight(moves, { when = wet, into = { "swim", "dive" } }, SPLASH_PACE)
  parts.add_flight(moves, { when = wet, from = { "swim", "dive" } }, SPLASH_PACE)
  return { where = { body = "open" }, moves = moves }
end
