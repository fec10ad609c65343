-- Keeps an NPC's edits to what its owner may do.
local doors = require("voxelpath.luanti._doors")

local protection = {}

local MAX_SEARCHES = 24
local FARTHEST_PROBE = 32
local AXES = { "x", "y", "z" }
local EDITING = { "dig", "build", "door" }

--- Whether this player's NPC may make an edit now.
---@param owner string a player's name, or "" for nobody's NPC
---@param action "dig"|"place"|"open"
---@param pos table
---@return boolean
function protection.may_edit(owner, action, pos)
  pos = vector.new(pos.x, pos.y, pos.z)
  if core.is_protected(pos, owner) then
    return false
  elseif action == "open" then
    return not doors.is_locked(pos, owner)
  elseif action == "place" then
    -- A torch or a rail is open to a body, and yet is not to be built over.
    local node = core.get_node_or_nil(pos)
    local def = node and core.registered_nodes[node.name]
    return not node or (def ~= nil and def.buildable_to == true)
  end
  return true
end

--- The edits of a path that are not allowed.
---@param owner string
---@param path voxelpath.Path
---@param first_step integer? edits before this step are not checked
---@return table[]
function protection.refused(owner, path, first_step)
  local refused, dug = {}, {}
  for _, edit in ipairs(path:edits()) do
    local hash = core.hash_node_position(edit)
    local action = dug[hash] and "dig" or edit.action -- what it has dug is no longer in the way
    dug[hash] = action == "dig"
    if edit.step >= (first_step or 1) and not protection.may_edit(owner, action, edit) then
      refused[#refused + 1] = edit
    end
  end
  return refused
end

local function reach(owner, pos, axis, direction)
  local probe = vector.new(pos.x, pos.y, pos.z)
  for distance = 1, FARTHEST_PROBE do
    probe[axis] = pos[axis] + distance * direction
    if not core.is_protected(probe, owner) then
      return pos[axis] + (distance - 1) * direction
    end
  end
  return probe[axis]
end

local function corners_are_protected(owner, min, max)
  for corner = 0, 7 do
    local x, y, z = corner % 2 == 0 and min or max, corner % 4 < 2 and min or max, corner < 4 and min or max
    if not core.is_protected(vector.new(x.x, y.y, z.z), owner) then
      return false
    end
  end
  return true
end

-- is_protected tells of one cell at a time, but what it guards is nearly always a box. Finding that box saves a search
-- for each of its cells.
local function protected_box(owner, pos)
  local min, max = vector.new(pos.x, pos.y, pos.z), vector.new(pos.x, pos.y, pos.z)
  if not core.is_protected(min, owner) then
    return min, max
  end
  for _, axis in ipairs(AXES) do
    min[axis], max[axis] = reach(owner, pos, axis, -1), reach(owner, pos, axis, 1)
  end
  while not vector.equals(min, max) and not corners_are_protected(owner, min, max) do
    for _, axis in ipairs(AXES) do
      min[axis], max[axis] = math.ceil((min[axis] + pos[axis]) / 2), math.floor((max[axis] + pos[axis]) / 2)
    end
  end
  return min, max
end

local function covers(ban, pos)
  local min, max = ban.min, ban.max
  return pos.x >= min.x and pos.x <= max.x and pos.y >= min.y and pos.y <= max.y and pos.z >= min.z and pos.z <= max.z
end

local function ban_around(bans, search, world, owner, edit)
  local earlier
  for _, ban in ipairs(bans) do
    earlier = covers(ban, edit) and ban or earlier
  end
  if earlier and earlier.search == search then
    return
  end
  -- An edit inside an earlier ban comes from a mod's own region type, which only a closed cell keeps out.
  local min, max = edit, edit
  if not earlier then
    min, max = protected_box(owner, edit)
  end
  local zone = world:zone(min, max, { forbid = earlier and true or EDITING })
  bans[#bans + 1] = { min = min, max = max, search = search, zone = zone }
end

local function search_around_bans(bans, owner, agent, from, goal, options)
  for search = 1, MAX_SEARCHES do
    local path, reason, detail = agent:find(from, goal, options)
    if not path and #bans > 0 and reason ~= "no_memory" then
      break
    end
    local refused = path and protection.refused(owner, path) or {}
    if #refused == 0 then
      return path, reason, detail
    end
    for _, edit in ipairs(refused) do
      ban_around(bans, search, agent:world(), owner, edit)
    end
  end
  return nil, "protected"
end

--- Like `agent:find`, but the path goes around whatever its owner may not edit.
---@param owner string
---@param agent voxelpath.Agent
---@param from table
---@param goal table
---@param options table?
---@return voxelpath.Path? path
---@return string? reason
---@return any detail
function protection.find_for(owner, agent, from, goal, options)
  if type(owner) ~= "string" then
    error('the owner must be a player\'s name, or "" for nobody', 2)
  end
  -- Zones bind every agent, so these last only as long as this call.
  local bans = {}
  local done, path, reason, detail = pcall(search_around_bans, bans, owner, agent, from, goal, options)
  for _, ban in ipairs(bans) do
    ban.zone:remove()
  end
  if not done then
    error(path, 0)
  end
  return path, reason, detail
end

return protection
