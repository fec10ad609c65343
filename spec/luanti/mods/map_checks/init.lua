local folder = core.get_modpath("map_checks")
dofile(folder .. "/materials.lua")
dofile(folder .. "/changes.lua")
dofile(folder .. "/limits.lua")
