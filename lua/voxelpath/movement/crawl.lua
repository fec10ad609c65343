-- Over floors, walls and ceilings, never losing hold of a solid.
local crawling = require("voxelpath.movement._crawling")

local WHERE = { body = "open", all = { crawling.HOLDING } }
local WET_TYPES = { "wade", "swim", "dive", "crawl_wet" }

---@param agent voxelpath.AgentFields
---@return table
return function(agent)
  local moves = {}
  for _, ends in ipairs({ {}, { from = WET_TYPES }, { into = WET_TYPES } }) do
    crawling.add_moves(moves, ends, agent)
  end
  crawling.add_slopes(moves, {}, agent, WHERE, "open")
  return { where = WHERE, moves = moves }
end
