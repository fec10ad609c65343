-- Into a doorway or through a hatch, opening it. The way out is any move that the opened door allows.
local parts = require("voxelpath.movement._parts")

local PACE = 2
local PASSABLE = { "open", { cell = "door", none = { { cell = "hazard" } } } }

--- Adds the ways through a hatch at the top of a ladder. An open hatch holds nothing up, so they pass it in one move.
---@param moves table[]
---@param agent voxelpath.AgentFields
local function add_hatches(moves, agent)
  local least, most = agent.step + parts.SIXTEENTH, 1 + math.min(agent.jump, 1.5)
  local from_ladder = { swept = PASSABLE, all = { parts.ON_LADDER } }
  local along = { from = "climb", into = { "climb", "door" }, when = from_ladder, finish = parts.ON_LADDER }
  along.cost, along.rise_cost, along.action = PACE, 1.5, "climb"
  parts.add(moves, along, { by = parts.UP })
  parts.add(moves, along, { by = { 0, 2, 0 } })
  -- A tall body has opened the hatch with its head, a rung before it leaves the ladder.
  parts.add(moves, along, { by = { 0, 2, 0 }, from = "door", into = "climb", edit = false })

  local down = { swept = PASSABLE, any = { { floor = "solid" }, parts.ON_LADDER } }
  parts.add(moves, along, { by = { 0, 0, 0 }, rise = { -2.5, -parts.SIXTEENTH }, from = "any", when = down })
  if most < least then
    return
  end
  parts.add(moves, along, { rise = { -most, -least }, from = "any", when = down, rise_cost = 0.5, action = "fall" })
  local out =
    { rise = { least, most }, into = "walk", when = from_ladder, cost = PACE, rise_cost = 0.5, action = "jump" }
  parts.add(moves, out, { from = "climb", edit = "open" })
  if most >= 1 + least then
    parts.add(moves, out, { rise = { 1 + least, most }, from = "door", edit = false })
  end
end

---@param agent voxelpath.AgentFields
---@return table
return function(agent)
  local moves, held = {}, parts.footing_or_ladder(agent)
  parts.add_steps(moves, { from = "any", when = { swept = PASSABLE }, finish = held, action = "door" }, agent, PACE)
  if agent.can.climb then
    add_hatches(moves, agent)
  end
  return { edit = "open", where = { part = "door", body = PASSABLE, all = { held } }, moves = moves }
end
