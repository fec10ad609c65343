-- Takes an ordinary entity to a goal: it searches as a job, follows the path, and makes the path's edits.
--
-- A trip is a goal, a target to chase or a field. It has a job while its path is being searched, and then a follower.
-- The follower of the trip before serves until then, and that of one that has arrived stays to make room for others.
-- Such a spare follower only moves the entity: it makes no edit, and has no say in the state.
local Motion = require("voxelpath.luanti._motion")
local agents = require("voxelpath.luanti._agents")
local check = require("voxelpath._internal.check")
local edits = require("voxelpath.luanti._edits")
local field = require("voxelpath._api.field")
local merged = require("voxelpath._internal.merged")
local vp = require("voxelpath")

local OPTION_TYPES = {
  speed = "number",
  gravity = "number",
  owner = "string",
  place = "string or function",
  on_dig = "function",
  on_move = "function",
  crowd = "boolean",
  close_doors = "boolean",
}
local MAX_DETOURS = 8 -- around refused edits, without an edit made in between
local RETRY_SECONDS = 1 -- after a chase or a field has failed
local FASTEST_MEMBER = 1000 -- nodes a second; the most that a crowd takes
local TELEPORT = 1.5 -- nodes in one step, beyond the entity's own speed
local MOST_PASSED = 32 -- steps of a new path among which the entity is looked for
local JOINING_STEPS = 2 -- of the server, before a crowd has planned for a new member and it has set off
local LONGEST_WAIT = 0.7 -- seconds for which one that stands still may be put off; a crowd gives it up after 1
local WAITS = 8 -- different ones, down to half of that, so that drivers that are put off together return one by one
local LONGEST_COAST = 0.095 -- seconds for which one that walks may be put off: one step of the server
local DOOR_STEPS = 2 -- ahead, within which a door is left open for the entity
local SOLE_LIFT = 0.05 -- the soles are on the border between two cells

---@class voxelpath.luanti.Trip
---@field goal table?
---@field search table?
---@field target table? an ObjectRef
---@field field voxelpath.Field?
---@field detours integer
---@field retry_in number seconds

---@class voxelpath.luanti.Driver
---@field _object table
---@field package _context voxelpath.luanti.Context
---@field package _agent voxelpath.Agent
---@field package _options table
---@field package _reach number
---@field package _motion voxelpath.luanti.Motion
---@field package _crowd voxelpath.Crowd?
---@field package _trip voxelpath.luanti.Trip?
---@field package _follower voxelpath.Follower?
---@field package _waited number seconds for which it has been put off
---@field package _longest_wait number
---@field package _joining integer steps that are left
---@field package _overtaken { trip: table, path: voxelpath.Path }? the answer for an earlier trip, not yet followed
---@field package _is_spare boolean
---@field package _state string
local Driver = {}
Driver.__index = Driver

local function check_options(given, def)
  local options = { speed = 4, gravity = 9.81, owner = "", crowd = true }
  for key, value in pairs(given) do
    local wanted = OPTION_TYPES[key]
    if not wanted then
      local names = table.concat(check.sorted_keys(OPTION_TYPES), ", ")
      return nil, ("unknown option '%s'; there are %s"):format(tostring(key), names)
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

---@param context voxelpath.luanti.Context
---@param object table the entity's ObjectRef
---@param agent voxelpath.Agent
---@param given table?
---@return voxelpath.luanti.Driver? driver
---@return string? problem
function Driver._new(context, object, agent, given)
  if
    not pcall(function()
      return assert(object:get_luaentity()) and agent:world() and assert(agent._def) and next(given or {})
    end)
  then
    return nil, "expected an entity's ObjectRef, an agent, and a table of options or nil"
  end
  local def = agent._def
  local options, problem = check_options(given or {}, def)
  if not options then
    return nil, problem
  end
  options.tool, context.driver_count = context.tool_of[agent], context.driver_count + 1
  local motion = Motion.new(object, def, options, context.catalog)
  local driver = setmetatable({
    _context = context,
    _object = object,
    _agent = agent,
    _options = options,
    _reach = math.max(0.05, math.min((math.ceil(def.width) - motion.width) / 2, 0.25)),
    _motion = motion,
    _crowd = options.crowd and context.crowds:of(agent:world()) or nil,
    _joining = 0,
    _waited = 0,
    _longest_wait = LONGEST_WAIT * (1 - context.driver_count % WAITS / (2 * WAITS)),
    _is_spare = false,
    _state = "idle",
  }, Driver)
  return driver
