-- A flow field: one search from the goals, from which any number of NPCs read their next step.
local check = require("voxelpath._internal.check")
local core = require("voxelpath.core")
local goal = require("voxelpath._api.goal")
local query = require("voxelpath._internal.query")
local streaming = require("voxelpath._internal.streaming")
local next = require("voxelpath._internal.keys").next

---@class voxelpath.Field
---@field _handle userdata
---@field _agent voxelpath.Agent
---@field package _query voxelpath.Query that it was made with
---@field package _goals voxelpath.Query? has its newest goals, unless those are one position
local Field = check.class("field")

local OPTIONS, MOVE_OPTIONS = check.set(query.OPTIONS.field), check.set("now")
local KINDS = check.set("cell near touch")

local field = { class = Field }

---@param value any
---@return boolean
local function is_position(value)
  return type(value) == "table" and getmetatable(value) ~= goal._class and type(value[1] or value.x) == "number"
end

--- The usual goal of a chase: a position, by itself or as the whole of a list.
---@param goals any
---@return voxelpath.Position?
local function lone_position(goals)
  if is_position(goals) then
    return goals
  end
  local alone = type(goals) == "table" and next(goals) == 1 and next(goals, 1) == nil
  return alone and is_position(goals[1]) and goals[1] or nil
end

---@param agent voxelpath.Agent
---@param goals any a list of goals, or one
---@param options table
---@return voxelpath.Query
local function read_goals(agent, goals, options)
  check.type(goals, "table", "goals")
  local single = getmetatable(goals) == goal._class or is_position(goals)
  local record = query.new(agent, single and goals or goal.any(goals), "path", options)
  for _, member in ipairs(record.goals) do
    if not KINDS[member.kind or "cell"] then
      check.fail("a field cannot take a %s goal; its goals are positions, goal.near and goal.touch", member.kind)
    end
  end
  return record
end

---@param agent voxelpath.Agent
---@param goals voxelpath.Target|voxelpath.Target[]
---@param options voxelpath.FieldOptions?
---@return voxelpath.Field
function field.new(agent, goals, options)
  local given = check.fields(options, OPTIONS, "the options")
  local record = read_goals(agent, goals, given)
  record.jobs = check.flag(given.jobs, "jobs")
  streaming.begin(agent._world)
  local handle = check.succeeded(core.field(agent._profile.handle, record))
  return setmetatable({ _handle = handle, _agent = agent, _query = record, _goals = record }, Field)
end

--- The next step from a position; or nil and "arrived", or a reason and its detail.
---@param pos voxelpath.Position
---@return number? x, number|string? y, any z, string? action
function Field:next(pos)
  check.self(self, Field)
  local x, y, z, action = streaming.call(self._agent._world, core.field_next, self._handle, pos)
  if x then
    return x, y, z, action
  end
  return query.results(nil, y, z)
end

--- What the rest of the way costs from a position.
---@param pos voxelpath.Position
---@return number? cost, voxelpath.Reason? reason, voxelpath.Detail? detail
function Field:cost(pos)
  check.self(self, Field)
  return query.results(streaming.call(self._agent._world, core.field_cost, self._handle, pos))
end

--- The rest of the way from a position.
---@param pos voxelpath.Position
---@return voxelpath.Path? path, voxelpath.Reason? reason, voxelpath.Detail? detail
function Field:path(pos)
  check.self(self, Field)
  local record = { agent = self._agent, within = self._query.within }
  local path, reason, detail = streaming.call(self._agent._world, core.field_path, self._handle, pos, 0, record)
  local newest = path and self._goals
  -- While old goals serve, the path may lead to none of the new ones, and a repair aims for its last step.
  if newest and (newest == self._query or not core.field_pending(self._handle)) then
    record.goals, record.owners = newest.goals, newest.owners
  end
  return query.results(path, reason, detail)
end

--- Gives it new goals. world:update searches them while the old ones serve; with `now`, the next read does.
---@param goals voxelpath.Target|voxelpath.Target[]
---@param options { now: boolean? }?
function Field:move(goals, options)
  check.self(self, Field)
  local now = check.flag(check.fields(options, MOVE_OPTIONS, "the options").now, "now")
  local position = lone_position(goals)
  local record = position or read_goals(self._agent, goals, {})
  streaming.begin(self._agent._world)
  check.succeeded((position and core.field_move_to or core.field_move)(self._handle, record, now))
  self._goals = not position and record --[[@as voxelpath.Query]] or nil
end

--- Whether moved goals are still being searched; with `jobs`, whether world:update has any work to do for it.
---@return boolean
function Field:pending()
  check.self(self, Field)
  return core.field_pending(self._handle)
end

return field
