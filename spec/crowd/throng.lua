-- Solid bodies with inertia, each of which obeys a follower of one crowd.
local Body = require("spec.follower.body")
local vp = require("voxelpath")

local Throng = { DT = 0.05 }
Throng.__index = Throng

Throng.MATERIALS = {
  rock = { solid = true },
  door = { solid = true, door = true },
  ladder = { climb = true },
  water = { liquid = true },
  lava = { liquid = true, hazard = true },
}
Throng.PERSON = { can = { "walk", "fall", "climb", "door" }, width = 0.6, height = 1.8 }

-- A floor at y = 0 under four cells of air, in the void.
function Throng.yard(length, width)
  local world = vp.world({ materials = Throng.MATERIALS, background = "void" })
  world:fill({ 0, 0, 0 }, { length - 1, 0, width - 1 }, "rock")
  world:fill({ 0, 1, 0 }, { length - 1, 4, width - 1 }, "air")
  return Throng.new(world)
end

function Throng.new(world)
  local self = { world = world, crowd = world:crowd(), npcs = {}, bodies = {}, known = {}, time = 0, ticks = 0 }
  return setmetatable(self, Throng)
end

local function add_body(self, def, x, y, z)
  local body = Body.new(self.world, x, y, z, def)
  body.known, body.width = self.known, def.width
  self.bodies[#self.bodies + 1], self.ticks = body, 0
  return body
end

-- `way` is a path or a field.
function Throng:enter(def, way, x, y, z, options)
  local npc = add_body(self, def, x, y, z)
  options = options or {}
  options.crowd, npc.speed = self.crowd, options.speed or npc.speed
  npc.follower, self.npcs[#self.npcs + 1] = vp.follower(way, options), npc
  return npc
end

function Throng:send(def, from, to, options)
  local path = assert(self.world:agent(def):find(from, to))
  local x, y, z = path:position(1)
  local npc = self:enter(def, path, x, y, z, options)
  npc.goal = { path:position(#path) }
  return npc
end

-- Someone whom the crowd cannot steer. The result's `at` may be changed.
function Throng:stand(x, y, z)
  local player = add_body(self, Throng.PERSON, x, y, z)
  player.handle = self.crowd:body({ width = 0.6, height = 1.8 })
  return player
end

local function find_neighbours(self)
  for _, npc in ipairs(self.npcs) do
    npc.others = {}
    for _, other in ipairs(self.bodies) do
      local near = (npc.width + other.width) / 2 + 2.5
      if other ~= npc and math.abs(other.at[1] - npc.at[1]) < near and math.abs(other.at[3] - npc.at[3]) < near then
        npc.others[#npc.others + 1] = other
      end
    end
  end
end

function Throng.where(npc)
  return ("%.2f, %.2f, %.2f"):format(npc.at[1], npc.at[2], npc.at[3])
end

-- Gives the number that have never said "arrived". Each notes in `missed` how far from its goal it first did.
function Throng:tick()
  if self.ticks % 4 == 0 then
    find_neighbours(self)
  end
  for _, body in ipairs(self.bodies) do
    if body.handle then
      body.handle:move(body.at[1], body.at[2], body.at[3])
    end
  end
  self.world:update(100)
  self.crowd:update(self.DT)
  local left = 0
  for i, npc in ipairs(self.npcs) do
    npc.state = npc:tick(npc.follower, self.DT)
    if npc.state == "stuck" or npc.state == "blocked" or npc:is_in("hazard") then
      error(("NPC %d is %s at %s"):format(i, npc:is_in("hazard") and "burning" or npc.state, Throng.where(npc)))
    elseif npc.state == "arrived" and not npc.missed then
      npc.missed, npc.arrived_at = npc.goal and npc:distance_to(npc.goal[1], npc.goal[2], npc.goal[3]) or 0, self.time
    end
    left = left + (npc.missed and 0 or 1)
  end
  self.time, self.ticks = self.time + self.DT, self.ticks + 1
  return left
end

function Throng:play(seconds, each_tick)
  for _ = 1, seconds / self.DT do
    self:tick()
    if each_tick then
      each_tick()
    end
  end
end

-- Plays until all have arrived within `near` of their goals, and gives the time.
function Throng:arrives(seconds, near, each_tick)
  while self:tick() > 0 do
    if each_tick then
      each_tick()
    end
    for i, npc in ipairs(self.time > seconds and self.npcs or {}) do
      assert(npc.missed, ("NPC %d is still %s at %s after %d seconds"):format(i, npc.state, Throng.where(npc), seconds))
    end
  end
  for i, npc in ipairs(self.npcs) do
    assert(npc.missed <= (near or 0.5), ("NPC %d has arrived %.1f from its goal"):format(i, npc.missed))
  end
  return self.time
end

return Throng
