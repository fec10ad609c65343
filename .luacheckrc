-- Only what every supported Lua has, so that a use of anything else is a visible choice.
std = "min"
max_line_length = 120
exclude_files = { "build" }
read_globals = { "jit", "unpack", "loadstring", "setfenv", "getfenv", "newproxy", table = { fields = { "unpack" } } }

files["spec"] = { std = "max+busted" }
files["bench"] = { std = "luajit" }
files["examples/aquarium"] = { std = "luajit+love" }
