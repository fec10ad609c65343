-- Agents by their fields, for callers that describe a mover anew with each query.
local MAX_AGENTS = 64

--- Makes a function that gives the agent with a definition. Equal definitions must have equal keys.
---@param world voxelpath.World
---@return fun(key: any, def: table): voxelpath.Agent
return function(world)
  local agents, count = {}, 0
  return function(key, def)
    if not agents[key] then
      if count == MAX_AGENTS then
        agents, count = {}, 0
      end
      agents[key], count = world:agent(def), count + 1
    end
    return agents[key]
  end
end
