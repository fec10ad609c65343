-- These run side by side, in real time.
checks.together = true

local folder = core.get_modpath("npc_checks")
dofile(folder .. "/village.lua")
dofile(folder .. "/driver.lua")
dofile(folder .. "/mobs.lua")
