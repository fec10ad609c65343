-- Runs the real server on a scratch world, with the mod put there by its installer.
local install = require("voxelpath.luanti.install")
local lfs = require("lfs")
local program = require("spec.program")

local server = {}

local BINARY = os.getenv("LUANTI_SERVER") or "/usr/lib/minetest/minetestserver"
local SETTINGS = {
  bind_address = "127.0.0.1",
  ipv6_server = "false",
  server_announce = "false",
  ["secure.enable_security"] = "true",
  ["secure.trusted_mods"] = "voxelpath",
  mg_name = "singlenode",
  fixed_map_seed = "42",
  max_forceloaded_blocks = "1000",
  server_unload_unused_data_timeout = "1000",
}

local quote = program.quote

local function shell(...)
  local pipe = assert(io.popen(table.concat({ ... }, " ") .. " 2>&1; echo $?"))
  local output, status = pipe:read("*a"):match("^(.-)(%d+)\n$")
  pipe:close()
  return output, tonumber(status)
end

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

--- `plan` has `mods` (folders to copy), `settings`, `seconds`, and `alter`, which is given the mods' folder.
--- Returns all that the server wrote, and its exit status.
function server.run(plan)
  local home = shell("mktemp -d"):gsub("\n", "")
  local world = home .. "/world"
  assert(install.install(world .. "/worldmods"))
  for _, mod in ipairs(plan.mods or {}) do
    local output, status = shell("cp -RL", quote(mod), quote(world .. "/worldmods"))
    assert(status == 0, output)
  end
  program.write(world .. "/world.mt", "gameid = minetest\nbackend = sqlite3\n")
  program.write(home .. "/minetest.conf", configuration(home, plan.settings or {}))
  program.write(home .. "/secret.lua", "return 'secret'\n")
  if plan.alter then
    plan.alter(world .. "/worldmods")
  end
  assert(lfs.attributes(BINARY), BINARY .. " is missing; set LUANTI_SERVER to the server's binary")
  local output, status = shell(
    "env -u LUA_PATH -u LUA_CPATH HOME=" .. quote(home),
    "timeout -k 5 " .. (plan.seconds or 60),
    quote(BINARY),
    "--config " .. quote(home .. "/minetest.conf"),
    "--world " .. quote(world),
    "--logfile '' </dev/null"
  )
  shell("rm -rf", quote(home))
  return output, status
end

return server
