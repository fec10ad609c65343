-- Off a ledge and straight down, in one step. The air on the way is no place to stay, so there is no `where`.
local parts = require("voxelpath.movement._parts")

local LEDGE = {
  any = { { floor = "solid" }, parts.ON_LADDER, parts.AT_SURFACE },
  swept = "open",
  carried = true,
}

-- The end of a ladder, or of a column of liquid.
local LOOSE_END = {
  any = { parts.ON_LADDER, { feet = parts.SAFE_LIQUID } },
  all = { { footprint = "open", at = parts.DOWN } },
  none = { { cell = "climb", at = parts.DOWN } },
  swept = "open",
}

-- A ladder catches a body by its top rung.
local TOP_RUNG = { body = "open", all = { parts.ON_LADDER }, none = { { at = parts.UP, all = { parts.ON_LADDER } } } }

---@param moves table[]
---@param shared table
---@param agent voxelpath.AgentFields
local function add_landings(moves, shared, agent)
  if agent.fall > 0 then
    local rise = { -agent.fall, -parts.SIXTEENTH }
    local landing = agent.can.climb and { any = { parts.standing(agent), TOP_RUNG } } or parts.standing(agent)
    parts.add(moves, shared, { rise = rise, into = "any", finish = landing })
    local puddle = { all = { parts.AT_SURFACE, parts.footing(agent) } }
    parts.add(moves, shared, { rise = rise, into = parts.WATER_TYPES, finish = puddle })
  end
  if agent.plunge > 0 then
    local rise = { -agent.plunge, -parts.SIXTEENTH }
    parts.add(moves, shared, { rise = rise, into = { "swim", "dive" }, finish = parts.AT_SURFACE })
  end
end

---@param agent voxelpath.AgentFields
---@return table
return function(agent)
  local moves = {}
  add_landings(moves, { from = "any", when = LEDGE, hurdle = { 0, agent.step }, cost = 1, rise_cost = 0.25 }, agent)
  local hanging = { "climb", "swim", "dive" }
  add_landings(moves, { by = { 0, 0, 0 }, from = hanging, when = LOOSE_END, cost = 1, rise_cost = 0.25 }, agent)
  return { moves = moves }
end
