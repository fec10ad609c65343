-- The agent that a mob is, at its present size: a child is smaller than its parents.
local agent_cache = require("voxelpath.luanti._agent_cache")

local body = {}

local FEARLESS_FALL = 6 -- what mobs_redo gives the engine
local LARGEST_BODY, HIGHEST_JUMP, DEEPEST_FALL = 16, 8, 64
local SLACK = 1 / 1024 -- the engine keeps boxes as floats, so 1 may come back as a little more

local function clamp(value, low, high)
  return math.max(low, math.min(value, high))
end

---@class voxelpath.luanti.Gait
---@field can string[]
---@field jump number? in nodes; otherwise it only steps
---@field fall number? nil or 0 if it has no fear of heights

local function capabilities(mob)
  if not mob.fly then
    local swims = (mob.water_damage or 0) <= 0 and (mob.floats == true or mob.floats == 1)
    return swims and { "walk", "fall", "wade", "swim" } or { "walk", "fall" }
  end
  local can = {}
  for _, name in ipairs(type(mob.fly_in) == "table" and mob.fly_in or { mob.fly_in or "air" }) do
    local def = core.registered_nodes[name]
    can[def and (def.liquidtype or "none") ~= "none" and "dive" or "fly"] = true
  end
  return can.dive and (can.fly and { "fly", "dive" } or { "dive" }) or { "fly" }
end

-- `jump_height` is the speed at which it leaves the ground. Today's mobs_redo has no `jump`.
local function jump_of(mob)
  local speed, gravity = mob.jump ~= false and mob.jump_height or 0, math.max(-(mob.fall_speed or -10), 1)
  return speed > 0 and math.max(speed * speed / (2 * gravity), speed >= 4 and 1 or 0) or 0
end

--- How a mob of mobs_redo moves, or of mcl_mobs, which grew out of it.
---@param mob table
---@return voxelpath.luanti.Gait
function body.gait(mob)
  return { can = capabilities(mob), jump = jump_of(mob), fall = mob.fear_height }
end

--- Makes a function that gives a mob's agent, and the distance from the mob's position to its feet.
---@param world voxelpath.World
---@return fun(mob: table, gait: voxelpath.luanti.Gait): voxelpath.Agent, number
function body.agents(world)
  local cached = agent_cache(world)
  return function(mob, gait)
    local properties = mob.object and mob.object:get_properties() or mob
    local box, step = properties.collisionbox, (properties.stepheight or 0) + SLACK
    local width = clamp(math.max(box[4] - box[1], box[6] - box[3]) - SLACK, SLACK, LARGEST_BODY)
    local def = {
      can = gait.can,
      width = width > 1 and math.ceil(width) or math.ceil(width * 16) / 16,
      height = math.ceil(clamp(box[5] - box[2] - SLACK, SLACK, LARGEST_BODY) * 16) / 16,
      step = clamp(step, 0, 1),
      jump = clamp(math.max(gait.jump or 0, step), 0, HIGHEST_JUMP),
      fall = clamp(gait.fall and gait.fall > 0 and gait.fall or FEARLESS_FALL, 0, DEEPEST_FALL),
    }
    local key = table.concat({ table.concat(def.can, " "), def.width, def.height, def.step, def.jump, def.fall }, " ")
    return cached(key, def), box[2]
  end
end

--- The box round both ends of a trip, grown by `margin`.
---@param from table
---@param to table
---@param margin number
---@return table[]
function body.box_around(from, to, margin)
  local min, max = {}, {}
  for _, axis in ipairs({ "x", "y", "z" }) do
    min[axis], max[axis] = math.min(from[axis], to[axis]) - margin, math.max(from[axis], to[axis]) + margin
  end
  return { min, max }
end

return body
