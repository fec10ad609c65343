-- The deep heights of a move share one term, so these worlds are tall, and their moves go far down.
local Random = require("spec.reference.random")
local check = require("spec.reference.check")
local generate = require("spec.reference.generate")

local DEEP = -6
-- From the shaft of a move to the side, this reads the cell that the move starts in, which an edit may have changed.
local NOT_BELOW_A_DOOR = { cell = "open", none = { { cell = "door", at = { -1, 3, 0 } } } }
local GUARDS = {
  { swept = "open" },
  { swept = { "open", "liquid", "door" } },
  { swept = NOT_BELOW_A_DOOR },
  { none = { { swept = "open" } } },
  { any = { { swept = "open" }, { floor = "dirt", swept = { "open", "climb" } } } },
}
local FINISHES = { { floor = "solid" }, { body = "open", at = { 0, 2, 0 } }, { touch = "solid" } }

local function swoop(random)
  local def = { moves = {} }
  for i = 1, 3 do
    def.moves[i] = {
      by = random:pick({ { 0, 0, 0 }, { 1, 0, 0 }, { 1, 0, 0 }, { 2, 0, 1 } }),
      turns = true,
      rise = { -random:int(8, 24), -random:int(1, 7) },
      cost = 1 + i / 8,
      from = "any",
      into = "any",
      when = random:pick(GUARDS),
      finish = random:maybe(0.3, random:pick(FINISHES)),
      sweep = random:maybe(0.3, "box"),
    }
  end
  return def
end

-- Ledges in the air over cluttered ground and a pool, with something on some of them. Also gives the cells above them.
local function tower(random, palette)
  local twin, ledges = generate.clutter(random, { 6, 26, 6 }, palette, 0.2), {}
  local min, max = twin.box[1], twin.box[2]
  twin:fill({ min[1], min[2] + 1, min[3] }, { min[1] + 2, min[2] + 2, max[3] }, "water")
  for i = 1, 10 do
    local cell = random:cell({ { min[1], min[2] + 7, min[3] }, { max[1], max[2] - 3, max[3] } })
    ledges[i] = { cell[1], cell[2] + 1, cell[3] }
    twin:fill(cell, cell, random:pick({ "rock", "dirt", "dirt", random:pick(palette) }))
    twin:fill(ledges[i], ledges[i], random:pick({ "air", "air", "door", "dirt" }))
  end
  twin:region_type("swoop", swoop(random))
  return twin, ledges
end

local function count_deep_moves(pair, pos)
  local count = 0
  for _, move in ipairs(check.model_moves(pair, pos) or {}) do
    count = count + (move.y - pos[2] <= DEEP and 1 or 0)
  end
  return count
end

describe("long drops equal the reference's", function()
  local function agree(name, palette)
    it(name, function()
      local deep = 0
      Random.rounds(12, function(random)
        local twin, ledges = tower(random, palette)
        local def = generate.agent(random, "walk fall swim door swoop", "dig dig build build climb")
        def.fall, def.plunge = random:pick({ 3, 12 }), 64
        local pair = twin:agent(def)
        for _, pos in ipairs(ledges) do
          check.moves(pair, pos)
          check.moves(pair, { pos[1], pos[2] + 1, pos[3] })
          deep = deep + count_deep_moves(pair, pos)
        end
        twin.engine:close()
      end)
      assert.is_true(deep > 20)
    end)
  end

  agree("from plain and from edited cells", generate.CUBES)
  agree("next to unloaded cells", { "rock", "dirt", "water", "unloaded" })

  it("when the shaft reads the door that was opened at the start", function()
    local twin = generate.clutter(Random.new(1), { 2, 16, 1 }, generate.CUBES, 0)
    local x, y, z = twin.box[1][1], twin.box[1][2] + 12, twin.box[1][3]
    twin:fill({ x, y - 1, z }, { x, y - 1, z }, "rock")
    twin:fill({ x, y, z }, { x, y, z }, "door")
    local when = { swept = NOT_BELOW_A_DOOR }
    local move = { by = { 1, 0, 0 }, rise = { -20, -1 }, cost = 1, from = "any", into = "any", when = when }
    twin:region_type("swoop", { moves = { move } })
    local pair = twin:agent({ can = { "walk", "door", "swoop" } })
    assert.equal(1, count_deep_moves(pair, { x, y, z }))
    check.moves(pair, { x, y, z })
  end)

  it("when they are followed backward", function()
    local deep = 0
    Random.rounds(6, function(random)
      local twin, ledges = tower(random, { "rock", "dirt", "water", "ladder" })
      local pair = twin:agent({ can = { "walk", "fall", "swim", "door", "swoop" }, fall = 12 })
      local goal = { twin.box[1][1] + 1, twin.box[1][2] + 2, twin.box[1][3] + 2 }
      local field = pair.engine:field({ goal }, { max_cost = 1000 })
      for _, pos in ipairs(ledges) do
        local best = pair.engine:region_at(pos) and check.flood(pair, pos).at(goal)
        if best then
          assert.is_near(best.cost, field:cost(pos), 0.01)
          deep = deep + 1
        end
      end
      twin.engine:close()
    end)
    assert.is_true(deep > 10)
  end)
end)
