rockspec_format = "3.0"
package = "voxelpath"
version = "0.1.0-1"

-- The archive that `make dist` writes. `luarocks make` in a checkout does not read it.
source = { url = "file://voxelpath-0.1.0.tar.gz", dir = "voxelpath-0.1.0" }

description = {
  summary = "Pathfinding for game mods in chunked, editable voxel worlds",
  detailed = "A C core finds paths for agents that walk, swim, fly, climb, dig and build, by rules written in Lua.",
  license = "MIT",
  labels = { "pathfinding", "voxel", "game", "luanti" },
}

dependencies = {
  "lua >= 5.1, < 5.5",
  "lua-cjson >= 2.1.0",
  "argparse >= 0.7.0",
  "luafilesystem >= 1.7.0",
}

build = {
  type = "make",
  build_pass = false,
  install_target = "install-rock",
  install_variables = {
    CC = "$(CC)",
    CFLAGS = "$(CFLAGS) -O3",
    LUA_INCDIR = "$(LUA_INCDIR)",
    LUA_MODULE_DIR = "$(LUADIR)",
    C_MODULE_DIR = "$(LIBDIR)",
  },
  install = { bin = { voxelpath = "lua/voxelpath/cli/voxelpath" } },
  copy_directories = { "docs", "examples" },
}
