-- Usage: run.lua test | bench | NAME. Starts a server for each plan, and reports the checks that its mods print.
package.path = "./?.lua;" .. package.path
local program = require("spec.program")
local server = require("spec.luanti.server")

local MOBS_REDO = os.getenv("MOBS_REDO") or "/usr/share/games/minetest/mods/mobs_redo"

local function mods(...)
  local folders = { "spec/luanti/mods/checks" }
  for _, name in ipairs({ ... }) do
    folders[#folders + 1] = name:find("/") and name or "spec/luanti/mods/" .. name
  end
  return folders
end

local function move_the_library_away(folder)
  local text = program.read(folder .. "/voxelpath/init.lua")
  program.write(folder .. "/voxelpath/init.lua", (text:gsub("/voxelpath/core%.so", "/voxelpath/gone.so", 1)))
end

local PLANS = {
  { name = "untrusted", settings = { ["secure.trusted_mods"] = "" }, refusal = "secure.trusted_mods = voxelpath" },
  { name = "no-rock", alter = move_the_library_away, refusal = "luarocks --lua-version=5.1 make" },
  { name = "bad-setting", settings = { ["voxelpath.memory"] = "lots" }, refusal = "voxelpath.memory is 'lots'" },
  { name = "sandbox", mods = mods("zz_meddler"), settings = { ["voxelpath.threads"] = "2" } },
  { name = "map", mods = mods("zz_early", "map_checks"), settings = { ["voxelpath.memory"] = "4" } },
  {
    name = "npcs",
    mods = mods("npc_checks", "examples/village", MOBS_REDO),
    settings = { ["voxelpath.threads"] = "2" },
    seconds = 150,
  },
  {
    name = "terrain",
    mods = mods("trips", "trip_checks"),
    settings = { mg_name = "v7", ["voxelpath.replace_find_path"] = "true" },
    seconds = 180,
  },
  { name = "bench", mods = mods("trips", "trip_bench"), settings = { mg_name = "v7" }, seconds = 400 },
}

local function problem_with(plan, output, status)
  if plan.refusal then
    local refused = status == 1 and output:find(plan.refusal, 1, true)
    return not refused and "the server should have stopped and said: " .. plan.refusal
  elseif status ~= 0 then
    return "the server's exit status was " .. status
  elseif not output:find("@@ all passed", 1, true) then
    -- A server with an unmet dependency also exits with 0.
    return "a check failed, or never ran"
  end
  return output:match("ERROR%[[^\n]*") or output:match("WARNING%[[^\n]*voxelpath[^\n]*")
end

local function run(plan)
  print(plan.name)
  local output, status = server.run(plan)
  for line in output:gmatch("@@ ([^\n]*)") do
    print("  " .. line)
  end
  local problem = problem_with(plan, output, status)
  if problem then
    print(("  FAILED: %s\n%s"):format(problem, (output:gsub("@@ [^\n]*\n", ""))))
  else
    print(plan.refusal and "  ok    stops, and says: " .. plan.refusal or "  ok    shuts down cleanly")
  end
  return not problem
end

io.stdout:setvbuf("line")
local wanted, ran, passed = arg[1], false, true
for _, plan in ipairs(PLANS) do
  if plan.name == wanted or (wanted == "test" and plan.name ~= "bench") then
    ran, passed = true, run(plan) and passed
  end
end
assert(ran, "there is no such plan")
os.exit(passed and 0 or 1)
