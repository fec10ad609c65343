-- Runs the real server on a scratch world, with the mod put there by its installer.
local install = require("voxelpath.luanti.install")
local lfs = require("lfs")
local program = require("spec.program")

local server = {}

local UNPACKED = program.ROOT .. "/build/luanti-5.10"

--- Each has the words that start it. 5.6.1 finds Minetest Game by itself.
server.ENGINES = {
  ["5.6.1"] = { words = { "/usr/lib/minetest/minetestserver" } },
  ["5.10"] = {
    words = {
      UNPACKED .. "/bin/loader",
      "--library-path",
      UNPACKED .. "/libraries",
      UNPACKED .. "/usr/libexec/luanti/luantiserver",
    },
    game = UNPACKED .. "/usr/share/luanti/games/minetest_game",
  },
}

local SETTINGS = {
  bind_address = "127.0.0.1",
  prometheus_listener_address = "127.0.0.1:0",
  ipv6_server = "false",
  server_announce = "false",
  ["secure.enable_security"] = "true",
  ["secure.trusted_mods"] = "voxelpath",
  mg_name = "singlenode",
  fixed_map_seed = "42",
  max_forceloaded_blocks = "1000",
  -- Saving the map makes a step so long that entities walk past their targets.
  server_map_save_interval = "1000",
  sqlite_synchronous = "0",
  server_unload_unused_data_timeout = "1000",
}

local quote = program.quote

-- The folder's random name picks the port, so that runs side by side do not meet.
local function configuration(home, own)
  local port = 0
  for i = 1, #home do
    port = (port * 131 + home:byte(i)) % 9973
  end
  local lines = { "port = " .. 20000 + port }
  for key, value in pairs(SETTINGS) do
    lines[#lines + 1] = not own[key] and key .. " = " .. value or nil
  end
  for key, value in pairs(own) do
    lines[#lines + 1] = key .. " = " .. value
  end
  return table.concat(lines, "\n") .. "\n"
end

local function copy(from, to)
  program.output({ "cp", "-RL", from, to })
end

-- The mod is installed in one place and run in another, as one is that is copied to a server.
local function add_mods(plan, home, world)
  assert(install.install(home .. "/installed", { self_contained = plan.self_contained }))
  assert(os.rename(home .. "/installed", world .. "/worldmods"))
  for _, mod in ipairs(plan.mods or {}) do
    copy(mod, world .. "/worldmods")
  end
  if plan.alter then
    plan.alter(world .. "/worldmods")
  end
end

local function make_world(plan, engine, home)
  local world, game = home .. "/world", plan.game or engine.game
  if plan.world then
    copy(plan.world, world)
  else
    assert(lfs.mkdir(world))
    program.write(world .. "/world.mt", "gameid = minetest\nbackend = sqlite3\n")
  end
  if game then
    assert(lfs.link(game:find("^/") and game or program.ROOT .. "/" .. game, world .. "/game", true))
  end
  add_mods(plan, home, world)
  return world
end

--- Starts a server, and returns a function that waits for it. That gives all that it wrote, and its exit status.
---
--- `plan` has `game` and `mods` (folders), `settings`, `seconds`, `self_contained`, and `alter`, which is given the
--- mods' folder. `world` is a folder to start from, and `save_as` one in which to leave the world if all checks pass.
function server.start(plan, engine)
  assert(lfs.attributes(engine.words[1]), engine.words[1] .. " is missing")
  local home = program.make_folder()
  local world = make_world(plan, engine, home)
  program.write(home .. "/minetest.conf", configuration(home, plan.settings or {}))
  program.write(home .. "/secret.lua", "return 'secret'\n")
  local pipe = assert(io.popen(table.concat({
    "env -u LUA_PATH -u LUA_CPATH HOME=" .. quote(home),
    "timeout -k 5 " .. (plan.seconds or 60),
    program.line(engine.words),
    program.line({ "--config", home .. "/minetest.conf", "--world", world, "--logfile", "" }),
    "</dev/null >" .. quote(home .. "/output") .. " 2>&1; echo $?",
  }, " ")))
  return function()
    local status = tonumber(pipe:read("*a"))
    pipe:close()
    local output = program.read(home .. "/output")
    if plan.save_as and status == 0 and output:find("@@ all passed", 1, true) then
      program.output({ "rm", "-rf", world .. "/game", world .. "/worldmods", plan.save_as })
      copy(world, plan.save_as)
    end
    program.remove_folder(home)
    return output, status
  end
end

return server
