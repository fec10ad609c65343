-- Tells the core which Lua files are the library's, so that an error names the first line outside them.
--
-- The core takes the folder of the file that makes this call, so this file must stay in the top folder. init.lua
-- cannot make the call: LuaRocks and the Luanti mod may load it as voxelpath.lua, from outside the folder.
require("voxelpath.core").mark_library()
