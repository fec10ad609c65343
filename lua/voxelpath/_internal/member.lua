-- A follower's place in a crowd. The core chooses the moves, and steers those that are level or free. A jump, a drop or
-- a step on or off a ladder is made here, on a course of its own. The path's own moves, such as leaps, links and those
-- with edits, are left to the follower.
local Course = require("voxelpath._internal.course")
local access = require("voxelpath._internal.access")
local check = require("voxelpath._internal.check")
local core = require("voxelpath.core")

---@class voxelpath._Member
---@field state integer the last steering: one of the states below
---@field x number
---@field y number
---@field z number
---@field action string?
---@field step integer of the path, that the NPC is heading for
---@field changes number the world's count
---@field hindered boolean? a body that cannot be steered is in the way of the path's own move
---@field handle userdata
---@field agent voxelpath.Agent
---@field package calm voxelpath._Calm
local Member = {}
Member.__index = Member

-- As vp_member_state has them.
local MOVING, WAITING, ARRIVED, CROWDS_MOVE = 0, 1, 2, 3
Member.ARRIVED, Member.PATHS_MOVE, Member.LOST, Member.STUCK = ARRIVED, 4, 5, 6
--- The states that the game is told of as they are.
Member.STATES = { [MOVING] = "moving", [WAITING] = "waiting", [ARRIVED] = "arrived" }

--- All that an ordinary tick reads. It is a list, which takes a fraction of the cache that named fields would.
---@alias voxelpath._Calm any[]
local HANDLE, ASIDE, CHANGES, SECONDS, STEP, HAS_ARRIVED = 1, 2, 3, 4, 5, 6

local DOOR_RADIUS = 1.25 -- in cells

local member_steer = core.member_steer

-- Such a course keeps nothing from one tick to the next, so members that are alike share one, which stays in the cache.
local function aside_for(crowd, agent, reach, unit)
  local key = ("%.17g %.17g %.17g"):format(agent._def.width, agent._def.step, reach)
  local aside = crowd._asides[key] or Course.new(agent, reach, unit, access.in_memory)
  crowd._asides[key] = aside
  return aside
end

---@param crowd voxelpath.Crowd
---@param agent voxelpath.Agent
---@param options table the follower's
---@param unit number
---@return voxelpath._Member
function Member.new(crowd, agent, options, unit)
  local def = agent._def
  local record = { width = def.width, height = def.height, patience = options.patience }
  record.speed, record.reach = options.speed / unit, options.reach / unit
  local handle = check.succeeded(core.member(crowd._handle, record, agent._profile.handle))
  local self = { handle = handle, state = WAITING, x = 0, y = 0, z = 0, action = "", step = 1, changes = -1 }
  self.hindered, self.agent = false, agent
  self.calm = { handle, aside_for(crowd, agent, options.reach, unit), -1, 0, 1, false }
  return setmetatable(self, Member)
end

---@param course voxelpath._Course
function Member:follow(course)
  check.succeeded(core.member_follow(self.handle, course.path, course.to))
end

-- The steering, in the order of the fields.
local function ask(handle, aside, x, y, z, dt)
  local state, to_x, to_y, to_z, action, step, changes, from_x, from_y, from_z = member_steer(handle, x, y, z, dt)
  if state ~= CROWDS_MOVE then
    return state, to_x, to_y, to_z, action, step, changes, from_x
  end
  aside:begin_alone(from_x, from_y, from_z, to_x, to_y, to_z, action)
  if aside:is_done(x, y, z) then
    core.member_end_move(handle, true)
    return ask(handle, aside, x, y, z, dt)
  end
  to_x, to_y, to_z, action = aside:steer(x, y, z)
  return MOVING, to_x, to_y, to_z, action, step, changes
end

--- Sets the fields of the last steering.
function Member:steer(x, y, z, dt)
  self.state, self.x, self.y, self.z, self.action, self.step, self.changes, self.hindered =
    ask(self.handle, self.calm[ASIDE], x, y, z, dt)
end

--- Begins a time in which the follower has nothing to do but pass on the steering.
---@param has_arrived boolean
---@param seconds number how long that lasts at most
---@return voxelpath._Calm
function Member:begin_calm(has_arrived, seconds)
  local calm = self.calm
  calm[CHANGES], calm[SECONDS], calm[STEP], calm[HAS_ARRIVED] = self.changes, seconds, self.step, has_arrived
  return calm
end

--- What `follower:update` returns; or nothing if the time is up, the world has changed, or the crowd has news.
---@param calm voxelpath._Calm
---@return voxelpath.FollowerState? state, any x, any y, any z, string? action
function Member.steer_calmly(calm, x, y, z, dt)
  local state, to_x, to_y, to_z, action, step, changes = ask(calm[HANDLE], calm[ASIDE], x, y, z, dt)
  local name, seconds = Member.STATES[state], calm[SECONDS] - dt
  if name and changes == calm[CHANGES] and seconds > 0 and (state ~= ARRIVED or calm[HAS_ARRIVED]) then
    calm[SECONDS], calm[STEP] = seconds, step
    return name, to_x, to_y, to_z, action
  end
end

---@param calm voxelpath._Calm
---@return number seconds that were left
function Member.end_calm(calm)
  return calm[SECONDS]
end

---@param calm voxelpath._Calm
---@return integer step that the NPC is heading for
function Member.step_in(calm)
  return calm[STEP]
end

--- Has the others take the NPC as a body that stays where it is, until it is next steered.
function Member:stand(x, y, z)
  core.member_place(self.handle, x, y, z)
end

--- Ends the path's own move, if one is under way.
---@param made boolean
function Member:end_move(made)
  if self.state == Member.PATHS_MOVE then
    self.state = WAITING
    core.member_end_move(self.handle, made)
  end
end

--- Whether anyone else is in a door or about to be, or has yet to be got past in the passage beyond it.
---@param cell voxelpath.Point
---@return boolean
function Member:sees_others_at(cell)
  return core.member_sees_others(self.handle, cell, DOOR_RADIUS)
end

function Member:leave()
  core.free(self.handle)
end

return Member