end

function Driver:_set_job(job)
  if self._job then
    self._job:cancel()
  end
  self._job = job
end

function Driver:_set_follower(follower)
  if self._follower then
    self._follower:leave()
  end
  self._follower, self._is_spare, self._digging, self._checked = follower, false, nil, nil
  self._overtaken = nil
end

-- A chase or a field outlasts a failure, and is tried again.
function Driver:_fail(reason)
  local trip = self._trip
  self:_set_job(nil)
  self:_set_follower(nil)
  self._state, self._reason, self._trip = "failed", reason, trip and (trip.target or trip.field) and trip or nil
end

function Driver:_end(state, reason)
  self:_fail(reason)
  self._state, self._trip = state, nil
end

--- Takes it out of its crowd. If it is stepped again, it sets out anew.
function Driver:_withdraw()
  self:_set_job(nil)
  self:_set_follower(nil)
  self._is_withdrawn = true
end

function Driver:_cell()
  local pos = self._object:get_pos()
  return vector.new(pos.x, pos.y + self._motion.sole + SOLE_LIFT, pos.z)
end

local function are_equal(a, b)
  if a == b or type(a) ~= "table" or type(b) ~= "table" or getmetatable(a) or getmetatable(b) then
    return a == b
  end
  for key in pairs(merged(a, b)) do
    if not are_equal(a[key], b[key]) then
      return false
    end
  end
  return true
end

-- A follower that is kept also keeps its room in the crowd, but its search options cannot be changed.
function Driver:_start_following(trip, way)
  if self._follower and are_equal(trip.search, self._search) then
    self._follower:follow(way, trip.goal)
    self._digging, self._checked = nil, nil
  else
    self:_set_follower(vp.follower(way, {
      goal = trip.goal,
      search = trip.search,
      jobs = true,
      reach = self._reach,
      crowd = self._crowd,
      speed = math.min(self._options.speed, FASTEST_MEMBER),
    }))
    self._search, self._joining = trip.search, self._crowd and JOINING_STEPS or 0
  end
  self._is_spare, self._chases, self._overtaken = trip ~= self._trip, false, nil
  if not self._is_spare then
    self:_set_job(nil)
    self._state, self._reason = "moving", nil
  end
end

-- A bad goal or option raises here, before anything has changed.
function Driver:_set_out(trip)
  self:_set_job(not trip.field and self._agent:request(self:_cell(), trip.goal, trip.search) or nil)
  self._trip, self._state, self._reason, self._is_spare = trip, "planning", nil, true
  self._is_withdrawn, trip.detours, trip.retry_in = false, 0, RETRY_SECONDS
end

