local Tank = require("examples.aquarium.tank")
local program = require("spec.program")

describe("the aquarium", function()
  local function run_until(tank, kind, each_frame)
    for _ = 1, 3000 do
      tank:update(1 / 30)
      for _, creature in ipairs(tank.creatures) do
        each_frame(creature)
      end
      if tank.eaten[kind] > 0 then
        return
      end
    end
    error("no " .. kind .. " reached the food")
  end

  it("has fish swim around a decoration that is moved into their way", function()
    local tank = Tank.new()
    tank:feed("fish", 44, 2)
    tank:update(1 / 30)
    Tank.move(tank.decorations[2], 24, 16)
    run_until(tank, "fish", function(creature)
      assert(creature.kind == "snail" or not tank:decoration_at(creature.x, creature.y + 0.5))
    end)
  end)

  it("has snails crawl over a decoration, under water", function()
    local tank, highest = Tank.new(), 0
    tank:feed("snail", 42, 2)
    run_until(tank, "snail", function(creature)
      highest = math.max(highest, creature.kind == "snail" and creature.y or 0)
    end)
    local tallest = tank.decorations[3]
    assert.near(tallest.y + tallest.height - 0.5, highest, 0.3)
  end)

  it("frees a creature that a decoration is dropped on", function()
    local tank = Tank.new()
    tank.creatures = { tank.creatures[1] }
    Tank.move(tank.decorations[2], 1, 2)
    assert.truthy(tank:decoration_at(tank.creatures[1].x, tank.creatures[1].y + 0.5))
    tank:feed("fish", 20, 2)
    run_until(tank, "fish", function() end)
  end)

  it("runs in LÖVE #external", function()
    if not (jit and program.exists("love")) then
      return pending("needs LÖVE, and the LuaJIT build")
    end
    assert.equal("fish ate 2, snails ate 2\n", program.output({ "love", "examples/aquarium", "--headless" }))
  end)
end)
