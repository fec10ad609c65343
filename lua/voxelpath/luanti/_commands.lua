-- The /voxelpath chat command: statistics, and regions and paths drawn with particles for the player who asks.
local commands = {}

local SECONDS_SHOWN = 20
local REGION_RADIUS = 8
local PATHS_RADIUS = 64
local COLOURS = { "#e6194b", "#3cb44b", "#ffe119", "#4363d8", "#f58231", "#911eb4", "#46f0f0", "#f032e6", "#bcf60c" }
local ACTION_COLOURS = {
  jump = "#ffe119",
  drop = "#f58231",
  fall = "#f58231",
  wade = "#46f0f0",
  swim = "#4363d8",
  dive = "#4363d8",
  climb = "#3cb44b",
  door = "#911eb4",
  open = "#911eb4",
  dig = "#e6194b",
  build = "#f032e6",
  place = "#f032e6",
}
local PLAYER_LIKE = { can = { "walk", "fall", "wade", "swim", "climb", "door" }, height = 1.75 }

local function mark(player, x, y, z, colour, size)
  core.add_particle({
    playername = player,
    pos = vector.new(x, y, z),
    expirationtime = SECONDS_SHOWN,
    size = size,
    glow = 14,
    texture = "[combine:1x1^[noalpha^[colorize:" .. colour .. ":255",
  })
end

local function show_path(player, path, first)
  for i = first, #path do
    local x, y, z = path:position(i)
    mark(player, x, y + 0.3, z, ACTION_COLOURS[select(4, path:step(i))] or "#ffffff", 2)
  end
  for _, edit in ipairs(path:edits()) do
    if edit.step >= first then
      mark(player, edit.x, edit.y, edit.z, ACTION_COLOURS[edit.action], 5)
    end
  end
end

local subcommands = {}

function subcommands.stats(context)
  local lines = {}
  for _, name in ipairs({ "map", "active_map", "find_path" }) do
    local stats = context.stats()[name]
    local line = "%s: %.1f MB, %d blocks held, %d read, %d regions, %d builds"
    lines[#lines + 1] =
      line:format(name, stats.memory / 2 ^ 20, stats.chunks, stats.reads, stats.regions, stats.chunk_builds)
  end
  return true, table.concat(lines, "\n")
end

function subcommands.regions(context, player, here, given)
  local centre, agent, colours, count = given[1] or here, context.agent(), {}, 0
  if not centre then
    return false, "Give a position: /voxelpath regions x,y,z"
  end
  for _, place in ipairs(agent:places(vector.subtract(centre, REGION_RADIUS), vector.add(centre, REGION_RADIUS))) do
    local region = agent:region_at(place)
    if region then
      if not colours[region.id] then
        count = count + 1
        colours[region.id] = COLOURS[count % #COLOURS + 1]
        mark(player, region.center.x, region.center.y + 0.5, region.center.z, colours[region.id], 6)
      end
      mark(player, place.x, place.y - 0.3, place.z, colours[region.id], 2)
    end
  end
  return true, ("Regions within %d nodes: %d."):format(REGION_RADIUS, count)
end

function subcommands.path(context, player, here, given)
  local from, to = given[2] and given[1] or here, given[2] or given[1]
  if not (from and to) then
    return false, "Give the goal, or both ends: /voxelpath path x,y,z [x,y,z]"
  end
  local started = core.get_us_time()
  local path, reason = context.agent():find(from, to, { snap = 2 })
  local milliseconds = (core.get_us_time() - started) / 1000
  if not path then
    return true, ("No path: %s (%.2f ms)."):format(reason, milliseconds)
  end
  show_path(player, path, 1)
  return true, ("%d steps, cost %.1f (%.2f ms)."):format(#path, path.cost, milliseconds)
end

function subcommands.paths(context, player, here, given)
  local centre, count = given[1] or here, 0
  if not centre then
    return false, "Give a position: /voxelpath paths x,y,z"
  end
  for driver in pairs(context.drivers) do
    local path, step = driver:path()
    local pos = path and driver._object:get_pos()
    if pos and vector.distance(pos, centre) <= PATHS_RADIUS then
      show_path(player, path, step)
      count = count + 1
    end
  end
  return true, ("Paths being followed within %d nodes: %d."):format(PATHS_RADIUS, count)
end

-- Nil if the text holds anything but whole positions on the map.
local function positions_in(text)
  local numbers, positions = {}, {}
  for word in text:gmatch("[^%s,()]+") do
    local number = tonumber(word)
    if not (number and math.abs(number) <= 31000) then
      return nil
    end
    numbers[#numbers + 1] = number
  end
  for i = 3, #numbers, 3 do
    positions[#positions + 1] = vector.new(numbers[i - 2], numbers[i - 1], numbers[i])
  end
  return #numbers % 3 == 0 and positions or nil
end

--- Registers the command and its privilege.
---@param map voxelpath.World
---@param stats fun(): table
---@param drivers table<voxelpath.luanti.Driver, true>
function commands.register(map, stats, drivers)
  local context, agent = { stats = stats, drivers = drivers }, nil
  function context.agent()
    agent = agent or map:agent(PLAYER_LIKE)
    return agent
  end
  core.register_privilege("voxelpath", { description = "Can use /voxelpath", give_to_singleplayer = true })
  core.register_chatcommand("voxelpath", {
    params = "stats | regions [<x,y,z>] | path [<x,y,z>] <x,y,z> | paths [<x,y,z>]",
    description = "Show pathfinding statistics, regions, a path, or the paths of NPCs nearby",
    privs = { voxelpath = true },
    func = function(name, text)
      local word, rest = text:match("^%s*(%S*)(.*)$")
      local given, player = positions_in(rest), core.get_player_by_name(name)
      if not (subcommands[word] and given) then
        return false
      end
      return subcommands[word](context, name, player and vector.offset(player:get_pos(), 0, 0.05, 0), given)
    end,
  })
end

return commands
