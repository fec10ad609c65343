-- Paths for mobs_redo, which steers a mob straight at each point in turn and ignores height.
local agent_cache = require("voxelpath.luanti._agent_cache")

local mobs = {}

local MAX_POINTS = 50 -- mobs_redo ignores a longer path
local DETOUR = 24 -- cells beyond the box around both ends
local FEARLESS_FALL = 6 -- what mobs_redo gives the engine
local LARGEST_BODY, HIGHEST_JUMP, DEEPEST_FALL = 16, 8, 64

local function clamp(value, low, high)
  return math.max(low, math.min(value, high))
end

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

-- `jump_height` is the speed at which it leaves the ground.
local function jump_of(mob)
  local speed, gravity = mob.jump and mob.jump_height or 0, math.max(-(mob.fall_speed or -10), 1)
  return speed > 0 and math.max(speed * speed / (2 * gravity), speed >= 4 and 1 or 0) or 0
end

--- The agent that a mob is, at its present size: a child is smaller than its parents.
---@param mob table a mobs_redo entity
---@return table def
function mobs.agent_def(mob)
  local properties = mob.object and mob.object:get_properties() or mob
  local box, step = properties.collisionbox, properties.stepheight or 0
  local fear = mob.fear_height or 0
  -- The engine keeps boxes as floats, so 1 may come back as a little more.
  local slack = 1 / 1024
  return {
    can = capabilities(mob),
    width = math.ceil(clamp(math.max(box[4] - box[1], box[6] - box[3]) - slack, slack, LARGEST_BODY)),
    height = clamp(box[5] - box[2] - slack, slack, LARGEST_BODY),
    step = clamp(step + slack, 0, 1),
    jump = clamp(math.max(jump_of(mob), step + slack), 0, HIGHEST_JUMP),
    fall = clamp(fear > 0 and fear or FEARLESS_FALL, 0, DEEPEST_FALL),
  }
end

local function turning_points(path)
  local points, last = {}, #path
  for i = 2, last do
    local x, _, z = path:step(i)
    local before_x, _, before_z = path:step(i - 1)
    local after_x, _, after_z = path:step(math.min(i + 1, last))
    if i == last or x - before_x ~= after_x - x or z - before_z ~= after_z - z then
      local feet_x, feet_y, feet_z = path:position(i)
      points[#points + 1] = vector.new(feet_x, feet_y + 0.5, feet_z)
      if #points == MAX_POINTS then
        break
      end
    end
  end
  return points
end

local function box_around(from, to)
  local min, max = {}, {}
  for _, axis in ipairs({ "x", "y", "z" }) do
    min[axis], max[axis] = math.min(from[axis], to[axis]) - DETOUR, math.max(from[axis], to[axis]) + DETOUR
  end
  return { min, max }
end

--- Makes the function that mobs_redo calls as `pathfinder.find_path`.
---@param world voxelpath.World
---@return fun(from: table, to: table, mob: table): table[]?
function mobs.new(world)
  local cached = agent_cache(world)
  return function(from, to, mob)
    local def = mobs.agent_def(mob)
    local key = table.concat({ table.concat(def.can, " "), def.width, def.height, def.step, def.jump, def.fall }, " ")
    -- The target may be in the air, or nearer to a wall than this mob can come.
    local path = cached(key, def):find(from, to, { snap = def.width + 1, within = box_around(from, to) })
    return path and turning_points(path)
  end
end

return mobs
