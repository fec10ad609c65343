-- Draws a tank in its own units: cells, with y up.
local graphics = love.graphics

local FISH_COLORS = { { 1, 0.55, 0.15 }, { 1, 0.85, 0.25 }, { 0.95, 0.35, 0.4 }, { 0.75, 0.6, 1 } }

local function water_and_sand(tank)
  for y = 2, tank.HEIGHT - 3 do
    local light = y / tank.HEIGHT
    graphics.setColor(0.03 + 0.1 * light, 0.2 + 0.35 * light, 0.35 + 0.4 * light)
    graphics.rectangle("fill", 0.5, y - 0.5, tank.WIDTH - 2, 1)
  end
  graphics.setColor(0.8, 0.72, 0.52)
  graphics.rectangle("fill", -0.5, -0.5, tank.WIDTH, 2)
end

local function rock(item)
  graphics.setColor(0.36, 0.38, 0.44)
  graphics.rectangle("fill", item.x - 0.5, item.y - 0.5, item.width, item.height, 0.3, 0.3, 6)
  graphics.setColor(0.45, 0.47, 0.53)
  for y = 0, item.height - 1 do
    for x = y % 2, item.width - 1, 2 do
      graphics.rectangle("fill", item.x + x - 0.35, item.y + y - 0.3, 0.7, 0.6, 0.15, 0.15, 4)
    end
  end
end

local function trail(creature)
  local path, heading_for = creature.follower:path()
  graphics.setColor(1, 1, 1, 0.3)
  for step = heading_for, #path do
    local x, y = path:step(step)
    graphics.circle("fill", x, y, 0.1, 8)
  end
end

local function fish(number)
  graphics.setColor(FISH_COLORS[number % #FISH_COLORS + 1])
  graphics.ellipse("fill", 0, 0, 0.75, 0.42, 20)
  graphics.polygon("fill", -0.5, 0, -1.2, 0.45, -1.2, -0.45)
  graphics.setColor(0, 0, 0)
  graphics.circle("fill", 0.4, 0.1, 0.08, 8)
end

local function snail()
  graphics.setColor(0.93, 0.85, 0.7)
  graphics.ellipse("fill", 0.1, -0.3, 0.7, 0.2, 16)
  for ring = 0, 2 do
    graphics.setColor(0.55 + 0.25 * (ring % 2), 0.3 + 0.25 * (ring % 2), 0.15)
    graphics.circle("fill", -0.1, 0.1, 0.45 - 0.14 * ring, 16)
  end
end

return function(tank, scale)
  graphics.clear(0.07, 0.09, 0.13)
  graphics.setColor(1, 1, 1)
  local help = "Click: fish food     Right-click: algae for the snails     Drag a rock to move it     Eaten: %d + %d"
  graphics.print(help:format(tank.eaten.fish, tank.eaten.snail), scale, 12)
  graphics.scale(scale, -scale)
  graphics.translate(0.5, 0.5 - tank.HEIGHT)

  water_and_sand(tank)
  for _, item in ipairs(tank.decorations) do
    rock(item)
  end
  for _, food in ipairs(tank.food) do
    graphics.setColor(food.kind == "fish" and { 1, 0.9, 0.7 } or { 0.4, 0.9, 0.3 })
    graphics.circle("fill", food.x, food.y, 0.25, 10)
  end
  for number, creature in ipairs(tank.creatures) do
    if creature.meal then
      trail(creature)
    end
    graphics.push()
    graphics.translate(creature.x, creature.y + 0.5)
    graphics.rotate(math.atan2(creature.dy or 0, creature.dx or 1))
    graphics.scale(1, (creature.dx or 1) < 0 and -1 or 1)
    local body = creature.kind == "fish" and fish or snail
    body(number)
    graphics.pop()
  end
end
