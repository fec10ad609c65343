-- Tests, conditions and moves that the standard types share.
local merged = require("voxelpath._internal.merged")

local parts = {}

--- The smallest difference in height.
parts.SIXTEENTH = 1 / 16
parts.AHEAD = { 1, 0, 0 }
parts.UP = { 0, 1, 0 }
parts.DOWN = { 0, -1, 0 }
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
---@param reach { step: number, jump: number }
---@param pace number
function parts.add_steps(moves, shared, reach, pace)
  local step, jump = reach.step, reach.jump
  parts.add(moves, shared, { rise = { -step, step }, cost = pace })
  if jump > step then
    local least = step + parts.SIXTEENTH
    local up, down = shared.action or "jump", shared.action or "drop"
    parts.add(moves, shared, { rise = { least, jump }, cost = pace, rise_cost = pace / 2, action = up })
    parts.add(moves, shared, { rise = { -jump, -least }, cost = pace, rise_cost = pace / 4, action = down })
  end
end

--- Adds the level diagonal, for which `side` must hold in both side cells.
---@param moves table[]
---@param agent voxelpath.AgentFields
---@param side table condition
---@param pace number
function parts.add_diagonal(moves, agent, side, pace)
  parts.add(moves, {}, {
    by = { 1, 0, 1 },
    cost = pace * math.sqrt(2),
    when = {
      all = { { at = { 1, 0, 0 }, all = { side } }, { at = { 0, 0, 1 }, all = { side } } },
      level = agent.step,
      swept = parts.OPEN_OR_LIQUID,
    },
  })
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
