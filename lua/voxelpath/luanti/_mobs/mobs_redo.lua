-- Paths for mobs_redo, which steers a mob straight at each point in turn and ignores height.
local body = require("voxelpath.luanti._mobs.body")
local redirect = require("voxelpath.luanti._mobs.redirect")

local mobs_redo = {}

local MAX_POINTS = 50 -- mobs_redo ignores a longer path
local DETOUR = 24 -- cells beyond the box around both ends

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

--- The points for a mob to steer at.
---@param agent_of function from `body.agents`
---@param mob table
---@param from table
---@param to table
---@return table[]?
function mobs_redo.path(agent_of, mob, from, to)
  local agent = agent_of(mob, body.gait(mob))
  -- The target may be in the air, or nearer to a wall than this mob can come.
  local snap = math.ceil(agent._def.width) + 1
  local path = agent:find(from, to, { snap = snap, within = body.box_around(from, to, DETOUR) })
  return path and turning_points(path)
end

-- In older versions the class is a local, which only a mob's metatable leads to.
local function find_class()
  local mobs, mcl_mobs = rawget(_G, "mobs"), rawget(_G, "mcl_mobs")
  local other = type(mcl_mobs) == "table" and mcl_mobs.mob_class
  if type(mobs) ~= "table" then
    return nil
  elseif type(mobs.mob_class) == "table" then
    return mobs.mob_class ~= other and mobs.mob_class.smart_mobs and mobs.mob_class
  end
  for _, def in pairs(core.registered_entities) do
    local class = (getmetatable(def) or {}).__index
    if type(class) == "table" and class ~= other and rawget(class, "smart_mobs") then
      return class
    end
  end
  return nil
end

--- Returns whether mobs_redo is there.
---@param agent_of function
---@param hook function what the mod `pathfinder` has as its `find_path`, if that is ours
---@return boolean
function mobs_redo.take_over(agent_of, hook)
  local class, pathfinder = find_class(), rawget(_G, "pathfinder")
  if not class then
    return false
  end
  local apply_path, found_for, found = class.apply_path, nil, nil
  redirect(class, "smart_mobs", function(mob, from, to)
    found_for, found = mob, mobs_redo.path(agent_of, mob, from, to)
    return found
  end)
  if not apply_path then
    -- An older one calls a mod named `pathfinder` instead, if there is one.
    return not core.get_modpath("pathfinder") or type(pathfinder) == "table" and pathfinder.find_path == hook
  end
  -- It drops a path that has any walkable node at head height, even an open door or a slab that the mob fits under.
  function class.apply_path(mob, way, ...)
    way, found_for, found = way or found_for == mob and found or nil, nil, nil
    return apply_path(mob, way, ...)
  end
  return true
end

return mobs_redo
