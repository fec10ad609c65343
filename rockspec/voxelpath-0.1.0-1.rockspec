rockspec_format = "3.0"
package = "voxelpath"
version = "0.1.0-1"

-- No archive is published, so the source is the current folder: a checkout, or an unpacked source rock. LuaRocks builds
-- in the folder that holds `url`, and has nothing to unpack when `file` is a Lua file.
source = { url = "file://LICENSE", file = "lua/voxelpath/init.lua", dir = "." }

description = {
  summary = "Pathfinding for game mods in chunked, editable voxel worlds",
  detailed = "A C core finds paths for agents that walk, swim, fly, climb, dig and build, by rules written in Lua.",
  license = "MIT",
  labels = { "pathfinding", "voxel", "game", "luanti" },
}

dependencies = {
  "lua >= 5.1, < 5.6",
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
  platforms = {
    -- With no Unix shell, the makefiles only compile, and LuaRocks copies. A rock's `lua` folder holds its modules.
    windows = {
      makefile = "rockspec/Makefile.msvc",
      build_pass = true,
      install_pass = false,
      build_variables = {
        CFLAGS = "$(CFLAGS)",
        LUA_INCDIR = "$(LUA_INCDIR)",
        LUA_LIBRARY = "$(LUA_LIBDIR)/$(LUALIB)",
      },
      install = { lib = { ["voxelpath.core"] = "build/core.dll" } },
      copy_directories = { "docs", "examples", "lua" },
    },
    mingw32 = { makefile = "rockspec/Makefile.mingw", build_variables = { CFLAGS = "$(CFLAGS) -O3" } },
  },
}
