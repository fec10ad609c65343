-- The standard region types, in order: of two moves that cost the same, the earlier type's is taken.
---@type { name: string, def: fun(agent: voxelpath.AgentFields): table }[]
local standard = {}

for name in ("walk fall wade swim dive fly climb door dig build leap crawl"):gmatch("%a+") do
  standard[#standard + 1] = { name = name, def = require("voxelpath.movement." .. name) }
end

return standard
