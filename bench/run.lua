-- Usage: run.lua NAME. Runs bench/cases/NAME.lua, prints its figures, and keeps them in build/bench/NAME.json.
-- A wrong answer fails the run. A figure that is short of its target is only marked.
local report = require("bench.lib.report")

local name = arg[1] or ""
local chunk, problem = loadfile("bench/cases/" .. name .. ".lua")
if not chunk then
  io.stderr:write(("no benchmark '%s' (%s); docs/performance.md lists them\n"):format(name, problem))
  os.exit(2)
end

local case = chunk()
os.remove(report.file(name))
print(("\n%s: %s"):format(name, case.title))
io.stdout:flush()
math.randomseed(tonumber(os.getenv("SEED")) or 1)
if case.on_terrain then
  require("bench.lib.land").each(function(land)
    report.on(land.name)
    case.on_terrain(land)
  end)
else
  case.run()
end
os.exit(report.finish(name, case.title) and 0 or 1)
