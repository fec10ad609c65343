-- Takes over the pathfinding of the mob libraries that are there, with no change to their mods.
local body = require("voxelpath.luanti._mobs.body")
local mobs_redo = require("voxelpath.luanti._mobs.mobs_redo")

local mobs = {}

local LIBRARIES = {
  { name = "mobs_redo", adapter = mobs_redo },
  { name = "mcl_mobs", adapter = (require("voxelpath.luanti._mobs.mcl_mobs")) },
  { name = "creatura", adapter = (require("voxelpath.luanti._mobs.creatura")) },
}
local ENGINE_DISTANCE = 16 -- what an older mobs_redo gives the engine

-- What an older mobs_redo does when there is no mod named `pathfinder`.
local function engine_path(from, to, mob)
  local gait = body.gait(mob)
  local jump = (gait.jump >= 1 or (mob.stepheight or 0) > 0.5) and math.max(1, math.floor(gait.jump)) or 0
  return core.find_path(from, to, ENGINE_DISTANCE, jump, gait.fall ~= 0 and gait.fall or 6, "Dijkstra")
end

--- Adds `mob_path`, and the function of the mod `pathfinder`.
---@param api table
---@param options table<string, any> the settings
---@return function take_over to be called when all mods have loaded
function mobs.prepare(api, options)
  local agent_of = body.agents(api.map)
  function api.mob_path(from, to, mob)
    return mobs_redo.path(agent_of, mob, from, to)
  end
  api._pathfinder = options.mobs_redo and api.mob_path or engine_path
  return function()
    local taken, off = {}, {}
    for _, library in ipairs(LIBRARIES) do
      if not options[library.name] then
        off[#off + 1] = library.name
      elseif library.adapter.take_over(agent_of, api._pathfinder) then
        taken[#taken + 1] = library.name
      end
    end
    local line = "voxelpath finds the paths of these mob libraries: "
      .. (taken[1] and table.concat(taken, ", ") or "none")
    core.log("action", off[1] and ("%s (turned off: %s)"):format(line, table.concat(off, ", ")) or line)
  end
end

return mobs
