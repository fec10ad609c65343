-- Ladders and vines: up, down, sideways, and on and off from whatever else the agent can do.
local parts = require("voxelpath.movement._parts")

local PACE = 1.5

---@param agent voxelpath.AgentFields
---@return table
return function(agent)
  local moves, shared = {}, { when = { swept = parts.OPEN_OR_LIQUID }, cost = PACE }
  local step = math.min(agent.step, 1 - parts.SIXTEENTH)
  for _, by in ipairs({ parts.UP, parts.DOWN }) do
    parts.add(moves, shared, { by = by, into = "any" })
    if by == parts.DOWN or agent.jump >= 1 then
      parts.add(moves, shared, { by = by, from = "any" })
    end
  end
  parts.add(moves, shared, { rise = { -step, step }, into = "any" })
  parts.add(moves, shared, { rise = { -step, step }, from = "any" })
  -- At the top, the floor beside the ladder is a cell higher than the feet.
  local least, most = step + parts.SIXTEENTH, 1 + step
  parts.add(moves, shared, { rise = { least, most }, rise_cost = 0.5, into = "any", finish = { floor = "solid" } })
  parts.add(moves, shared, {
    rise = { -most, -least },
    rise_cost = 0.5,
    from = "any",
    when = { floor = "solid", swept = "open" },
  })
  return { where = { body = "open", all = { parts.ON_LADDER } }, moves = moves }
end
