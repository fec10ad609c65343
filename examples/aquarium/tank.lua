-- The aquarium without its picture: a world one cell thick, in which fish dive and snails crawl. They are one crowd,
-- so they go round each other. y is up.
local vp = require("voxelpath")

local Tank = { WIDTH = 48, HEIGHT = 28 }
Tank.__index = Tank

-- A decoration may be dropped on a creature or its food, so both ends of a search take the nearest free place.
local SEARCH = { snap = 8 }
local SINKING = 2

local function corners(decoration)
  local x, y = decoration.x, decoration.y
  return { x, y, 0 }, { x + decoration.width - 1, y + decoration.height - 1, 0 }
end

function Tank.new()
  local materials = { water = { liquid = true }, glass = { solid = true }, rock = { solid = true } }
  local world = vp.world({ materials = materials, background = "void" })
  world:fill({ 0, 0, 0 }, { Tank.WIDTH - 1, Tank.HEIGHT - 3, 0 }, "glass")
  world:fill({ 1, 2, 0 }, { Tank.WIDTH - 2, Tank.HEIGHT - 3, 0 }, "water")
  local tank = setmetatable({ world = world, food = {}, creatures = {}, eaten = { fish = 0, snail = 0 } }, Tank)
  tank.crowd = world:crowd()

  tank.decorations = {
    { x = 10, y = 2, width = 5, height = 13 },
    { x = 22, y = 2, width = 8, height = 4 },
    { x = 35, y = 2, width = 3, height = 17 },
  }
  for _, decoration in ipairs(tank.decorations) do
    local min, max = corners(decoration)
    decoration.obstacle = world:obstacle(min, max, "rock")
  end

  local fish = world:agent({ can = { "dive" }, width = 0.8, height = 0.8 })
  -- Crawling needs open cells, and water that is not liquid to this agent is open.
  local dry = { water = { liquid = false } }
  local snail = world:agent({ can = { "crawl" }, width = 0.8, height = 0.8, materials = dry })
  for number = 1, 4 do
    table.insert(tank.creatures, { kind = "fish", agent = fish, speed = 5 + number, x = 1 + number, y = 3 * number })
  end
  for _, x in ipairs({ 4, 18 }) do
    table.insert(tank.creatures, { kind = "snail", agent = snail, speed = 2.5, x = x, y = 1.5 })
  end
  return tank
end

-- Fish eat flakes, which sink. Snails eat algae, which stay where they are put.
function Tank:feed(kind, x, y)
  table.insert(self.food, { kind = kind, x = x, y = y })
end

function Tank:decoration_at(x, y)
  x, y = self.world:cell({ x, y, 0 })
  for _, item in ipairs(self.decorations) do
    if x >= item.x and x < item.x + item.width and y >= item.y and y < item.y + item.height then
      return item
    end
  end
end

-- The water beneath an obstacle is kept, and followers repair the paths that the move breaks.
function Tank.move(decoration, x, y)
  decoration.x = math.max(1, math.min(x, Tank.WIDTH - 1 - decoration.width))
  decoration.y = math.max(2, math.min(y, Tank.HEIGHT - 2 - decoration.height))
  decoration.obstacle:move(corners(decoration))
end

-- One search finds the nearest food by path. With none to be had, the creature wanders.
function Tank:plan(creature)
  local from, goals, meals = { creature.x, creature.y + 0.5, 0 }, {}, {}
  for _, food in ipairs(self.food) do
    if food.kind == creature.kind then
      meals[#meals + 1], goals[#goals + 1] = food, { food.x, food.y, 0 }
    end
  end
  local path = #goals > 0 and creature.agent:find(from, vp.goal.any(goals), SEARCH)
  creature.meal, creature.rethink = path and meals[path.goal], path and 0.5 or 3
  if not path then
    local place = creature.agent:nearest(from, SEARCH.snap)
    local anywhere = place and creature.agent:random(place, 12, math.random(1000000))
    path = anywhere and creature.agent:find(place, anywhere)
  end
  if path and creature.follower then
    creature.follower:follow(path)
  elseif path then
    creature.follower = vp.follower(path, { crowd = self.crowd, speed = creature.speed, search = SEARCH })
  end
end

function Tank:steer(creature, dt)
  creature.rethink = (creature.rethink or 0) - dt
  if creature.rethink <= 0 then
    self:plan(creature)
  end
  if not creature.follower then
    return
  end
  local state, x, y = creature.follower:update(creature.x, creature.y, 0, dt)
  local dx, dy = x - creature.x, y - creature.y
  local distance = math.sqrt(dx * dx + dy * dy)
  if state == "moving" and distance > 0 then
    local share = math.min(1, creature.speed * dt / distance)
    creature.x, creature.y, creature.dx, creature.dy = creature.x + dx * share, creature.y + dy * share, dx, dy
  end
end

function Tank:eater_of(food)
  for _, creature in ipairs(self.creatures) do
    if creature.kind == food.kind and (creature.x - food.x) ^ 2 + (creature.y + 0.5 - food.y) ^ 2 < 1 then
      return creature
    end
  end
end

function Tank:update(dt)
  self.crowd:update(dt)
  for _, creature in ipairs(self.creatures) do
    self:steer(creature, dt)
  end
  for index = #self.food, 1, -1 do
    local food = self.food[index]
    if self:eater_of(food) then
      self.eaten[food.kind] = self.eaten[food.kind] + 1
      table.remove(self.food, index)
    elseif self:decoration_at(food.x, food.y) then
      food.y = food.y + 1
    elseif food.kind == "fish" and food.y > 2 and not self:decoration_at(food.x, food.y - 0.6) then
      food.y = food.y - SINKING * dt
    end
  end
end

return Tank
