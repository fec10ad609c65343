-- Moves an entity towards a point by setting its velocity. Gravity, collisions and steps are the engine's.
local JUMP_CLEARANCE = 0.25
local LEAP_HEIGHT = 0.9
local SLOW_PACE = 0.6 -- in a liquid or on a ladder
local SHORTEST_TICK = 0.01

local ON_FOOT = { walk = true, wade = true, drop = true, fall = true, jump = true, leap = true }
-- These slide along a bank or a wall, so each axis gets a speed of its own.
local SLIDING = { swim = true, climb = true }

---@class voxelpath.luanti.Motion
---@field object table
---@field can table<string, true>
---@field speed number
---@field gravity number
---@field sole number from the entity's position to its feet
---@field tick number the length of the last step, which the next is taken to have
local Motion = {}
Motion.__index = Motion

---@param object table an ObjectRef
---@param def table the agent's fields
---@param options { speed: number, gravity: number }
---@return voxelpath.luanti.Motion
function Motion.new(object, def, options)
  local can = {}
  for _, name in ipairs(def.can) do
    can[name] = true
  end
  -- The engine steps up only what is lower than `stepheight`.
  object:set_properties({ physical = true, stepheight = def.step + 1 / 32 })
  return setmetatable({
    object = object,
    can = can,
    speed = options.speed,
    gravity = options.gravity,
    sole = object:get_properties().collisionbox[2],
    tick = SHORTEST_TICK,
  }, Motion)
end

--- Takes in where the entity is; call it first in each step.
---@param dtime number
---@param moveresult table?
---@return table? feet the middle of the feet; nil if the entity is gone
function Motion:sense(dtime, moveresult)
  local feet = self.object:get_pos()
  if not feet then
    return nil
  end
  feet.y = feet.y + self.sole
  local def = core.registered_nodes[core.get_node(vector.new(feet.x, feet.y + 0.05, feet.z)).name] or {}
  local floats = (def.liquidtype or "none") ~= "none" and (self.can.swim or self.can.dive)
  self.held = floats or (def.climbable and self.can.climb) or false
  self.feet, self.tick = feet, math.max(dtime, SHORTEST_TICK)
  self.grounded = moveresult ~= nil and moveresult.touching_ground
  return feet
end

---@param vy number? nil leaves it to gravity
function Motion:_set(vx, vy, vz, falls)
  local velocity = self.object:get_velocity()
  if not velocity then
    return -- a callback has removed the entity in this step
  end
  self.object:set_velocity(vector.new(vx, vy or velocity.y, vz))
  if falls ~= self.falls then
    self.falls = falls
    self.object:set_acceleration(vector.new(0, falls and -self.gravity or 0, 0))
  end
end

function Motion:halt()
  local hovers = self.held or self.can.fly or self.can.crawl
  self:_set(0, hovers and 0 or nil, 0, not hovers)
end

-- The engine takes a whole tick's gravity off before it moves the entity.
function Motion:_launch_speed(height)
  return math.sqrt(2 * self.gravity * height) + self.gravity * self.tick / 2
end

-- The factor from an offset to a velocity that never overshoots.
function Motion:_rate(distance, speed)
  return math.min(speed / math.max(distance, 1e-6), 1 / self.tick)
end

function Motion:_on_foot(dx, dy, dz, action, speed)
  local distance, vy = math.sqrt(dx * dx + dz * dz), nil
  if action == "jump" and (self.grounded or self.held) then
    vy = self:_launch_speed(math.max(dy, 0) + JUMP_CLEARANCE)
  elseif action == "leap" then
    if self.grounded then
      vy = self:_launch_speed(LEAP_HEIGHT)
      self.leap_speed = distance * self.gravity / (1.6 * vy)
    end
    speed = math.max(speed, self.leap_speed or 0)
  elseif self.held then
    return self:_sliding(dx, dy, dz, speed)
  end
  local rate = self:_rate(distance, speed)
  self:_set(dx * rate, vy, dz * rate, true)
end

function Motion:_sliding(dx, dy, dz, speed)
  local rate = self:_rate(math.sqrt(dx * dx + dz * dz), speed)
  self:_set(dx * rate, dy * self:_rate(math.abs(dy), speed), dz * rate, false)
end

--- Heads for a point, in the way that a follower's action asks for.
---@param x number
---@param y number
---@param z number
---@param action string
function Motion:steer(x, y, z, action)
  local dx, dy, dz = x - self.feet.x, y - self.feet.y, z - self.feet.z
  local speed = self.speed * (self.held and SLOW_PACE or 1)
  if dx * dx + dz * dz > 0.01 then
    self.object:set_yaw(core.dir_to_yaw(vector.new(dx, 0, dz)))
  end
  if ON_FOOT[action] then
    self:_on_foot(dx, dy, dz, action, speed)
  elseif SLIDING[action] then
    self:_sliding(dx, dy, dz, speed)
  else
    local rate = self:_rate(math.sqrt(dx * dx + dy * dy + dz * dz), speed)
    self:_set(dx * rate, dy * rate, dz * rate, false)
  end
end

---@param x number
---@param y number
---@param z number
function Motion:teleport(x, y, z)
  self.object:set_pos(vector.new(x, y - self.sole, z))
  self:_set(0, 0, 0, true)
end

return Motion
