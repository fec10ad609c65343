-- Tests, conditions and moves that the standard types share.
local merged = require("voxelpath._internal.merged")

local parts = {}

--- The smallest difference in height.
parts.SIXTEENTH = 1 / 16
parts.AHEAD = { 1, 0, 0 }
parts.UP = { 0, 1, 0 }
parts.DOWN = { 0, -1, 0 }
--- What it costs to place a block.
parts.PLACING = 2
parts.WATER_TYPES = { "wade", "swim", "dive" }

parts.SAFE_LIQUID = { cell = "liquid", none = { { cell = { "hazard", "solid" } } } }
parts.OPEN_OR_LIQUID = { "open", parts.SAFE_LIQUID }

--- The feet in a liquid, with air above them.
parts.AT_SURFACE = {
  feet = parts.SAFE_LIQUID,
  body = parts.OPEN_OR_LIQUID,
  all = { { footprint = "open", at = parts.UP } },
}

--- `feet` alone would overlook a ladder that is a solid panel against its wall.
parts.ON_LADDER = { any = { { feet = "climb" }, { cell = "climb" } } }

--- The floors at a move's ends leave no gap that the body would fall through.
parts.CARRIED = { carried = true }

local HANGING = { cell = "loose", all = { { cell = { "open", "liquid" }, at = parts.DOWN } } }

--- A floor that this agent may stand on. An edit nearby would bring down a loose block with nothing under it.
---@param agent voxelpath.AgentFields
---@return table condition
function parts.footing(agent)
  local edits = agent.can.dig or agent.can.build
  return {
    floor = edits and { cell = "solid", none = { HANGING } } or "solid",
    none = { { floor = "hazard" } },
  }
end

---@param agent voxelpath.AgentFields
---@return table condition
function parts.standing(agent)
  return { body = "open", all = { parts.footing(agent) } }
end

---@param agent voxelpath.AgentFields
---@return table condition
function parts.footing_or_ladder(agent)
  return agent.can.climb and { any = { parts.footing(agent), parts.ON_LADDER } } or parts.footing(agent)
end

---@param agent voxelpath.AgentFields
---@return integer[] offset of the cell that holds the head
function parts.head(agent)
  return { 0, math.ceil(agent.height) - 1, 0 }
end

--- The head is in a liquid. A low body at the surface holds it out.
---@param agent voxelpath.AgentFields
---@return table condition
function parts.submerged(agent)
  return { all = { { cell = "liquid", at = parts.head(agent) } }, none = { parts.AT_SURFACE } }
end

--- A leap's `when`: there is nowhere to stand in these columns, and nothing in the way.
---@param over integer[][]
---@return table condition
function parts.over_gap(over)
  local footholds = {}
  for i, at in ipairs(over) do
    footholds[i] = { at = at, floor = "solid", none = { { floor = "hazard" } } }
  end
  return { none = footholds, swept = "open" }
end

--- Adds a move to `moves` in all four directions, with the fields of `shared` under its own.
---@param moves table[]
---@param shared table
---@param own table
function parts.add(moves, shared, own)
  local move = merged(shared, own)
  move.by = move.by or parts.AHEAD
  move.turns = move.by[1] ~= 0 or move.by[3] ~= 0
  moves[#moves + 1] = move
end

--- Adds the level step, the jump and the drop to a side neighbour, at `pace` times the cost of walking.
---@param moves table[]
---@param shared table fields of all three; with an `action`, it replaces "jump" and "drop"
---@param reach { step: number, jump: number, floats: boolean? }
---@param pace number
function parts.add_steps(moves, shared, reach, pace)
  local step, jump = reach.step, reach.jump
  local carried = reach.floats and shared.when or { all = { shared.when, parts.CARRIED } }
  parts.add(moves, shared, { rise = { -step, step }, hurdle = { 0, step }, cost = pace, when = carried })
  if jump > step then
    local least = step + parts.SIXTEENTH
    local up = { rise = { least, jump }, hurdle = { 0, jump }, rise_cost = pace / 2, action = shared.action or "jump" }
    local down =
      { rise = { -jump, -least }, hurdle = { 0, step }, rise_cost = pace / 4, action = shared.action or "drop" }
    up.cost, down.cost, down.when = pace, pace, carried
    parts.add(moves, shared, up)
    parts.add(moves, shared, down)
  end
end

--- Adds the level diagonal, for which `side` must hold in both side cells.
---@param moves table[]
---@param shared table with a `when`, that must hold too
---@param agent voxelpath.AgentFields
---@param side table condition
---@param pace number
function parts.add_diagonal(moves, shared, agent, side, pace)
  parts.add(moves, shared, {
    by = { 1, 0, 1 },
    cost = pace * math.sqrt(2),
    when = {
      all = { { at = { 1, 0, 0 }, all = { side } }, { at = { 0, 0, 1 }, all = { side } }, shared.when },
      level = agent.step,
      swept = parts.OPEN_OR_LIQUID,
    },
  })
end

--- Adds the bridge and the pillar, for a body that starts on a floor and in `medium`.
---@param moves table[]
---@param shared table
---@param agent voxelpath.AgentFields
---@param medium string|table a test
function parts.add_building(moves, shared, agent, medium)
  local when = { body = medium, floor = "solid", swept = "open" }
  parts.add(moves, shared, { cost = 1 + parts.PLACING, when = { level = agent.step, all = { when } } })
  if agent.jump >= 1 then
    parts.add(moves, shared, { by = parts.UP, cost = 1.5 + parts.PLACING, when = when })
  end
end

--- Adds the moves between this water type and a bank up to `jump` above the feet.
---@param moves table[]
---@param agent voxelpath.AgentFields
---@param pace number
function parts.add_banks(moves, agent, pace)
  local shared = { when = { swept = parts.OPEN_OR_LIQUID } }
  local reach = math.max(agent.jump, agent.step)
  parts.add(moves, shared, { from = "walk", rise = { -reach, 0 }, cost = pace, rise_cost = 0.25 })
  parts.add(moves, shared, { into = "walk", rise = { 0, reach }, cost = pace, rise_cost = 0.5 })
end

--- Adds straight moves in all 26 directions, each sweeping the whole box around its ends.
---@param moves table[]
---@param shared table
---@param pace number
function parts.add_flight(moves, shared, pace)
  for dy = -1, 1 do
    for _, by in ipairs({ { 0, dy, 0 }, { 1, dy, 0 }, { 1, dy, 1 } }) do
      local length = math.sqrt(by[1] + dy * dy + by[3])
      if length > 0 then
        parts.add(moves, shared, { by = by, cost = pace * length, sweep = "box" })
      end
    end
  end
end

return parts
