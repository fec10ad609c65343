-- What the command accepts, and its help.
local argparse = require("argparse")
local console = require("voxelpath.cli._console")
local vp = require("voxelpath")

local arguments = {}

--- The options that are also fields of an agent.
arguments.BODY = { "height", "width", "step", "jump", "fall", "plunge" }

local FORMATS = { "world", "scene", "map", "3dmap" }
local SUMMARY = "Finds and shows paths in voxel worlds: saved worlds, scenes, and Moving AI .map and .3dmap files."
local EPILOG = [[
Examples:
   voxelpath path town.vxp --from 0,1,0 --to 40,1,-12 --can walk,swim
   voxelpath explain town.vxp --from 0,1,0 --to 1,3,0
   voxelpath view town.vxp --rules mod.json --agent miner -o town.html
   voxelpath convert town.vxp bug.scene --min 0,0,0 --max 15,7,15

Exit codes: 0 done; 1 there is no path; 2 wrong usage; 3 a file could not be
read or written; 4 undecided, because of a limit or unloaded cells.
'voxelpath COMMAND --help' lists a command's options.]]

local function number(text)
  local value = text:find("^[-+.%deE]+$") and tonumber(text)
  if value and value - value == 0 then
    return value
  end
  return nil, ("'%s' is not a number; write it like 1.5"):format(text)
end

local function position(text)
  local parts = { text:match("^%s*%(?%s*([^,%s]+)%s*,%s*([^,%s]+)%s*,%s*([^,%s)]+)%s*%)?%s*$") }
  local x, y, z = number(parts[1] or ""), number(parts[2] or ""), number(parts[3] or "")
  if x and y and z then
    return { x = x, y = y, z = z }
  end
  return nil, ("'%s' is not a position; write it as X,Y,Z, like 4,1,-12"):format(text)
end

local function words(text)
  local list = {}
  for word in text:gmatch("[^,%s]+") do
    list[#list + 1] = word
  end
  return list
end

local function position_option(command, name, description)
  return command:option(name, description):argname("X,Y,Z"):convert(position)
end

local function number_option(command, name, description)
  return command:option(name, description):argname("N"):convert(number)
end

local function add_agent(command)
  command:group(
    "Who moves (default: the pack's only agent, the file's own, or a walker)",
    command:option("--agent", "An agent of a rule pack."):argname("NAME"):count("*"),
    command:option("--can", "Capabilities, such as walk,fall,swim."):argname("LIST"):convert(words),
    number_option(command, "--height", "The body's height in cells."),
    number_option(command, "--width", "The body's width in cells."),
    number_option(command, "--step", "The highest rise that it just walks up."),
    number_option(command, "--jump", "The highest rise that it jumps."),
    number_option(command, "--fall", "The deepest fall onto a floor."),
    number_option(command, "--plunge", "The deepest fall into a liquid.")
  )
end

local function from_option(command)
  return position_option(command, "--from", "The cell of the feet. Default: a scene's start.")
end

local function to_option(command)
  return position_option(command, "--to", "The goal. Default: a scene's goal.")
end

local function add_trip(command)
  add_agent(command)
  command:group(
    "The trip",
    from_option(command),
    to_option(command),
    number_option(command, "--snap", "Move each end to the nearest place within N."),
    number_option(command, "--max-work", "Give up after this much work.")
  )
end

local function add_search(command)
  add_trip(command)
  command:group(
    "The search",
    command:flag("--exact", "Find the cheapest path, not one near it."),
    command:flag("--partial", "If the goal is out of reach, get closest."),
    number_option(command, "--max-cost", "Give up on paths that cost more."),
    number_option(command, "--blocks", "How many blocks a builder may place.")
  )
end

local function add_box(command)
  command:group(
    "The box (default: the whole world)",
    position_option(command, "--min", "One corner."),
    position_option(command, "--max", "The opposite corner.")
  )
end

local function add_json(command)
  command:flag("--json", "Print the result, or the error, as one line of JSON.")
end

local function world_command(parser, name, description)
  local command = parser:command(name, description)
  command:argument("world", "A saved world, a scene, a .map or a .3dmap.")
  command:option("--rules", "A JSON rule pack to load; may be repeated."):argname("FILE"):count("*")
  add_json(command)
  return command
end

local function add_commands(parser)
  local path = world_command(parser, "path", "Find a path and print its steps.")
  path:option("--form", "Every step, the turns, or straight lines.", "steps"):choices({ "steps", "turns", "smooth" })
  add_search(path)

  local reach = world_command(parser, "reach", "Say whether a goal can be reached.")
  reach:flag("--round-trip", "There must be a way back too.")
  add_trip(reach)

  local explain = world_command(parser, "explain", "Say why an agent can or cannot be in a cell, or make one move.")
  add_agent(explain)
  explain:group("The cells (one is enough)", from_option(explain), to_option(explain))

  local view = world_command(parser, "view", "Write a 3D page of the world, its regions and paths.")
  view:option("-o --output", "The page. Default: the world's name plus .html."):argname("FILE")
  view:option("--title", "The page's title."):argname("TEXT")
  number_option(view, "--cut", "Start with the cells above this y cut away.")
  add_box(view)
  add_search(view)

  world_command(parser, "info", "Describe a world: its box, materials and rules.")

  local convert = world_command(parser, "convert", "Write a world in another format.")
  convert:argument("output", "A .scene, .map or .3dmap; any other name is a saved world.")
  convert:option("--format", "The output's format, whatever its name."):choices(FORMATS)
  add_box(convert)

  local install = parser:command("install-mod", "Put the Luanti mod into a mods folder.")
  install:argument("folder", "Such as ~/.minetest/mods, or a world's worldmods.")
  install:flag("--self-contained", "Copy the C library into the mod, so that it runs where the rock is not installed.")
  add_json(install)
end

-- argparse would take the value of `--to -3,1,2` for an option.
local function join_negative_values(argv)
  local joined = {}
  for _, word in ipairs(argv) do
    if word:find("^%-%.?%d") and (joined[#joined] or ""):find("^%-%-[%a-]+$") then
      joined[#joined] = joined[#joined] .. "=" .. word
    else
      joined[#joined + 1] = word
    end
  end
  return joined
end

--- Fails with the usage code on a mistake. `--help` and `--version` print and exit.
---@param argv string[]
---@return table args
function arguments.parse(argv)
  local parser = argparse("voxelpath", SUMMARY, EPILOG):command_target("command"):help_max_width(80)
  parser:flag("--version", "Show the version and exit."):action(function()
    print("voxelpath " .. vp.version)
    os.exit(console.DONE)
  end)
  add_commands(parser)
  local ok, args = parser:pparse(join_negative_values(argv))
  if not ok then
    console.fail(console.USAGE, "%s; see 'voxelpath --help'", args:gsub("\n", " "))
  end
  return args
end

return arguments
