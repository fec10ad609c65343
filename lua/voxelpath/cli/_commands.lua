-- Each command takes the parsed arguments and returns its exit code, its result as data, and the same as lines of text.
local Input = require("voxelpath.cli._input")
local console = require("voxelpath.cli._console")
local failure = require("voxelpath._internal.failure")
local fault = require("voxelpath.formats._fault")
local formats = require("voxelpath.formats")
local lfs = require("lfs")
local luanti = require("voxelpath.luanti.install")
local viewer = require("voxelpath.viewer")

local commands = {}

local FORMS = { steps = "points", turns = "collapse", smooth = "smooth" }
local PROVEN = { unreachable = true, bad_start = true, bad_goal = true }

local function coordinates(position, separator)
  return (("%.14g %.14g %.14g"):format(position.x, position.y, position.z):gsub(" ", separator))
end

--- The exit code, data and text for a search's reason, which is nil for a success.
local function outcome(input, agent, reason, detail)
  if not reason then
    return console.DONE, {}, nil
  end
  local text = reason .. ": " .. failure.summary(reason, detail)
  local explanation = failure.explanation(agent, reason, input:ends())
  if explanation then
    text = ("%s; give the cell of its feet, or try --snap 8\n%s"):format(text, explanation)
  end
  local result = { reason = reason, limit = reason == "limit" and detail or nil, explanation = explanation }
  return PROVEN[reason] and console.NO_PATH or console.UNDECIDED, result, text
end

