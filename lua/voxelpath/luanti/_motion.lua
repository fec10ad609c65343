-- Moves an entity towards a point by setting its velocity. Gravity, collisions and steps are the engine's.
local JUMP_CLEARANCE = 0.25
local LEAP_HEIGHT = 0.9
local SLOW_PACE = 0.6 -- in a liquid or on a ladder
local SHORTEST_TICK = 0.01
local STALE_SECONDS = 0.25 -- for which what the engine last said is taken to hold

local floor = math.floor

local ON_FOOT = { walk = true, wade = true, drop = true, fall = true, jump = true, leap = true }
-- These slide along a bank or a wall, so each axis gets a speed of its own.
local SLIDING = { swim = true, climb = true }

-- The engine copies a position that it is given, so one table serves all calls.
local argument = { x = 0, y = 0, z = 0 }

---@class voxelpath.luanti.Motion
---@field object table
---@field catalog voxelpath.luanti.Catalog
---@field can table<string, true>
---@field speed number
---@field gravity number
---@field sole number from the entity's position to its feet
---@field width number of the collision box
---@field height number
---@field is_solid boolean whether other objects collide with it
---@field is_still boolean it has been told to stand, and has not been seen to move since
---@field coasts number seconds for which it can walk on unsteered, without passing its target
---@field feet table
---@field feet_age number seconds since it was located
---@field tick number the length of the last step, which the next is taken to have
local Motion = {}
Motion.__index = Motion

---@param object table an ObjectRef
---@param def table the agent's fields
---@param options { speed: number, gravity: number }
---@param catalog voxelpath.luanti.Catalog
---@return voxelpath.luanti.Motion
function Motion.new(object, def, options, catalog)
  local can = {}
  for _, name in ipairs(def.can) do
    can[name] = true
  end
  -- The engine steps up only what is lower than `stepheight`.
  object:set_properties({ physical = true, stepheight = def.step + 1 / 32 })
  local properties = object:get_properties()
  local box = properties.collisionbox
  return setmetatable({
    object = object,
    catalog = catalog,
    can = can,
    speed = options.speed,
    gravity = options.gravity,
    sole = box[2],
    width = math.max(box[4] - box[1], box[6] - box[3]),
    height = box[5] - box[2],
    is_solid = properties.collide_with_objects ~= false,
    tick = SHORTEST_TICK,
    is_still = false,
    coasts = 0,
    feet_age = 0,
    medium_age = 0,
  }, Motion)
end

function Motion:_sense_medium(feet)
  local x, y, z = floor(feet.x + 0.5), floor(feet.y + 0.55), floor(feet.z + 0.5)
  if x == self.cell_x and y == self.cell_y and z == self.cell_z and self.medium_age < STALE_SECONDS then
    return
  end
  self.cell_x, self.cell_y, self.cell_z, self.medium_age = x, y, z, 0
  argument.x, argument.y, argument.z = x, y, z
  local name = core.get_node(argument).name
  local material, can = self.catalog.defined[name], self.can
  self.held = material and (material.liquid and (can.swim or can.dive) or material.climb and can.climb) or false
  self.pace = self.held and SLOW_PACE or material and 1 / self.catalog.nodes[name].drag or 1
end

--- Asks the engine where the entity is.
---@return table? feet the middle of the feet; nil if the entity is gone
function Motion:locate()
  local feet, before = self.object:get_pos(), self.feet
  if not feet then
    return nil
  end
  feet.y = feet.y + self.sole
  self.is_still = self.is_still and feet.x == before.x and feet.y == before.y and feet.z == before.z
  self.feet, self.feet_age = feet, 0
  self:_sense_medium(feet)
  return feet
end

--- Takes in where the entity is; call it first in each step.
---
--- Each answer of the engine is a new table, and the collector bills whoever makes those for the whole game's heap. So
--- an entity that has been told to stand, and is on the ground, is located only now and then.
---@param dtime number since the last call
---@param tick number the length of this server step
---@param moveresult table?
---@return table? feet as for `locate`
function Motion:sense(dtime, tick, moveresult)
  self.tick = tick > SHORTEST_TICK and tick or SHORTEST_TICK
  self.feet_age, self.medium_age = self.feet_age + dtime, self.medium_age + dtime
  self.grounded = moveresult ~= nil and moveresult.touching_ground
  self.is_still = self.is_still and self.grounded
  local feet = self.is_still and self.feet_age < STALE_SECONDS and self.feet or self:locate()
  self.airborne = moveresult ~= nil and self.falls and not (self.grounded or self.held)
  return feet
end

---@param vy number? nil leaves it to gravity
function Motion:_set(vx, vy, vz, falls)
  if not (vy or self.grounded) then
    local velocity = self.object:get_velocity()
    if not velocity then
      return -- a callback has removed the entity in this step
    end
    vy = velocity.y
  end
  argument.x, argument.y, argument.z = vx, vy or 0, vz
  self.object:set_velocity(argument)
  self.is_still, self.coasts = false, 0
  if falls ~= self.falls then
    self.falls = falls
    self.object:set_acceleration(vector.new(0, falls and -self.gravity or 0, 0))
  end
end

function Motion:halt()
  if not self.is_still then
    local hovers = self.held or self.can.fly or self.can.crawl
    self:_set(0, hovers and 0 or nil, 0, not hovers)
    self.is_still = self.grounded
  end
end

-- Before 5.12, which is the release that has this feature, the engine takes a whole tick's gravity off before it moves
-- the entity. From then on it takes the average.
function Motion:_launch_speed(height)
  local lost = core.features.remove_item_match_meta and 0 or self.gravity * self.tick / 2
  return math.sqrt(2 * self.gravity * height) + lost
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
  self.coasts = action == "walk" and self.grounded and 1 / rate or 0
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
  local speed = self.speed * self.pace
  if dx * dx + dz * dz > 0.01 then
    argument.x, argument.y, argument.z = dx, 0, dz
    self.object:set_yaw(core.dir_to_yaw(argument))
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
