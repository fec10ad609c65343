-- The standard region types, in order: of two moves that cost the same, the earlier type's is taken.
---@type { name: string, def: (fun(agent: voxelpath.AgentFields): table), requires: string[] }[]
local standard = {}

local NAMES =
  "walk fall wade swim dive fly climb door dig build leap crawl parkour dig_wet build_wet crawl_wet shaft escape"

-- Any other type requires the capability of its own name.
local REQUIRES = {
  parkour = { "leap", "parkour" },
  dig_wet = { "dig", "dig_wet" },
  build_wet = { "build", "build_wet" },
  shaft = { "build", "dig" },
  escape = {},
}

for name in NAMES:gmatch("[%a_]+") do
  local def = require("voxelpath.movement." .. name)
  standard[#standard + 1] = { name = name, def = def, requires = REQUIRES[name] or { name } }
end

return standard
