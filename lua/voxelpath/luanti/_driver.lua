-- Takes an ordinary entity to a goal: it searches as a job, follows the path, and makes the path's edits.
local Motion = require("voxelpath.luanti._motion")
local edits = require("voxelpath.luanti._edits")
local merged = require("voxelpath._internal.merged")
local protection = require("voxelpath.luanti._protection")
local vp = require("voxelpath")

local OPTION_TYPES = {
  speed = "number",
  gravity = "number",
  owner = "string",
  place = "string or function",
  on_dig = "function",
  on_move = "function",
}
local MAX_DETOURS = 8 -- around refused edits, without an edit made in between

---@class voxelpath.luanti.Driver
---@field _context voxelpath.luanti.DriverContext
---@field _object table
---@field _agent voxelpath.Agent
---@field _options table
---@field _reach number
---@field _motion voxelpath.luanti.Motion
local Driver = {}
Driver.__index = Driver

local function check_options(given, def)
  local options = { speed = 4, gravity = 9.81, owner = "" }
  for key, value in pairs(given) do
    local wanted = OPTION_TYPES[key]
    if not wanted then
      return nil, ("unknown option '%s'; there are gravity, on_dig, on_move, owner, place and speed"):format(key)
    elseif not wanted:find(type(value), 1, true) then
      return nil, ("option '%s' must be a %s"):format(key, wanted)
    elseif wanted == "number" and not (value > 0 and value < math.huge) then
      return nil, ("option '%s' must be above 0"):format(key)
    end
    options[key] = value
  end
  if type(options.place) == "string" and not core.registered_nodes[options.place] then
    return nil, ("option 'place' names '%s', which is not a registered node"):format(options.place)
  end
  for _, name in ipairs(def.can) do
    if name == "build" and not options.place then
      return nil, "this agent builds, so option 'place' must name the node that it builds with"
    end
  end
  return options
end

---@class voxelpath.luanti.DriverContext what a driver needs of the mod
---@field catalog voxelpath.luanti.Catalog
---@field tool_of table<voxelpath.Agent, string>
---@field dig_seconds fun(agent: voxelpath.Agent, node: string): number?

---@param context voxelpath.luanti.DriverContext
---@param object table the entity's ObjectRef
---@param agent voxelpath.Agent
---@param given table?
---@return voxelpath.luanti.Driver? driver
---@return string? problem
function Driver._new(context, object, agent, given)
  if not pcall(function()
    return assert(object:get_luaentity()) and agent:def() and next(given or {})
  end) then
    return nil, "expected an entity's ObjectRef, an agent, and a table of options or nil"
  end
  local def = agent:def()
  local options, problem = check_options(given or {}, def)
  if not options then
    return nil, problem
  end
  options.tool = context.tool_of[agent]
  local box = object:get_properties().collisionbox
  local spare = (math.ceil(def.width) - math.max(box[4] - box[1], box[6] - box[3])) / 2
  local driver = setmetatable({
    _context = context,
    _object = object,
    _agent = agent,
    _options = options,
    _reach = math.max(0.05, math.min(spare, 0.25)),
    _motion = Motion.new(object, def, options),
    _state = "idle",
  }, Driver)
  return driver
end

function Driver:_end(state, reason)
  if self._job then
    self._job:cancel()
  end
  self._state, self._reason, self._job, self._follower, self._digging = state, reason, nil, nil, nil
end

-- A little above the soles, which are on the border between two cells.
function Driver:_cell()
  local pos = self._object:get_pos()
  return vector.new(pos.x, pos.y + self._motion.sole + 0.05, pos.z)
end

--- Sets out for a goal, instead of any earlier one.
---@param goal table a position, or one of `voxelpath.goal`
---@param options table? as for `agent:find`
function Driver:go(goal, options)
  if not self._object:get_pos() then
    return self:_end("failed", "removed")
  end
  -- An entity may stand on the very edge of a block, with its middle over nothing.
  local search = merged({ snap = 1.5 }, options)
  local job = self._agent:request(self:_cell(), goal, search)
  self:_end("planning")
  self._job, self._goal, self._search, self._detours = job, goal, search, 0
