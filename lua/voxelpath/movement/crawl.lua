-- Over floors, walls and ceilings, never losing hold of a solid.
local parts = require("voxelpath.movement.parts")

local PACE = 1.5
local HOLDING = {
  body = "open",
  touch = { cell = "solid", none = { { cell = "hazard" } } },
  none = { { floor = { cell = "solid", all = { { cell = "hazard" } } } } },
}

--- Round an outer edge: one side cell is free and the other is the solid that is being rounded.
---@param a integer[]
---@param b integer[]
---@return table condition
local function round_edge(a, b)
  local function by_way_of(free, held)
    return { all = { { at = free, body = parts.OPEN_OR_LIQUID }, { at = held, part = "solid" } } }
  end
  return { any = { by_way_of(a, b), by_way_of(b, a) } }
end

---@param agent voxelpath.AgentFields
---@return table
return function(agent)
  local moves, diagonal, aside = {}, PACE * math.sqrt(2), { 0, 0, 1 }
  for _, ends in ipairs({ {}, { from = parts.WATER_TYPES }, { into = parts.WATER_TYPES } }) do
    for _, by in ipairs({ parts.AHEAD, parts.UP, parts.DOWN }) do
      parts.add(moves, ends, { by = by, cost = PACE })
    end
    for _, other in ipairs({ aside, parts.UP, parts.DOWN }) do
      parts.add(moves, ends, { by = { 1, other[2], other[3] }, cost = diagonal, when = round_edge(parts.AHEAD, other) })
    end
  end
  -- On and off slabs and stairs, whose cell is not beside the floor that they lead to.
  parts.add(moves, {}, { rise = { -1 + parts.NOTCH, 1 - parts.NOTCH }, cost = diagonal, when = { swept = "open" } })
  parts.add_diagonal(moves, agent, HOLDING, PACE)
  return { where = HOLDING, moves = moves }
end
