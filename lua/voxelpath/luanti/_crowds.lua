-- The crowd that drivers share, with the players in it.
--
-- A crowd belongs to one world, so `map` and `active_map` have one each, from when a driver first needs it. Whoever is
-- not a member of a crowd is a body in it, for the members to go round.
local vp = require("voxelpath")

local SILENT_SECONDS = 1 -- after which a driver that is not being stepped is taken out
local LONGEST_STEP = 3600 -- seconds; the most that a crowd takes
local LONGEST_PAUSE = 0.12 -- seconds; a step that is longer is never left out
local LEAST_SIZE = 1 / 16

---@class voxelpath.luanti.Person
---@field driver voxelpath.luanti.Driver? nil for a player
---@field size { width: number, height: number }
---@field sole number? a player's
---@field bodies table<voxelpath.Crowd, voxelpath.Body>
---@field silent number seconds since it was last placed

---@class voxelpath.luanti.Crowds
---@field people table<any, voxelpath.luanti.Person> by ObjectRef
---@field package by_world table<voxelpath.World, voxelpath.Crowd|false>
---@field package unplanned number seconds since the crowds last planned
---@field package was_slow boolean
---@field package list voxelpath.Crowd[]
local Crowds = {}
Crowds.__index = Crowds

---@param worlds voxelpath.World[]
---@return voxelpath.luanti.Crowds
function Crowds.new(worlds)
  local by_world = {}
  for _, world in ipairs(worlds) do
    by_world[world] = false
  end
  return setmetatable({ by_world = by_world, list = {}, people = {}, unplanned = 0, was_slow = false }, Crowds)
end

--- The crowd of one of the map's worlds; nil for any other world.
---@param world voxelpath.World
---@return voxelpath.Crowd?
function Crowds:of(world)
  if self.by_world[world] == false then
    self.by_world[world] = world:crowd()
    self.list[#self.list + 1] = self.by_world[world] --[[@as voxelpath.Crowd]]
  end
  return self.by_world[world] or nil
end

local function new_person(width, height)
  local function within_limits(size)
    return math.max(LEAST_SIZE, math.min(size, vp.limits.body))
  end
  return { size = { width = within_limits(width), height = within_limits(height) }, bodies = {}, silent = 0 }
end

function Crowds:_remove(object)
  local person = self.people[object]
  self.people[object] = nil
  for _, body in pairs(person.bodies) do
    body:remove()
  end
  if person.driver then
    person.driver:_withdraw()
  end
end

function Crowds:_place(person, x, y, z, is_solid, member_of)
  local bodies, list = person.bodies, self.list
  person.silent = 0
  for i = 1, #list do
    local crowd = list[i]
    if is_solid and crowd ~= member_of then
      bodies[crowd] = (bodies[crowd] or crowd:body(person.size)):move(x, y, z)
    elseif bodies[crowd] then
      bodies[crowd]:remove()
      bodies[crowd] = nil
    end
  end
end

--- Says where a driver's entity is. It takes the place of any other driver of that entity.
---@param driver voxelpath.luanti.Driver
---@param motion voxelpath.luanti.Motion
---@param member_of voxelpath.Crowd?
function Crowds:place(driver, motion, member_of)
  local object, feet = motion.object, motion.feet
  local person = self.people[object]
  if not person or person.driver ~= driver then
    if person then
      self:_remove(object)
    end
    person = new_person(motion.width, motion.height)
    self.people[object], person.driver = person, driver
  end
  self:_place(person, feet.x, feet.y, feet.z, motion.is_solid, member_of)
end

function Crowds:_place_player(player)
  local person, pos = self.people[player], player:get_pos()
  if pos and not person then
    local box = player:get_properties().collisionbox
    person = new_person(math.max(box[4] - box[1], box[6] - box[3]), box[5] - box[2])
    self.people[player], person.sole = person, box[2]
  end
  if pos and person.sole then
    self:_place(person, pos.x, pos.y + person.sole, pos.z, true)
  end
end

--- Call once in each server step.
---@param dtime number
---@param allowance number microseconds; after planning has taken longer, it is left out of one step
function Crowds:update(dtime, allowance)
  for object, person in pairs(self.people) do
    -- get_yaw makes no table, and gives nil for an entity that is gone.
    if person.silent > SILENT_SECONDS or person.silent > 0 and person.driver and not object:get_yaw() then
      self:_remove(object)
    end
    person.silent = person.silent + dtime
  end
  self.unplanned = (self.list[1] and self.unplanned or 0) + dtime
  if not self.list[1] or self.was_slow and self.unplanned < LONGEST_PAUSE then
    self.was_slow = false
    return
  end
  local started = core.get_us_time()
  for _, player in ipairs(core.get_connected_players()) do
    self:_place_player(player)
  end
  for _, crowd in ipairs(self.list) do
    crowd:update(math.min(self.unplanned, LONGEST_STEP))
  end
  self.unplanned, self.was_slow = 0, core.get_us_time() - started > allowance
end

return Crowds
