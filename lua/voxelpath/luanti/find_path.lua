-- core.find_path, with the engine's arguments, result and rules of movement.
--
-- The engine knows only whether a node is walkable, so this has a mirror of its own with three materials.
local Mirror = require("voxelpath.luanti._mirror")
local agent_cache = require("voxelpath.luanti._agent_cache")
local round = require("voxelpath.luanti._round")

local find_path = {}

local HIGHEST_JUMP, DEEPEST_DROP = 31, 255 -- what a region type can express
local CAN = { "find_path" }
local MAP_EDGE = 32000
local ENDLESS_WORK = 1e15 -- `within` bounds every search
local QUICK_CHECK, PROOF = { snap = false, max_work = 96 }, { snap = false, max_work = 4096 } -- about 5 and 200 blocks

local function jump_move(height)
  local path = {}
  for y = 0, height - 1 do
    path[#path + 1] = { cell = "solid", at = { 1, y, 0 } }
    path[#path + 1] = { cell = "open", at = { 0, y + 1, 0 } }
  end
  return { by = { 1, height, 0 }, turns = true, cost = 2, action = "jump", when = { all = path } }
end

--- The engine's way of moving, for a body of one cell: a level step costs 1, and any jump or drop 2.
---@param agent { jump: number, fall: number }
---@return table
function find_path.region_type(agent)
  local moves = { { by = { 1, 0, 0 }, turns = true, cost = 1, action = "walk" } }
  for height = 1, math.floor(agent.jump) do
    moves[#moves + 1] = jump_move(height)
  end
  if agent.fall >= 1 then
    local rise, when = { -agent.fall, -1 }, { swept = "open" }
    moves[#moves + 1] = { by = { 1, 0, 0 }, turns = true, rise = rise, cost = 2, action = "drop", when = when }
  end
  return { where = { body = "open", floor = "solid" }, moves = moves }
end

local function material_named(name)
  local def = core.registered_nodes[name]
  return name == "ignore" and "unloaded" or def and not def.walkable and "air" or "walkable"
end

local function new_reader()
  return {
    palette = setmetatable({}, {
      __index = function(palette, id)
        palette[id] = material_named(core.get_name_from_content_id(id))
        return palette[id]
      end,
    }),
    material_of = function(_, _, node)
      return material_named(node.name)
    end,
  }
end

-- A query takes microseconds, so that making and collecting tables would be much of its time.
local probe = {}

local function material_at(x, y, z)
  probe.x, probe.y, probe.z = x, y, z
  local name = core.get_node(probe).name
  if name == "ignore" then
    core.load_area(probe)
    name = core.get_node(probe).name
  end
  return material_named(name)
end

-- The cell over the floor that is at most `reach` below, and not below `bottom`.
local function ground_under(pos, reach, bottom)
  if material_at(pos.x, pos.y, pos.z) ~= "air" then
    return nil
  end
  for y = pos.y, math.max(pos.y - reach, math.min(pos.y, bottom + 1)), -1 do
    local floor = material_at(pos.x, y - 1, pos.z)
    if floor ~= "air" then
      return floor == "walkable" and (y == pos.y and pos or { x = pos.x, y = y, z = pos.z }) or nil
    end
  end
  return nil
end

-- The engine grows the ends' box by the search distance, and leaves out its three upper faces.
local function search_box(a, b, distance)
  local function low(p, q)
    return math.max(math.min(p, q) - distance, -MAP_EDGE)
  end
  local function high(p, q)
    return math.min(math.max(p, q) + distance - 1, MAP_EDGE)
  end
  return { x = low(a.x, b.x), y = low(a.y, b.y), z = low(a.z, b.z) }, {
    x = high(a.x, b.x),
    y = high(a.y, b.y),
    z = high(a.z, b.z),
  }
end

local function is_below(pos, max)
  return pos.x <= max.x and pos.y <= max.y and pos.z <= max.z
end

local function check_position(pos, index)
  local x, y, z
  if type(pos) == "table" then
    x, y, z = tonumber(pos.x), tonumber(pos.y), tonumber(pos.z)
  end
  if not (x and y and z) then
    error(("bad argument #%d to 'find_path' (expected a position with x, y and z)"):format(index), 3)
  end
  -- NaN fails this too.
  return math.abs(x) < MAP_EDGE
    and math.abs(y) < MAP_EDGE
    and math.abs(z) < MAP_EDGE
    and vector.new(round(x), round(y), round(z))
end

-- The engine reads these as unsigned, so a negative one is huge.
local function check_count(value, index)
  local count = tonumber(value)
  if not count or count ~= count then
    error(("bad argument #%d to 'find_path' (number expected, got %s)"):format(index, type(value)), 3)
  end
  return count <= -1 and 2 * MAP_EDGE or math.floor(math.min(math.abs(count), 2 * MAP_EDGE))
end

local function vectors_of(path, first, last)
  local points, count, step, class = { first }, first and 1 or 0, path.step, vector.metatable
  for i = 1, #path do
    local x, y, z = step(path, i)
    points[count + i] = setmetatable({ x = x, y = y, z = z }, class)
  end
  points[#points + 1] = last
  return points
end

-- A search does much work before it tests whether its goal can be reached. A goal that cannot be left is most likely
-- walled in, which is quick to prove. Where the map is not read yet, this check would double the cost of a search.
local function is_sealed(agent, start, goal)
  return agent:world():loaded(goal)
    and agent:reachable(goal, start, QUICK_CHECK) == false
    and agent:reachable(start, goal, PROOF) == false
end

--- Makes the function, and the mirror that it searches.
---@param memory integer bytes
---@param engine function the engine's own find_path, for what is beyond a region type or the memory
---@return fun(pos1: table, pos2: table, searchdistance: number, max_jump: number, max_drop: number): table[]?
---@return voxelpath.luanti.Mirror
function find_path.new(memory, engine)
  local mirror = Mirror.new(new_reader(), { memory = memory })
  mirror.world:material("walkable", { solid = true })
  mirror.world:region_type("find_path", find_path.region_type)
  local cached = agent_cache(mirror.world)

  local function agent_for(jump, drop)
    return cached(jump * (DEEPEST_DROP + 1) + drop, { can = CAN, height = 1, step = 0, jump = jump, fall = drop })
  end

  local function beyond_reach(from, to, distance, jump, drop)
    local height = math.abs(from.y - to.y) + 2 * distance
    if math.min(jump, height) > HIGHEST_JUMP or math.min(drop, height) > DEEPEST_DROP then
      return engine(from, to, distance, jump, drop)
    end
  end

  local function search(from, to, distance, jump, drop)
    local min, max = search_box(from, to, distance)
    local start, goal = ground_under(from, drop, min.y), ground_under(to, jump, min.y)
    if not (start and goal and is_below(start, max) and is_below(goal, max)) then
      return nil
    end
    -- A drop must find its floor inside the box.
    min.y = math.min(min.y + 1, start.y)
    local agent = agent_for(math.min(jump, HIGHEST_JUMP), math.min(drop, DEEPEST_DROP))
    if is_sealed(agent, start, goal) then
      return beyond_reach(from, to, distance, jump, drop)
    end
    local path, reason = agent:find(start, goal, { within = { min, max }, snap = false, max_work = ENDLESS_WORK })
    if path then
      return vectors_of(path, start.y ~= from.y and from or nil, goal.y ~= to.y and to or nil)
    end
    return (reason == "no_memory" and engine or beyond_reach)(from, to, distance, jump, drop)
  end

  return function(pos1, pos2, searchdistance, max_jump, max_drop)
    local from, to = check_position(pos1, 1), check_position(pos2, 2)
    local distance, jump, drop = check_count(searchdistance, 3), check_count(max_jump, 4), check_count(max_drop, 5)
    return from and to and search(from, to, distance, jump, drop) or nil
  end,
    mirror
end

return find_path
