-- A game's physics in small: a box with gravity, inertia and collisions, that knows nothing of paths. It only does as
-- docs/follower.md tells a game to.
local Body = {}
Body.__index = Body

local GRAVITY, TERMINAL_SPEED = 20, 30
local JUMP_SPEED = math.sqrt(2 * GRAVITY * 1.35)
local GROUND_GRIP, AIR_GRIP = 40, 20 -- accelerations
local STEP, SKIN = 0.6, 1e-6
local CUBE = { { -0.5, -0.5, -0.5, 0.5, 0.5, 0.5 } }
local WEIGHTLESS = { fly = true, crawl = true }

local floor, min, max = math.floor, math.min, math.max

function Body.new(world, x, y, z, options)
  options = options or {}
  local self = setmetatable({ world = world, materials = world:materials(), known = {}, time = 0 }, Body)
  self.at, self.velocity = { x, y, z }, { 0, 0, 0 }
  self.speed, self.grounded, self.actions, self.edits = options.speed or 4, true, {}, {}
  local half = (options.width or 0.6) / 2
  self.low, self.high = { -half, 0, -half }, { half, options.height or 1.8, half }
  self.box, self.others = { -half, 0, -half, half, self.high[2], half }, {} -- the bodies that it collides with
  return self
end

function Body:material(x, y, z)
  local key = (x * 4096 + y) * 4096 + z
  self.known[key] = self.known[key] or self.materials[self.world:get({ x, y, z })] or {}
  return self.known[key]
end

function Body:fill(low, high, name)
  self.world:fill(low, high, name)
  for key in pairs(self.known) do
    self.known[key] = nil
  end
end

function Body:is_in(tag)
  return self:material(floor(self.at[1] + 0.5), floor(self.at[2] + 0.5 + SKIN), floor(self.at[3] + 0.5))[tag]
end

local function clip(self, box, cell, axis, distance, may_overlap)
  local at, low, high = self.at, self.low, self.high
  for other = 1, 3 do
    local offset = cell[other] - at[other]
    if
      other ~= axis and (offset + box[other] >= high[other] - SKIN or offset + box[other + 3] <= low[other] + SKIN)
    then
      return distance
    end
  end
  local offset = cell[axis] - at[axis]
  local ahead, behind = offset + box[axis] - high[axis], offset + box[axis + 3] - low[axis]
  if ahead < -SKIN and behind > SKIN and not may_overlap then
    error("the body is inside a block")
  end
  return distance > 0 and ahead >= -SKIN and min(distance, ahead)
    or behind <= SKIN and max(distance, behind)
    or distance
end

local first, last, cell = {}, {}, {}

-- Moves along one axis as far as the blocks allow, and says whether that was all the way.
function Body:slide(axis, wanted)
  local distance = wanted
  for i = 1, 3 do
    first[i] = floor(self.at[i] + self.low[i] + (i == axis and min(wanted, 0) or 0) + (i == 2 and -0.5 or 0.5))
    last[i] = floor(self.at[i] + self.high[i] + (i == axis and max(wanted, 0) or 0) + 0.5)
  end
  for x = first[1], last[1] do
    for y = first[2], last[2] do
      for z = first[3], last[3] do
        local material = self:material(x, y, z)
        if material.solid then
          cell[1], cell[2], cell[3] = x, y, z
          for _, box in ipairs(material.boxes or CUBE) do
            distance = clip(self, box, cell, axis, distance)
          end
        end
      end
    end
  end
  for _, other in ipairs(self.others) do
    distance = clip(self, other.box, other.at, axis, distance, true)
  end
  self.at[axis] = self.at[axis] + distance
  return distance == wanted
end

function Body:walk_along(axis, distance)
  local before, y = self.at[axis], self.at[2]
  if distance == 0 or self:slide(axis, distance) then
    return
  end
  local free, rise = false, 0
  -- It steps no higher than it must, since there may be a ceiling beyond.
  while self.grounded and not free and rise < STEP do
    rise = min(STEP, rise + 1 / 16)
    self:slide(2, y + rise - self.at[2])
    free = self:slide(axis, before + distance - self.at[axis])
    self:slide(2, y - self.at[2])
  end
  self.velocity[axis] = free and self.velocity[axis] or 0
