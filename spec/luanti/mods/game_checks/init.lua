-- These run side by side, in real time, in the project's own game or in one that the user has.
checks.together = true

local folder = core.get_modpath("game_checks")
dofile(folder .. "/nodes.lua")
dofile(folder .. "/doors.lua")
dofile(folder .. "/crowds.lua")
dofile(folder .. (core.get_modpath("plain") and "/physics.lua" or "/mcl_mobs.lua"))
