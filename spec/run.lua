-- Starts busted under whichever interpreter runs this file. The `busted` command is tied to one version of Lua.
local keys = require("voxelpath._internal.keys")

-- The specs and busted need the same care as the library.
_G.next, _G.pairs = keys.next, keys.pairs
require("busted.runner")({ standalone = false })
