-- What the two standard types that crawl share.
local parts = require("voxelpath.movement._parts")

local PACE = 1.5
local DIAGONAL = PACE * math.sqrt(2)

local crawling = {}

crawling.HOLDING = {
  touch = { cell = "solid", none = { { cell = "hazard" } } },
  none = { { floor = { cell = "solid", all = { { cell = "hazard" } } } } },
}

--- No solid of any shape is in the body's cells. `body` would overlook a panel or a slab, which a move that turns a
--- corner may strike, so each layer is looked at from the one under the feet.
---@param agent voxelpath.AgentFields
---@return table condition
local function clear_of_shapes(agent)
  local layers = {}
  for y = 1, math.ceil(agent.height) do
    layers[y] = { cell = "solid", at = { 0, y, 0 } }
  end
  return { none = { { at = parts.DOWN, feet = layers } } }
end

--- A move around an outer edge: one side cell is free, and the other is the solid that it goes around.
---@param clear table condition
---@param other integer[] the side cell that is not ahead
---@return table move
local function around_edge(clear, other)
  local function by_way_of(free, held)
    return { all = { { at = free, body = parts.OPEN_OR_LIQUID, all = { clear } }, { at = held, part = "solid" } } }
  end
  return {
    by = { 1, other[2], other[3] },
    cost = DIAGONAL,
    when = { all = { clear }, any = { by_way_of(parts.AHEAD, other), by_way_of(other, parts.AHEAD) } },
    finish = clear,
  }
end

--- Adds the moves along a face, and round an outer edge.
---@param moves table[]
---@param shared table
---@param agent voxelpath.AgentFields
function crawling.add_moves(moves, shared, agent)
  local clear = clear_of_shapes(agent)
  for _, by in ipairs({ parts.AHEAD, parts.UP, parts.DOWN }) do
    parts.add(moves, shared, { by = by, cost = PACE, when = { swept = parts.OPEN_OR_LIQUID } })
  end
  for _, other in ipairs({ { 0, 0, 1 }, parts.UP, parts.DOWN }) do
    parts.add(moves, shared, around_edge(clear, other))
  end
end

--- Adds the level diagonal, and the move on and off slabs and stairs, whose cell is not beside the floor they lead to.
---@param moves table[]
---@param shared table
---@param agent voxelpath.AgentFields
---@param where table the type's
---@param medium string|table a test of the cells that it moves through
function crawling.add_slopes(moves, shared, agent, where, medium)
  local rise = { -1 + parts.SIXTEENTH, 1 - parts.SIXTEENTH }
  parts.add(moves, shared, { rise = rise, cost = DIAGONAL, when = { swept = medium } })
  parts.add_diagonal(moves, shared, agent, where, PACE)
end

return crawling
