-- Paths for the mcl_mobs of VoxeLibre and Mineclonia.
--
-- A mob that attacks is steered as in mobs_redo. One on an errand wants every cell of the way, as the engine gives
-- them. It has its own way with doors: when there is no path, it asks for one to each side of a door. So its agent
-- opens none.
local body = require("voxelpath.luanti._mobs.body")
local mobs_redo = require("voxelpath.luanti._mobs.mobs_redo")
local redirect = require("voxelpath.luanti._mobs.redirect")
local vp = require("voxelpath")

local mcl_mobs = {}

local NEAR = 1.5 -- nodes; such a mob has arrived within 1.8

local function cells_of(path, is_wide)
  local points = {}
  for i = 1, #path do
    local x, y, z = path:step(i)
    if is_wide then
      local feet_x, _, feet_z = path:position(i)
      x, z = feet_x, feet_z
    end
    points[i] = vector.new(x, y, z)
  end
  return points
end

local function errand(agent_of, mob, from, to, searchdistance, _, max_drop)
  local gait = body.gait(mob)
  gait.fall = math.min(gait.fall and gait.fall > 0 and gait.fall or max_drop, max_drop)
  local agent = agent_of(mob, gait)
  local options, is_wide = { within = body.box_around(from, to, searchdistance) }, agent._def.width > 1
  local path, reason = agent:find(from, to, options)
  if reason ~= "bad_goal" then
    return path and cells_of(path, is_wide)
  end
  -- The goal is often the top of a bed or a job site, where the mob has no room.
  path = agent:find(from, vp.goal.near(to, NEAR), options)
  local points = path and cells_of(path, is_wide)
  if points then
    points[#points + 1] = vector.round(to)
  end
  return points
end

--- Returns whether mcl_mobs is there.
---@param agent_of function from `body.agents`
---@return boolean
function mcl_mobs.take_over(agent_of)
  local library = rawget(_G, "mcl_mobs")
  local class = type(library) == "table" and library.mob_class
  if not (class and class.smart_mobs) then
    return false
  end
  redirect(class, "smart_mobs", function(...)
    return mobs_redo.path(agent_of, ...)
  end)
  for _, method in ipairs({ "gopath", "check_gowp" }) do
    redirect(class, method, function(...)
      return errand(agent_of, ...)
    end)
  end
  return true
end

return mcl_mobs
