-- Keeps an NPC's edits to what its owner may do.
local check = require("voxelpath._internal.check")
local doors = require("voxelpath.luanti._doors")
local merged = require("voxelpath._internal.merged")

local MAX_SEARCHES = 24
local FARTHEST_PROBE = 32
local AXES = { "x", "y", "z" }
local EDITING = { "dig", "build", "door" }

---@class voxelpath.luanti.Protection
---@field reader voxelpath.luanti.MapReader
---@field package twins table<voxelpath.Agent, table<string, voxelpath.Agent>> weak; by owner
local Protection = {}
Protection.__index = Protection

---@param reader voxelpath.luanti.MapReader
---@return voxelpath.luanti.Protection
function Protection.new(reader)
  return setmetatable({ reader = reader, twins = setmetatable({}, { __mode = "k" }) }, Protection)
end

--- Whether a player could dig the node there, protection aside. No override of a material has a say in this.
---@param owner string
---@param pos table
---@return boolean
function Protection:is_breakable(owner, pos)
  local node = self.reader.catalog.nodes[core.get_node(pos).name]
  if not (node and node.class) then
    return false
  elseif node.def.can_dig then
    -- Many of these take a player for granted, and the owner may be away.
    local ran, allowed = pcall(node.def.can_dig, vector.new(pos.x, pos.y, pos.z), core.get_player_by_name(owner))
    return ran and allowed and true or false
  end
  return true
end

function Protection:_is_locked(owner, pos)
  local base, door = self.reader:base_of(pos)
  local node = self.reader.catalog.nodes[door.name]
  local lock_owner = node and doors.has_lock(node) and core.get_meta(base):get_string("owner") or ""
  return lock_owner ~= "" and lock_owner ~= owner
end

--- Whether this player's NPC may make an edit now.
---@param owner string a player's name, or "" for nobody's NPC
---@param action "dig"|"place"|"open"
---@param pos table
---@return boolean
function Protection:may_edit(owner, action, pos)
  pos = vector.new(pos.x, pos.y, pos.z)
  if core.is_protected(pos, owner) then
    return false
  elseif action == "open" then
    return not self:_is_locked(owner, pos)
  end
  local node = core.get_node_or_nil(pos)
  local def = node and core.registered_nodes[node.name]
  if action == "place" then
    -- A torch or a rail is open to a body, and yet is not to be built over.
    return not node or (def ~= nil and def.buildable_to == true)
  end
  local material = node and self.reader.catalog.defined[node.name]
  return action ~= "dig" or not (material and material.solid) or self:is_breakable(owner, pos)
end

--- The edits of a path that are not allowed.
---@param owner string
---@param path voxelpath.Path
---@param first_step integer? edits before this step are not checked
---@return table[]
function Protection:refused(owner, path, first_step)
  local refused, dug = {}, {}
  for _, edit in ipairs(path:edits()) do
    local hash = core.hash_node_position(edit)
    local action = dug[hash] and "dig" or edit.action -- what it has dug is no longer in the way
    dug[hash] = action == "dig"
    if edit.step >= (first_step or 1) and not self:may_edit(owner, action, edit) then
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

-- The zones that keep the searches for one trip from the edits that were refused.
local Bans = {}
Bans.__index = Bans

local function new_bans(world, owner, applies_to)
  return setmetatable({ world = world, owner = owner, applies_to = applies_to, searches = 0 }, Bans)
end

function Bans:_add(edit)
  local earlier
  for _, ban in ipairs(self) do
    earlier = covers(ban, edit) and ban or earlier
  end
  if earlier and earlier.search == self.searches then
    return
  end
  -- An edit inside an earlier ban comes from a mod's own region type, which only a closed cell keeps out.
  local min, max = edit, edit
  if not earlier then
    min, max = protected_box(self.owner, edit)
  end
  local zone = self.world:zone(min, max, { forbid = earlier and true or EDITING, applies_to = self.applies_to })
  self[#self + 1] = { min = min, max = max, search = self.searches, zone = zone }
end

-- Takes the refused edits of one search. Returns whether there may be another.
function Bans:add(refused)
  self.searches = self.searches + 1
  for _, edit in ipairs(refused) do
    self:_add(edit)
  end
  return self.searches < MAX_SEARCHES
end

function Bans:lift()
  for _, ban in ipairs(self) do
    ban.zone:remove()
  end
end

-- Takes a search's answer. Returns true and the answer for the trip, or false if it is to be searched again.
function Protection:_judge(bans, path, reason, detail)
  if not path and #bans > 0 and reason ~= "no_memory" then
    return true, nil, "protected"
  end
  local refused = path and self:refused(bans.owner, path) or {}
  if #refused == 0 then
    return true, path, reason, detail
  end
  return not bans:add(refused), nil, "protected"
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
function Protection:find_for(owner, agent, from, goal, options)
  if type(owner) ~= "string" then
    check.fail('the owner must be a player\'s name, or "" for nobody')
  end
  -- These zones bind every agent, so they last only as long as this call.
  local bans = new_bans(agent:world(), owner)
  local ran, path, reason, detail = pcall(function()
    while true do
      local is_final, path, reason, detail = self:_judge(bans, agent:find(from, goal, options))
      if is_final then
        return path, reason, detail
      end
    end
  end)
  bans:lift()
  if not ran then
    error(path, 0)
  end
  return path, reason, detail
end

-- The same agent with one more capability, by which zones can single out the NPCs of one owner.
function Protection:_twin(agent, capability)
  local twins = self.twins[agent] or {}
  if not twins[capability] then
    local def = agent:def()
    table.insert(def.can --[[@as table]], capability)
    agent:world():capability(capability)
    self.twins[agent], twins[capability] = twins, agent:world():agent(def)
  end
  return twins[capability]
end

--- `find_for` as a job, for a trip that has met with refused edits. Its zones last while it is pending.
---@param owner string
---@param agent voxelpath.Agent
---@param from table
---@param goal table
---@param options table
---@param refused table[]
---@return { result: function, cancel: function }
function Protection:request_for(owner, agent, from, goal, options, refused)
  local capability = "!owner:" .. owner
  local twin, bans = self:_twin(agent, capability), new_bans(agent:world(), owner, { capability })
  local answer, is_cancelled = { nil, "pending" }, false
  local job, on_done
  local function ask()
    job = twin:request(from, goal, merged(options, { on_done = on_done }))
  end
  function on_done(...)
    if is_cancelled then
      return
    end
    local is_final, path, reason = self:_judge(bans, ...)
    if not is_final then
      return ask()
    end
    answer = { path, reason }
    bans:lift()
  end
  bans:add(refused)
  ask()
  return {
    result = function()
      return answer[1], answer[2]
    end,
    cancel = function()
      is_cancelled = true
      job:cancel()
      bans:lift()
    end,
  }
end

return Protection