function commands.path(args)
  local input = Input.open(args)
  local agent = input:agent()
  local path, reason, detail = input:find(agent)
  local code, result, why = outcome(input, agent, reason, detail)
  result.found = reason == nil
  if not path then
    return code, result, { why }
  end
  result.cost, result.partial, result.points, result.edits =
    path.cost, path.partial, path[FORMS[args.form]](path), path:edits()
  local lines = {}
  for _, point in ipairs(result.points) do
    lines[#lines + 1] = coordinates(point, " ") .. " " .. point.action
  end
  for _, edit in ipairs(result.edits) do
    lines[#lines + 1] = ("before step %d: %s %s"):format(edit.step, edit.action, coordinates(edit, " "))
  end
  lines[#lines + 1] = ("%s %.2f, %d steps"):format(path.partial and "partial, cost" or "cost", path.cost, #path)
  lines[#lines + 1] = why
  return code, result, lines
end

function commands.reach(args)
  local input = Input.open(args)
  local agent = input:agent()
  local reachable, reason, detail = input:search(agent, { ask = "reachable", round_trip = args.round_trip })
  local code, result, why = outcome(input, agent, reason, detail)
  result.reachable = reachable
  if reason == "unreachable" and args.round_trip then
    why = why .. " and back"
  end
  return code, result, { why or "reachable" }
end

function commands.explain(args)
  local input = Input.open(args)
  local agent, from, to = input:agent(), input:ends()
  if not (from or to) then
    console.fail(console.USAGE, "give a cell with --from X,Y,Z, and for a move also its end with --to")
  end
  local result, lines = {}, {}
  local function explain(key, first, second)
    local allowed, text = console.with_arguments(fault.with_argument, key, agent.explain, agent, first, second)
    result[key] = { allowed = allowed, explanation = text }
    lines[#lines + 1] = ("%s: %s: %s"):format(key, allowed and "yes" or "no", text)
    return allowed
  end
  local can_start = from and explain("start", from)
  local can_end = to and explain("goal", to)
  if can_start and can_end then
    explain("move", from, to)
  end
  return console.DONE, result, lines
end

--- The same for every name of one file.
local function identity(name)
  local file = lfs.attributes(name)
  if not file then
    return name
  elseif file.ino ~= 0 then
    return ("%.0f:%.0f"):format(file.dev, file.ino)
  end
  -- Windows has no inodes to go by, and ignores the case of a name.
  return ("%s:%.0f:%.0f:%.0f"):format(name:match("[^/\\:]*$"):lower(), file.size, file.change, file.modification)
end

local function refuse_overwriting(args, output)
  for _, file in ipairs({ args.world, (table.unpack or unpack)(args.rules) }) do
    if identity(file) == identity(output) then
      console.fail(console.USAGE, "%s is also an input; give the output another name", output)
    end
  end
end

-- The page is wanted most when there is no path, so that is reported and is no failure.
local function paths_to_view(input, agents, names)
  local paths, failures, results, lines = {}, {}, {}, {}
  local from, to = input:ends()
  for index, name in ipairs(input:has_trip() and names or {}) do
    local path, reason, detail = input:find(agents[name])
    local _, result, why = outcome(input, agents[name], reason, detail)
    result.agent, result.found, result.cost = name, reason == nil, path and path.cost
    paths[name], results[index] = path, result
    failures[name] = reason and { agent = agents[name], from = from, goal = to, reason = reason, detail = detail }
    lines[index] = name .. ": " .. (why or ("cost %.2f"):format(path.cost))
  end
  return paths, failures, results, lines
end

function commands.view(args)
  local file = args.output or args.world .. ".html"
  refuse_overwriting(args, file)
  local input = Input.open(args)
  local min, max = input:box()
  if not min and input.info.format ~= "world" then
    min, max = input.info.min, input.info.max
  end
  local agents, names = input:agents()
  local paths, failures, results, lines = paths_to_view(input, agents, names)
  local title = args.title or args.world:match("[^/\\]*$")
  local options =
    { min = min, max = max, agents = agents, paths = paths, failures = failures, title = title, cut = args.cut }
  function options.progress(share)
    console.progress(("finding regions, %d%%"):format(math.floor(100 * share)))
  end
  console.expect_file(console.with_arguments(viewer.write, input.world, file, options))
  lines[#lines + 1] = "wrote " .. file
  return console.DONE, { file = file, paths = results }, lines
end

function commands.info(args)
  local input = Input.open(args)
  local world, info, stats = input.world, input.info, input.world:stats()
  local result, lines = {}, {}
  local function add(key, value, text)
    result[key] = value
    if value then
      lines[#lines + 1] = ("%-13s %s"):format(key, text or value)
    end
  end
  local function add_names(key, map)
    local names = fault.sorted_keys(map)
    add(key, names, #names > 0 and table.concat(names, ", ") or "none")
  end
  add("format", info.format)
  for _, key in ipairs({ "min", "max", "start", "goal" }) do
    add(key, info[key], info[key] and coordinates(info[key], ","))
  end
  add("chunks", stats.chunks)
  add("memory", stats.memory, ("%.0f bytes"):format(stats.memory))
  for _, key in ipairs({ "zones", "links", "obstacles" }) do
    add(key, #world[key](world))
  end
  add_names("materials", world:materials())
  add_names("region_types", world:region_types())
  add_names("agents", input.packed)
  return console.DONE, result, lines
end

function commands.convert(args)
  refuse_overwriting(args, args.output)
  local input = Input.open(args)
  local info, min, max = input.info, input:box()
  local format = args.format or (args.output:match("%.(%w+)$") or ""):lower()
  if min and format ~= "scene" and format ~= "map" and format ~= "3dmap" then
    console.fail(console.USAGE, "a saved world is always whole; for a box, write a .scene")
  end
  local options =
    { format = args.format, min = min, max = max, start = info.start, goal = info.goal, agent = info.agent }
  console.progress("writing " .. args.output)
  console.expect_file(console.with_arguments(formats.save, input.world, args.output, options))
  return console.DONE, { file = args.output }, { "wrote " .. args.output }
end

commands["install-mod"] = function(args)
  local report = console.expect_file(luanti.install(args.folder, { self_contained = args.self_contained }))
  return console.DONE, { mods = report.mods }, { (report.text:gsub("\n$", "")) }
end

return commands
