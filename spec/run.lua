-- Starts busted under whichever interpreter runs this file. The `busted` command is tied to one version of Lua.
require("busted.runner")({ standalone = false })
