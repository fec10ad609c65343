-- An aquarium in LÖVE. With --headless it runs for a minute of game time, without a window, and prints what was eaten.
local Tank = require("tank")

local SCALE = 20
local tank, dragged, grip_x, grip_y = Tank.new(), nil, 0, 0

local function pointed_cell(x, y)
  return math.floor(x / SCALE), Tank.HEIGHT - 1 - math.floor(y / SCALE)
end

function love.load(arguments)
  tank:feed("fish", 43, 20)
  tank:feed("fish", 32, 8)
  tank:feed("snail", 12, 15)
  tank:feed("snail", 32, 2)
  if arguments[1] == "--headless" then
    for frame = 1, 3600 do
      if frame == 60 then
        Tank.move(tank.decorations[2], 20, 2)
      end
      tank:update(1 / 60)
    end
    print(("fish ate %d, snails ate %d"):format(tank.eaten.fish, tank.eaten.snail))
    love.event.quit()
  end
end

function love.update(dt)
  tank:update(math.min(dt, 0.1))
end

function love.draw()
  require("draw")(tank, SCALE)
end

function love.mousepressed(pixel_x, pixel_y, button)
  local x, y = pointed_cell(pixel_x, pixel_y)
  dragged = tank:decoration_at(x, y)
  if dragged then
    grip_x, grip_y = x - dragged.x, y - dragged.y
  elseif tank.world:get({ x, y, 0 }) == "water" then
    local place = button == 2 and tank.creatures[#tank.creatures].agent:nearest({ x, y, 0 }, Tank.HEIGHT)
    tank:feed(place and "snail" or "fish", place and place.x or x, place and place.y or y)
  end
end

function love.mousemoved(pixel_x, pixel_y)
  if dragged then
    local x, y = pointed_cell(pixel_x, pixel_y)
    Tank.move(dragged, x - grip_x, y - grip_y)
  end
end

function love.mousereleased()
  dragged = nil
end
