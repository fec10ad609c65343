-- Crawling with some of the body in a liquid. `crawl` has the moves between the two.
local crawling = require("voxelpath.movement._crawling")
local parts = require("voxelpath.movement._parts")

local WHERE = { body = parts.OPEN_OR_LIQUID, part = parts.SAFE_LIQUID, all = { crawling.HOLDING } }

---@param agent voxelpath.AgentFields
---@return table
return function(agent)
  local moves, shared = {}, { action = "crawl" }
  crawling.add_moves(moves, shared, agent)
  crawling.add_slopes(moves, shared, agent, WHERE, parts.OPEN_OR_LIQUID)
  return { where = WHERE, moves = moves, drains = parts.submerged(agent) }
end
