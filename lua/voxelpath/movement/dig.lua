-- Tunnels, stairs and shafts, dug only where nothing can flow or fall in.
local parts = require("voxelpath.movement._parts")

local FLOWS = { "liquid", "hazard" }
local THREATS = { { cell = "hazard" } }
for _, at in ipairs({ parts.UP, { 1, 0, 0 }, { -1, 0, 0 }, { 0, 0, 1 }, { 0, 0, -1 } }) do
  THREATS[#THREATS + 1] = { cell = FLOWS, at = at }
end

local CLEARABLE = { "open", { all = { { cell = "solid" }, { cell = "diggable" } }, none = THREATS } }

-- Cells are dug top down, so only the highest of a column can have a loose block left on it.
local SAFE = {
  swept = CLEARABLE,
  swept_top = { none = { { cell = "solid", all = { { cell = "loose", at = parts.UP } } } } },
}

---@param agent voxelpath.AgentFields
---@return table
return function(agent)
  local moves = {}
  local shared = { from = "any", into = { "dig", "walk" }, action = "dig" }
  shared.when = { any = { { floor = "solid" }, parts.ON_LADDER, parts.AT_SURFACE }, all = { SAFE } }
  parts.add_steps(moves, shared, { step = math.min(agent.step, 1), jump = math.min(agent.jump, 1.5) }, 1)
  parts.add(moves, shared, { by = parts.DOWN, cost = 1.25 })
  return { edit = "dig", where = { part = "solid", body = CLEARABLE, all = { parts.footing(agent) } }, moves = moves }
end
