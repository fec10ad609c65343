-- Only what every supported Lua has, so that a use of anything else is a visible choice.
std = "min"
max_line_length = 120
exclude_files = { "build" }
read_globals = { "jit", "unpack", "loadstring", "setfenv", "getfenv", "newproxy", table = { fields = { "unpack" } } }

-- The library walks keys through voxelpath._internal.keys, except in Luanti, where none of it is compiled.
files["lua"] = { not_globals = { "next", "pairs" } }
files["lua/voxelpath/_internal/keys.lua"] = { read_globals = { "next", "pairs" } }

files["spec"] = { std = "max+busted" }
files["bench"] = { std = "luajit" }
files["examples/aquarium"] = { std = "luajit+love" }

-- Luanti runs LuaJIT, and its mods share their globals.
local luanti = { "vector", "ItemStack", "VoxelManip", "VoxelArea", "PcgRandom", "voxelpath", "doors", "mobs", "creatura" }
files["lua/voxelpath/luanti"] = { globals = { "core" }, read_globals = { "next", "pairs", "vector", "ItemStack", "VoxelManip" } }
files["examples/village"] =
  { std = "luajit", globals = { "village" }, read_globals = { "core", "vector", "voxelpath" } }
files["spec/luanti/mods"] = {
  std = "luajit",
  globals = { "core", "checks", "trips", "pathfinder", "village", "walkers", "zz_early" },
  read_globals = luanti,
  ignore = { "143" }, -- the engine adds to `math` and `table`
}
files["spec/luanti/game"] = files["spec/luanti/mods"]
