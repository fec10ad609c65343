-- An edit that is undone costs nothing, and leaves no trace in any answer.
local new_random = require("spec.formats.random")
local support = require("spec.api.support")

local FROM, TO = { 1, 15, 14 }, { 46, 15, 17 }

local function new_world()
  local world = support.world({ background = "void" })
  world:material("snow", { solid = true, dig = 0.5, boxes = { { -0.5, -0.5, -0.5, 0.5, -0.25, 0.5 } } })
  world:material("flower", {})
  world:fill({ 0, 0, 0 }, { 47, 23, 31 }, "air")
  world:fill({ 0, 0, 0 }, { 47, 14, 31 }, "rock")
  return world
end

local function moves_around(agent, pos)
  local words = {}
  for x = pos[1] - 2, pos[1] + 2 do
    for y = 13, 17 do
      local path = agent:find({ x, y, pos[3] - 1 }, TO, { exact = true, snap = false })
      words[#words + 1] = path and path.cost or "none"
    end
  end
  return table.concat(words, " ")
end

describe("an edit that is undone", function()
  local world, agent

  local function trip()
    return assert(agent:find(FROM, TO))
  end

  local function set_gate(material)
    world:set({ 24, 15, 15 }, material)
    world:set({ 24, 16, 15 }, material)
  end

  before_each(function()
    world = new_world()
    agent = world:agent()
    trip()
  end)

  it("builds nothing, if no query has seen it", function()
    set_gate("rock")
    set_gate("air")
    assert.equal(0, support.builds_during(world, trip))
  end)

  it("builds nothing, if a query has seen it", function()
    set_gate("rock")
    assert.is_true(support.builds_during(world, trip) > 0)
    set_gate("air")
    assert.equal(0, support.builds_during(world, trip))
  end)

  it("builds nothing either way, once it keeps coming back", function()
    local function open_and_shut()
      for _, material in ipairs({ "rock", "air" }) do
        set_gate(material)
        trip()
      end
    end
    open_and_shut()
    open_and_shut()
    assert.equal(0, support.builds_during(world, open_and_shut))
  end)

  it("keeps an obstacle that came in between", function()
    set_gate("rock")
    trip()
    local obstacle = world:obstacle({ 20, 15, 0 }, { 20, 20, 31 }, "rock")
    set_gate("air")
    assert.is_nil(agent:find(FROM, TO))
    obstacle:remove()
    trip()
  end)

  it("gives the answers of a world that began with the same cells, however edits and undoings mix", function()
    local materials = { "rock", "air", "flower", "snow" }
    local random, cells, done = new_random(5), {}, {}
    for i = 1, 400 do
      local edit = #done > 0 and random(1, 5) <= 3 and table.remove(done, math.max(1, #done - random(0, 1)))
      if not edit then
        edit = { { random(14, 17), random(14, 16), random(15, 16) }, materials[random(1, #materials)] }
        done[#done + 1] = { edit[1], world:get(edit[1]) }
      end
      world:set(edit[1], edit[2])
      cells[table.concat(edit[1], " ")] = edit

      if i % 5 < 3 then
        local fresh = new_world()
        for _, cell in pairs(cells) do
          fresh:set(cell[1], cell[2])
        end
        assert.equal(moves_around(fresh:agent(), edit[1]), moves_around(agent, edit[1]))
        fresh:close()
      end
    end
  end)
end)