end

--- Gives up the goal and stands still.
function Driver:stop()
  self:_end("idle")
end

--- The path being followed, and the step that the entity is heading for.
---@return voxelpath.Path?
---@return integer?
function Driver:path()
  if self._follower then
    return self._follower:path()
  end
end

function Driver:_follow(path, reason)
  if not path then
    return self:_end("failed", reason)
  end
  self:_end("moving")
  self._follower = vp.follower(path, { goal = self._goal, search = self._search, jobs = true, reach = self._reach })
end

function Driver:_go_around()
  self._detours = self._detours + 1
  if self._detours > MAX_DETOURS then
    return self:_end("failed", "protected")
  end
  self:_follow(protection.find_for(self._options.owner, self._agent, self:_cell(), self._goal, self._search))
end

-- The follower's own searches and repairs know nothing of protection.
function Driver:_path_is_allowed()
  local path, step = self._follower:path()
  if path == self._checked and path.cost == self._checked_cost then
    return true
  end
  self._checked, self._checked_cost = path, path.cost
  return #protection.refused(self._options.owner, path, step) == 0
end

-- Whether the time for digging this cell is up; nil if the agent cannot dig what is there now.
function Driver:_has_dug(pos, dtime)
  local name, digging = core.get_node(pos).name, self._digging
  if not (digging and digging.name == name and vector.equals(digging.pos, pos)) then
    digging = { pos = pos, name = name, left = self._context.dig_seconds(self._agent, name) }
    self._digging = digging
  end
  if not digging.left then
    return nil
  end
  digging.left = digging.left - dtime
  return digging.left <= 0
end

function Driver:_edit(pos, action, dtime)
  if action == "dig" then
    local dug = self:_has_dug(pos, dtime)
    if not dug then
      return dug == nil and self._follower:replan()
    end
    self._digging = nil
  end
  if not protection.may_edit(self._options.owner, action, pos) then
    return self:_go_around()
  end
  local follower = self._follower
  local made = edits[action](self._context.catalog, self._options, pos)
  if follower ~= self._follower then
    return -- a callback has sent the entity elsewhere
  elseif not made then
    return self:_end("failed", "cannot_" .. action)
  end
  self._detours = 0
  follower:edited()
end

function Driver:_move(x, y, z, action)
  local on_move = self._options.on_move
  if on_move and on_move(action, vector.new(x, y, z)) then
    return
  elseif action == "link" then
    self._motion:teleport(x, y, z)
  else
    self._motion:steer(x, y, z, action)
  end
end

function Driver:_advance(feet, dtime)
  local state, x, y, z, action = self._follower:update(feet.x, feet.y, feet.z, dtime)
  if (state == "moving" or state == "editing") and not self:_path_is_allowed() then
    self:_go_around()
  elseif state == "moving" then
    self:_move(x, y, z, action)
    return action
  elseif state == "editing" then
    self._motion:halt()
    self:_edit(vector.new(x, y, z), action, dtime)
    return action
  elseif state == "arrived" then
    self:_end("arrived")
  elseif state ~= "waiting" then
    self:_end("failed", action or state)
  end
  self._motion:halt()
end

--- Call from the entity's `on_step`, with its arguments.
---@param dtime number
---@param moveresult table?
---@return "idle"|"planning"|"moving"|"arrived"|"failed" state
---@return string? detail the action while it is moving, or why it failed
function Driver:step(dtime, moveresult)
  local feet, action = self._motion:sense(dtime, moveresult), nil
  if not feet then
    self:_end("failed", "removed")
    return self._state, self._reason
  end
  if self._job then
    local path, reason = self._job:result()
    if reason ~= "pending" then
      self:_follow(path, reason)
    end
  end
  if self._follower then
    action = self:_advance(feet, dtime)
  else
    self._motion:halt()
  end
  return self._state, self._state == "moving" and action or self._reason
end

return Driver
