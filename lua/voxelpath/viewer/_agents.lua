-- An agent as the page shows it: its fields, and what its overrides make of the page's materials.
local material = require("voxelpath._internal.material")
local regions = require("voxelpath.viewer._regions")
local terrain = require("voxelpath.viewer._terrain")

local FIELDS = { "can", "width", "height", "step", "jump", "fall", "plunge", "breath", "costs" }

---@param box voxelpath.viewer.Box
---@param data table the page's `chunks` and `materials`
---@param agent voxelpath.Agent
---@param chunk_done fun()
---@return table
return function(box, data, agent, chunk_done)
  local def, described = agent:def(), regions(box, data.chunks, agent, chunk_done)
  for _, field in ipairs(FIELDS) do
    described[field] = def[field]
  end
  if def.materials then
    local seen = material.overridden(box.world, def.materials)
    described.materials = {}
    for index, shown in ipairs(data.materials) do
      described.materials[index] = terrain.facts(seen[shown.name] or {})
    end
  end
  return described
end
