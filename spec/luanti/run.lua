-- Usage: run.lua test | bench | NAME[,NAME]. Starts a server for each plan and engine, and reports the checks that its
-- mods print. docs/luanti.md describes the variables of the environment.
package.path = "./?.lua;" .. package.path
local lfs = require("lfs")
local program = require("spec.program")
local server = require("spec.luanti.server")

local function variable(name)
  return os.getenv(name) ~= "" and os.getenv(name) or nil
end

local GAME, CREATURA = variable("GAME"), variable("CREATURA")
local MOBS_REDO = variable("MOBS_REDO") or "/usr/share/games/minetest/mods/mobs_redo"
local OWN_GAME = "spec/luanti/game"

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

local function remove_pathfinder(folder)
  program.remove_folder(folder .. "/pathfinder")
end

local function remove_the_library(folder)
  assert(os.remove(folder .. "/voxelpath/core.so"))
end

local TAKEN_OVER = "voxelpath finds the paths of these mob libraries: "

local PLANS = {
  { name = "untrusted", settings = { ["secure.trusted_mods"] = "" }, refusal = "secure.trusted_mods = voxelpath" },
  { name = "no-rock", alter = move_the_library_away, refusal = "luarocks --lua-version=5.1 make" },
  { name = "bad-setting", settings = { ["voxelpath.memory"] = "lots" }, refusal = "voxelpath.memory is 'lots'" },
  { name = "sandbox", mods = mods("zz_meddler"), settings = { ["voxelpath.threads"] = "2" } },
  {
    name = "self-contained",
    self_contained = true,
    mods = mods("zz_meddler"),
    settings = { ["voxelpath.threads"] = "2", ["zz_meddler.hide_stack"] = "true" },
  },
  { name = "no-library", self_contained = true, alter = remove_the_library, refusal = "install-mod --self-contained" },
  { name = "map", mods = mods("zz_early", "map_checks"), settings = { ["voxelpath.memory"] = "4" } },
  {
    name = "npcs",
    mods = mods("npc_checks", "examples/village", MOBS_REDO, CREATURA),
    settings = { ["voxelpath.threads"] = "2" },
    log = TAKEN_OVER .. (CREATURA and "mobs_redo, creatura" or "mobs_redo"),
    seconds = 150,
  },
  {
    name = "no-pathfinder",
    mods = mods("mob_checks", MOBS_REDO),
    alter = remove_pathfinder,
    log = TAKEN_OVER .. "mobs_redo",
  },
  {
    name = "mobs-off",
    mods = mods("mob_checks", MOBS_REDO),
    settings = { ["voxelpath.mobs_redo"] = "false" },
    log = TAKEN_OVER .. "none (turned off: mobs_redo)",
  },
  { name = "game", game = OWN_GAME, mods = mods("walkers", "game_checks"), seconds = 150 },
  {
    name = "terrain",
    mods = mods("trips", "trip_checks"),
    settings = { mg_name = "v7", ["voxelpath.replace_find_path"] = "true" },
    seconds = 180,
  },
  { name = "bench", mods = mods("trips", "trip_bench"), settings = { mg_name = "v7" }, seconds = 400 },
}

local function plans_for(game)
  assert(lfs.attributes(game .. "/game.conf"), "GAME must be the folder that holds a game's game.conf; got " .. game)
  local village = "build/luanti-village-" .. game:gsub("/+$", ""):match("[^/]*$")
  local function plan(name, checks, fields)
    fields.name, fields.game, fields.mods, fields.seconds = name, game, mods("walkers", checks), 600
    fields.settings = fields.settings or {}
    fields.settings.mobs_spawn, fields.settings.mcl_doWeatherCycle = "false", "false"
    return fields
  end
  local generation = { mg_name = "v7", mcl_villages_min_jobs = "12", mcl_villages_village_chance = "0" }
  return {
    plan("game", "game_checks", { log = TAKEN_OVER .. "mcl_mobs" }),
    plan("founding", "village_founding", { settings = generation, save_as = village }),
    plan("village", "village_checks", { world = village }),
    plan("chase", "horde_checks", {}),
    plan("field", "horde_checks", { settings = { ["horde_checks.field"] = "true" } }),
  }
end

local function engines()
  local chosen, own = variable("ENGINE"), variable("LUANTI_SERVER")
  if own then
    return { { name = own, words = { own } } }
  end
  local list = {}
  for i, name in
    ipairs(chosen and { chosen } or (GAME and { "5.10" } or arg[1] == "bench" and { "5.6.1" } or { "5.6.1", "5.10" }))
  do
    list[i] = assert(server.ENGINES[name], "ENGINE must be 5.6.1 or 5.10")
    list[i].name = name
  end
  return list
end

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
  if plan.log and not output:find(plan.log .. "\n", 1, true) then
    return "the log should have said: " .. plan.log
  end
  -- A game of the user's may have errors of its own.
  return output:match(GAME and "ERROR%[[^\n]*voxelpath[^\n]*" or "ERROR%[[^\n]*")
    or output:match("WARNING%[[^\n]*voxelpath[^\n]*")
end

local function report(plan, engine, output, status)
  print(("%s, on %s"):format(plan.name, engine.name))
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

-- The engines run side by side, since a server mostly waits for its next step.
local function run(plan)
  local waits, passed = {}, true
  for i, engine in ipairs(engines()) do
    waits[i] = server.start(plan, engine)
  end
  for i, engine in ipairs(engines()) do
    passed = report(plan, engine, waits[i]()) and passed
  end
  return passed
end

local function is_wanted(plan, wanted)
  if wanted == "test" then
    return plan.name ~= "bench" and not (plan.save_as and lfs.attributes(plan.save_as))
  end
  return ("," .. wanted .. ","):find("," .. plan.name .. ",", 1, true)
end

io.stdout:setvbuf("line")
local ran, passed = false, true
for _, plan in ipairs(GAME and plans_for(GAME) or PLANS) do
  if is_wanted(plan, arg[1]) then
    ran, passed = true, run(plan) and passed
  end
end
assert(ran, "there is no such plan")
os.exit(passed and 0 or 1)