end

-- The speed from which it can still stop within the distance.
function Body:approach_speed(distance, dt)
  return min(self.speed, distance / dt, math.sqrt(AIR_GRIP * distance))
end

function Body:steer(dx, dy, dz, dt)
  local velocity, distance = self.velocity, math.sqrt(dx * dx + dy * dy + dz * dz)
  local scale = distance > 0 and self:approach_speed(distance, dt) / distance or 0
  local change_x, change_z = dx * scale - velocity[1], dz * scale - velocity[3]
  local change = math.sqrt(change_x ^ 2 + change_z ^ 2)
  local share = change > 0 and min(1, (self.grounded and GROUND_GRIP or AIR_GRIP) * dt / change) or 0
  velocity[1], velocity[3] = velocity[1] + change_x * share, velocity[3] + change_z * share
  return dy * scale
end

function Body:obey(x, y, z, action, dt)
  local velocity, dx, dy, dz = self.velocity, x - self.at[1], y - self.at[2], z - self.at[3]
  local held = self:is_in("liquid") or self:is_in("climb")
  if action == "leap" then
    if self.grounded then
      local flight = 2 * JUMP_SPEED / GRAVITY
      velocity[1], velocity[2], velocity[3] = dx / flight, JUMP_SPEED, dz / flight
    end
  elseif WEIGHTLESS[action] or (held and (action == "swim" or action == "dive" or action == "climb")) then
    velocity[2] = self:steer(dx, dy, dz, dt)
    return 0
  else
    self:steer(dx, 0, dz, dt)
    velocity[2] = action == "jump" and (self.grounded or held) and JUMP_SPEED or velocity[2]
  end
  if held and velocity[2] < 0 then
    velocity[2] = velocity[2] * max(0, 1 - 8 * dt)
  end
  return GRAVITY
end

function Body:move(gravity, dt)
  local velocity = self.velocity
  local rise = velocity[2] * dt - gravity * dt * dt / 2
  velocity[2] = max(-TERMINAL_SPEED, velocity[2] - gravity * dt)
  local free = self:slide(2, rise)
  self.grounded, velocity[2] = not free and rise < 0, free and velocity[2] or 0
  self:walk_along(1, velocity[1] * dt)
  self:walk_along(3, velocity[3] * dt)
end

function Body:edit(x, y, z, action)
  assert(math.abs(x - self.at[1]) < 2.5 and math.abs(z - self.at[3]) < 2.5, "an edit out of reach")
  self:fill({ x, y, z }, { x, y, z }, action == "place" and "dirt" or action == "close" and "door" or "air")
  self.edits[#self.edits + 1] = action
end

function Body:tick(follower, dt)
  local state, x, y, z, action = follower:update(self.at[1], self.at[2], self.at[3], dt)
  local gravity = self.gravity or GRAVITY
  if state == "editing" then
    self:edit(x, y, z, action)
    follower:edited()
  end
  if state == "moving" then
    self.actions[action], gravity = true, self:obey(x, y, z, action, dt)
  else
    self:steer(0, 0, 0, dt)
  end
  self:move(gravity, dt)
  self.time, self.gravity = self.time + dt, gravity
  return state, action
end

-- Runs until the follower has ended, or "late" after `seconds`. `each_tick` may return the next tick's length.
function Body:run(follower, seconds, each_tick)
  while self.time < seconds do
    local state, reason = self:tick(follower, each_tick and each_tick() or 0.05)
    if state == "arrived" or state == "blocked" or state == "stuck" then
      return state, reason
    end
  end
  return "late"
end

function Body:distance_to(x, y, z)
  return math.sqrt((x - self.at[1]) ^ 2 + (y - self.at[2]) ^ 2 + (z - self.at[3]) ^ 2)
end

return Body