-- The entity has moved on during the search. A crowd joins it to the path, but a follower alone would turn back.
local function drop_passed_steps(path, feet)
  local first_edit = path:edits()[1]
  local nearest, least = 1, 1
  for i = 1, math.min(#path, MOST_PASSED, first_edit and first_edit.step - 1 or math.huge) do
    local distance = vector.distance(feet, vector.new(path:position(i)))
    if distance < least then
      nearest, least = i, distance
    end
  end
  if nearest > 1 and path:valid(nearest) then
    path:repair(nearest)
  end
end

function Driver:_take_path(trip, path)
  if self._follower and not self._crowd then
    drop_passed_steps(path, self:_cell())
  end
  self:_start_following(trip, path)
end

function Driver:_take_answer(trip)
  if self._follower and (self._motion.airborne or self._joining > 0) then
    return
  elseif trip.field then
    return self:_start_following(trip, trip.field)
  end
  local path, reason = self._job:result()
  if path then
    self:_take_path(trip, path)
  elseif reason ~= "pending" then
    self:_fail(reason)
  elseif self._overtaken then
    self:_take_path(self._overtaken.trip, self._overtaken.path)
  end
end

function Driver:_begin(trip)
  local started, earlier = core.get_us_time(), self._trip
  if not self._object:get_pos() then
    return self:_end("failed", "removed")
  end
  -- An entity that gets a new goal in every step would otherwise never have a path.
  local path = self._job and self._job:result()
  self:_set_out(trip)
  self._overtaken = path and { trip = earlier, path = path } or self._overtaken
  self._context.budget:charge(started)
end

--- Sets out for a goal, instead of any earlier one.
---@param goal table a position, or one of `voxelpath.goal`
---@param options table? as for `agent:find`
function Driver:go(goal, options)
  -- An entity may stand on the very edge of a block, with its middle over nothing.
  self:_begin({ goal = goal, search = merged({ snap = 1.5 }, options) })
end

--- Goes after a player or an entity, until it is given something else to do.
---@param object table an ObjectRef
---@param options table? as for `agent:find`
function Driver:chase(object, options)
  if object ~= nil and self._trip and self._trip.target == object then
    return
  end
  local is_object, goal = pcall(self._context.targets.feet_of, self._context.targets, object)
  if not is_object then
    check.fail("expected the ObjectRef of a player or an entity to chase, got %s", check.show(object))
  elseif not goal then
    return self:_end("failed", "target_removed")
  end
  local trip = { target = object, goal = goal, search = merged({ snap = 1.5, partial = true }, options) }
  self:_begin(trip)
end

--- Goes where a field leads, until it is given something else to do.
---@param way voxelpath.Field
function Driver:follow(way)
  if getmetatable(way) ~= field.class then
    check.fail("expected a field from agent:field, got %s", check.show(way))
  elseif way._agent._profile ~= self._agent._profile then
    check.fail("the field is for another agent than the driver's")
  elseif not (self._trip and self._trip.field == way) then
    self:_begin({ field = way })
  end
end

--- Gives up the goal and stands still.
function Driver:stop()
  self:_end("idle")
end

--- The path being followed, and the step that the entity is heading for.
---@return voxelpath.Path?
---@return integer?
function Driver:path()
  if self._follower and not self._is_spare then
    return self._follower:path()
  end
end

--- Whether the entity is about to go through a cell, or is just leaving it.
---@param pos table
---@return boolean
function Driver:_is_passing(pos)
  local path, step = self:path()
  if not (path and step and self._state == "moving") then
    return false
  end
  for i = math.max(1, step - 1), math.min(#path, step + DOOR_STEPS) do
    local x, y, z = path:step(i)
    if x == pos.x and z == pos.z and math.abs(y - pos.y) <= 2 then
      return true
    end
  end
  return false
end

function Driver:_go_around(refused)
  local trip = self._trip --[[@as voxelpath.luanti.Trip]]
  trip.detours = trip.detours + 1
  if trip.field or trip.detours > MAX_DETOURS then
    return self:_fail("protected")
  end
  local owner, from = self._options.owner, self:_cell()
  self:_set_follower(nil)
  self:_set_job(self._context.protection:request_for(owner, self._agent, from, trip.goal, trip.search, refused))
  self._state = "planning"
end

-- The follower's own searches and repairs know nothing of protection.
function Driver:_newly_refused()
  local path, step = self._follower:path()
  local cost = path and path.cost
  if path == self._checked and cost == self._checked_cost then
    return nil
  end
  self._checked, self._checked_cost = path, cost
  local refused = path and self._context.protection:refused(self._options.owner, path, step)
  return refused and refused[1] and refused
end

-- Whether the time for digging this cell is up; nil if the agent cannot dig what is there now.
function Driver:_has_dug(pos, dtime)
  local name, digging = core.get_node(pos).name, self._digging
  if not (digging and digging.name == name and vector.equals(digging.pos, pos)) then
    digging = { pos = pos, name = name, left = agents.dig_seconds(self._context.catalog, self._agent, name) }
    self._digging = digging
  end
  if not digging.left then
    return nil
  end
  digging.left = digging.left - dtime
  return digging.left <= 0
end

function Driver:_edit(pos, action, dtime)
  local follower = self._follower --[[@as voxelpath.Follower]]
  local trip = self._trip
  if action == "dig" then
    local dug = self:_has_dug(pos, dtime)
    if not dug then
      return dug == nil and follower:replan()
    end
    self._digging = nil
  end
  if not self._context.protection:may_edit(self._options.owner, action, pos) then
    return self:_go_around({ pos })
  end
  local made = edits[action](self._context, self._options, pos)
  if not trip or trip ~= self._trip then
    return -- a callback has sent the entity elsewhere
  elseif not made then
    return self:_fail(action == "dig" and "protected" or "cannot_" .. action)
  end
  trip.detours = 0
  follower:edited()
end

function Driver:_move(x, y, z, action)
  local on_move = self._options.on_move
  self._to_x, self._to_y, self._to_z, self._action = x, y, z, action
  if on_move and on_move(action, vector.new(x, y, z)) then
    self._motion.is_still = false
    return action
  elseif action == "link" then
    self._motion:teleport(x, y, z)
  elseif self._motion.feet_age == 0 or self._motion:locate() then
    self._motion:steer(x, y, z, action)
  end
  return action
end

function Driver:_halt()
  self._action = nil
  self._motion:halt()
end

function Driver:_arrive()
  local trip = self._trip --[[@as voxelpath.luanti.Trip]]
  if trip.target or trip.field then
    self._state, self._reason = "arrived", nil
  elseif self._crowd and self._motion.is_solid then
    self._state, self._trip, self._is_spare = "arrived", nil, true
  else
    self:_end("arrived")
  end
end

function Driver:_obey_spare(state, x, y, z, action)
  if state == "moving" then
    return self:_move(x, y, z, action)
  elseif state ~= "waiting" and state ~= "arrived" then
    self:_set_follower(nil)
  end
  self:_halt()
end

function Driver:_obey(state, x, y, z, action, dtime)
  local trip = self._trip --[[@as voxelpath.luanti.Trip]]
  local refused = (state == "moving" or state == "editing") and self:_newly_refused()
  self._state, self._reason = "moving", nil
  if refused then
    self:_go_around(refused)
  elseif state == "moving" then
    return self:_move(x, y, z, action)
  elseif state == "editing" then
    self:_halt()
    self:_edit(vector.new(x, y, z), action, dtime)
    return action
  elseif state == "arrived" then
    self:_arrive()
  elseif state ~= "waiting" and (trip.target or trip.field) then
    self._state, self._reason = "failed", action or state
  elseif state ~= "waiting" then
    self:_fail(action or state)
  end
  self:_halt()
end

function Driver:_keep_trip_up(trip, dtime)
  local aim = trip.goal
  if trip.target then
    trip.goal = self._context.targets:feet_of(trip.target)
    if not trip.goal then
      return self:_end("failed", "target_removed")
    end
  end
  trip.retry_in = self._state == "failed" and trip.retry_in - dtime or RETRY_SECONDS
  if self._is_withdrawn or trip.retry_in <= 0 then
    self:_set_out(trip)
  end
  if self._state == "planning" then
    self:_take_answer(trip)
  end
  if trip.target and (trip.goal ~= aim or not self._chases) and self._follower and not self._is_spare then
    self._chases = true
    self._follower:chase(trip.goal)
  end
end

-- `dtime` is the time since it last ran, and `tick` the length of this server step.
function Driver:_step(dtime, tick, moveresult)
  local motion, before = self._motion, self._motion.feet
  local feet = motion:sense(dtime, tick, moveresult)
  if not feet then
    return self:_end("failed", "removed")
  elseif self._trip then
    self:_keep_trip_up(self._trip, dtime)
  elseif self._follower and feet ~= before and vector.distance(before, feet) > TELEPORT + motion.speed * dtime then
    -- It would walk back to where it had arrived.
    self:_set_follower(nil)
  end
  local follower, action = self._follower, nil
  if not follower then
    self:_halt()
  else
    local state, x, y, z, wanted = follower:update(feet.x, feet.y, feet.z, dtime)
    if self._joining > 0 then
      self._joining = self._joining - 1
      if state == "waiting" and self._action and self._action ~= "link" then
        state, x, y, z, wanted = "moving", self._to_x, self._to_y, self._to_z, self._action
      end
    end
    action = (self._is_spare and self._obey_spare or self._obey)(self, state, x, y, z, wanted, dtime)
  end
  self._context.crowds:place(self, motion, self._follower and self._crowd)
  return action
end

-- The seconds for which an entity on the ground can do without its driver.
function Driver:_may_wait(dtime)
  local motion = self._motion
  if motion.is_still then
    return self._longest_wait
  end
  return self._follower and not self._options.on_move and math.min(motion.coasts - dtime, LONGEST_COAST)
end

--- Call from the entity's `on_step`, with its arguments.
---@param dtime number
---@param moveresult table?
---@return "idle"|"planning"|"moving"|"arrived"|"failed" state
---@return string? detail why it failed, or else the action while the entity moves
function Driver:step(dtime, moveresult)
  local budget, waited = self._context.budget, self._waited + dtime
  local longest = moveresult and moveresult.touching_ground and self:_may_wait(dtime) or 0
  if waited < longest and budget:is_spent(waited / longest) then
    self._waited = waited
  else
    local started = core.get_us_time()
    self._waited, self._doing = 0, self:_step(waited, dtime, moveresult)
    budget:charge(started)
  end
  local state = self._state
  return state, (state == "moving" or state == "planning") and self._doing or self._reason
end

return Driver
