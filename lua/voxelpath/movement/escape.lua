-- How any body gets out of where it cannot stay: over hazards, through liquids and down through the air. Only the
-- option `escape` uses these moves, and only as far as the first place.
local parts = require("voxelpath.movement._parts")

local FREE = { none = { { cell = { "solid", "void" } } } }
local ON_FLOOR, IN_LIQUID = { floor = "solid" }, { feet = "liquid" }
local HELD = { any = { ON_FLOOR, IN_LIQUID } }
local LANDED = { body = FREE, all = { HELD } }
local CLEAR = { swept = FREE, body = FREE }

--- Adds a move to each of the six neighbours.
---@param moves table[]
---@param shared table
local function add_all_ways(moves, shared)
  for _, by in ipairs({ parts.AHEAD, parts.UP, parts.DOWN }) do
    parts.add(moves, shared, { by = by })
  end
end

---@param agent voxelpath.AgentFields
---@return table
return function(agent)
  local moves = {}
  parts.add_steps(moves, { when = { all = { ON_FLOOR, CLEAR } }, finish = LANDED, action = "walk" }, {
    step = agent.step,
    jump = 0,
  }, 1)

  local held, beyond_step =
    { when = { all = { HELD, CLEAR } }, finish = LANDED, cost = 1 }, agent.step + parts.SIXTEENTH
  if agent.jump > agent.step then
    local finish = { body = FREE, all = { ON_FLOOR } }
    parts.add(moves, held, { rise = { beyond_step, agent.jump }, rise_cost = 0.5, finish = finish, action = "jump" })
  end
  local deepest = math.max(agent.fall, agent.jump)
  if deepest > agent.step then
    parts.add(moves, held, { rise = { -deepest, -beyond_step }, rise_cost = 0.25, action = "fall" })
  end

  local either_end = { any = { IN_LIQUID, ON_FLOOR }, all = { CLEAR } }
  add_all_ways(moves, { when = either_end, finish = { body = FREE, all = { IN_LIQUID } }, cost = 2, action = "swim" })
  parts.add(moves, held, { rise = { 0, agent.step }, cost = 2, action = "swim" })

  -- A body that nothing holds has no choice of how far it falls.
  local falling = { none = { HELD }, swept = { cell = FREE, none = { { cell = "liquid" } } }, body = FREE }
  local depth = math.max(deepest, agent.plunge, 1)
  parts.add(moves, held, { by = { 0, 0, 0 }, rise = { -depth, -parts.SIXTEENTH }, when = falling, action = "fall" })

  -- Engines let a body that is in a solid out of it.
  local buried = { when = { part = "solid" }, finish = { body = FREE }, cost = 2 }
  parts.add(moves, buried, { action = "walk" })
  parts.add(moves, buried, { by = parts.UP, cost = 2.5, action = "jump" })
  if agent.can.fly then
    add_all_ways(moves, { when = CLEAR, finish = { body = FREE }, cost = 1, action = "fly" })
  end
  return { requires = {}, escapes = true, moves = moves }
end
