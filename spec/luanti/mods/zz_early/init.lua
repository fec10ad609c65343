-- Loads before voxelpath, and keeps the engine's own set_node, as many mods do.
assert(not rawget(_G, "voxelpath"), "this mod has to load first")
zz_early = { set_node = core.set_node }
