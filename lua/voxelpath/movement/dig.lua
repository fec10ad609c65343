-- Tunnels, stairs and shafts, dug only where nothing can flow or fall in.
local digging = require("voxelpath.movement._digging")
local parts = require("voxelpath.movement._parts")

---@param agent voxelpath.AgentFields
---@return table
return function(agent)
  local moves = {}
  local shared = { from = "any", into = { "dig", "walk" }, action = "dig" }
  shared.when = { any = { { floor = "solid" }, parts.ON_LADDER, parts.AT_SURFACE }, all = { digging.SAFE } }
  digging.add_steps(moves, shared, agent)
  if agent.can.climb then
    parts.add(moves, shared, { by = parts.UP, cost = 1.5, when = { all = { parts.ON_LADDER, digging.SAFE } } })
  end
  local where = { part = "solid", body = digging.CLEARABLE, all = { parts.footing_or_ladder(agent) } }
  return { edit = "dig", where = where, moves = moves }
end
