-- Leaps that are not level or not straight, and leaps onto ladders.
local parts = require("voxelpath.movement._parts")

local RUN_UP = 1

-- Each leap, the cells that it passes over, and whether it is short enough to gain height.
local LEAPS = {
  { by = { 2, 0, 0 }, over = { { 1, 0, 0 } }, gains = true },
  { by = { 3, 0, 0 }, over = { { 1, 0, 0 }, { 2, 0, 0 } } },
  { by = { 1, 0, 1 }, over = { { 1, 0, 0 }, { 0, 0, 1 } }, gains = true },
  { by = { 2, 0, 2 }, over = { { 1, 0, 1 } } },
  { by = { 2, 0, 1 }, over = { { 1, 0, 0 }, { 1, 0, 1 } } },
  { by = { 2, 0, -1 }, over = { { 1, 0, 0 }, { 1, 0, -1 } } },
}

---@param agent voxelpath.AgentFields
---@return table
return function(agent)
  local moves, step = {}, agent.step
  local beyond_step, up, down = step + parts.SIXTEENTH, math.min(agent.jump, 1), math.min(agent.fall, 1)
  for _, leap in ipairs(LEAPS) do
    local by, rises = leap.by, leap.gains and up > step
    local shared = { by = by, from = "leap", into = "leap", action = "leap", lift = 1 }
    shared.when, shared.cost = parts.over_gap(leap.over), math.sqrt(by[1] ^ 2 + by[3] ^ 2) + RUN_UP
    if by[3] ~= 0 then
      parts.add(moves, shared, { rise = { -step, step } })
    end
    if down > step then
      parts.add(moves, shared, { rise = { -down, -beyond_step }, rise_cost = 0.25 })
    end
    if rises then
      parts.add(moves, shared, { rise = { beyond_step, up }, rise_cost = 0.5, lift = 0.5 })
    end
    if agent.can.climb and by[3] == 0 then
      parts.add(moves, shared, { rise = { -down, rises and up or 0 }, rise_cost = 0.5, into = "climb" })
    end
  end
  return { requires = { "leap", "parkour" }, moves = moves }
end
