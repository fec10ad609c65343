-- What the standard types that dig share: which cells may be dug, and the steps.
local parts = require("voxelpath.movement._parts")

local digging = {}

---@param flows string|string[] tags of what must not be above or beside a cell
---@return table test
local function diggable_clear_of(flows)
  local threats = { { cell = "hazard" } }
  for _, at in ipairs({ parts.UP, { 1, 0, 0 }, { -1, 0, 0 }, { 0, 0, 1 }, { 0, 0, -1 } }) do
    threats[#threats + 1] = { cell = flows, at = at }
  end
  return { all = { { cell = "solid" }, { cell = "diggable" } }, none = threats }
end

--- Tests of a cell that the body may pass, once it is dug if need be.
digging.CLEARABLE = { "open", diggable_clear_of({ "liquid", "hazard" }) }
digging.CLEARABLE_WET = { "open", parts.SAFE_LIQUID, diggable_clear_of("hazard") }

-- Cells are dug top down, so only the highest of a column can have a loose block left on it.
local NOTHING_FALLS = { none = { { cell = "solid", all = { { cell = "loose", at = parts.UP } } } } }

--- Conditions on a move.
digging.SAFE = { swept = digging.CLEARABLE, swept_top = NOTHING_FALLS }
digging.SAFE_WET = { swept = digging.CLEARABLE_WET, swept_top = NOTHING_FALLS }

--- Adds the tunnel, the stairs up and down, and the shaft down.
---@param moves table[]
---@param shared table
---@param agent voxelpath.AgentFields
function digging.add_steps(moves, shared, agent)
  parts.add_steps(moves, shared, { step = math.min(agent.step, 1), jump = math.min(agent.jump, 1.5) }, 1)
  parts.add(moves, shared, { by = parts.DOWN, cost = 1.25 })
end

return digging
