local Random = require("spec.reference.random")
local Space = require("spec.geometry.space")
local materials = require("spec.reference.materials")
local support = require("spec.api.support")

local SKIN = 1e-4
local SIZE = { 23, 8, 23 }
local UNSKIPPABLE =
  { jump = true, drop = true, fall = true, leap = true, door = true, dig = true, build = true, link = true }
local CLUTTER = {
  "rock",
  "dirt",
  "fire",
  "web",
  "door",
  "snow",
  "slab",
  "top_slab",
  "fence",
  "pane",
  "stair_up_x",
  "leaf_x",
  "leaf_z",
}

local function is_leaf(def)
  return def == materials.defs.leaf_x or def == materials.defs.leaf_z
end

local function is_dangerous(def)
  return (def.solid or def.hazard) and not is_leaf(def)
end

local function is_liquid(def)
  return def.liquid
end

local function is_hazard(def)
  return def.hazard
end

local function is_carrier(def)
  return def.solid and not def.hazard
end

local function shifted(at, x, y, z)
  return { x = at.x + x, y = at.y + y, z = at.z + z }
end

-- What is wrong with the body at this point of a line, if anything. A doorway's leaf stands within the cell that the
-- rules give the body, so to a leaf alone the body is narrower.
local function fault_at(space, def, at, action)
  local width, feet = def.width - SKIN, shifted(at, 0, SKIN, 0)
  local struck = space:touched(feet, width, def.height - 2 * SKIN, is_dangerous)
    or space:touched(feet, width - 0.25, def.height - 2 * SKIN, is_leaf)
  local sole = shifted(at, 0, -1 / 32, 0)
  local gap = not space:touched(sole, width, 1 / 64, is_carrier) and "a gap"
  if action == "walk" then
    local wet = space:touched(feet, width, def.height - 2 * SKIN, is_liquid)
    return struck or gap or wet or space:touched(sole, width, 1 / 64, is_hazard)
  elseif action == "fly" or action == "crawl" then
    return struck
  end
  -- A wader's or swimmer's line may start on the bank.
  return struck or not space:touched(feet, width, 1, is_liquid) and (action == "dive" and "dry air" or gap)
end

local function verify(space, def, path, tally)
  local points, edits, made = path:smooth(), path:edits(), 0
  assert(points[1].step == 1 and points[#points].step == #path, "an end is missing")
  for i = 2, #points do
    local from, to = points[i - 1], points[i]
    assert.same({ path:position(to.step) }, { to.x, to.y, to.z })
    while edits[made + 1] and edits[made + 1].step <= to.step do
      local edit = edits[made + 1]
      assert(to.step == edit.step and from.step == edit.step - 1, "an edit is skipped")
      space:note(edit.x, edit.y, edit.z, edit.action == "place" and "rock" or "air")
      made = made + 1
    end
    if to.step > from.step + 1 then
      for step = from.step + 1, to.step do
        assert(not UNSKIPPABLE[select(4, path:step(step))], "a move is skipped")
      end
      Space.trace(from, to, function(at)
        local fault = fault_at(space, def, at, to.action)
        if fault then
          error(("steps %d to %d (%s) meet %s"):format(from.step, to.step, to.action, fault))
        end
      end)
      tally.lines = tally.lines + 1
    end
  end
end

local function meadow(random)
  local space = Space.new(SIZE)
  space:fill({ 0, 0, 0 }, { SIZE[1], 1, SIZE[3] }, "dirt")
  space:scatter(random, 14, { "air", "water", "lava", "magma", "mud", "road" }, 0, 1)
  space:scatter(random, 16, CLUTTER, 2, 2)
  space:scatter(random, 8, CLUTTER, 3, 4)
  return space
end

local function tank(random, filling)
  local space = Space.new(SIZE)
  space:fill({ 0, 0, 0 }, { SIZE[1], 6, SIZE[3] }, filling)
  space:scatter(random, 70, { "rock", "rock", "lava", "air", "slab", "top_slab", "fence", "pane", "leaf_x" }, 0, 7)
  return space
end

local function plays(rounds, can, build, filling)
  local tally = { lines = 0 }
  Random.rounds(rounds, function(random)
    local space = build(random, filling)
    local def = { can = can, height = random:pick({ 0.5, 1, 1.8 }), width = random:pick({ 1, 1, 2 }) }
    local agent = space.world:agent(def)
    local from, to =
      agent:nearest({ 1, 2, random:int(0, 23) }, 9), agent:nearest({ 22, random:int(2, 6), random:int(0, 23) }, 9)
    local path = from and to and agent:find(from, to, { partial = true, max_work = 50000 })
    if path then
      verify(space, def, path, tally)
    end
  end)
  assert(tally.lines > 0, "nothing was smoothed")
end

local function steps_of(points)
  local steps = {}
  for i, point in ipairs(points) do
    steps[i] = point.step
  end
  return steps
end

-- Whether a walker's body comes over a box of columns on the smoothed way. The path's own diagonals may brush a corner.
local function passes_over(points, x1, z1, x2, z2)
  local passes = false
  for i = 2, #points do
    local from, to = points[i - 1], points[i]
    local steps = to.step - from.step
    local near = math.abs(to.x - from.x) == steps and math.abs(to.z - from.z) == steps and 0.49 or 0.99
    Space.trace(from, to, function(at)
      passes = passes or (at.x > x1 - near and at.x < x2 + near and at.z > z1 - near and at.z < z2 + near)
    end)
  end
  return passes
end

describe("path:smooth", function()
  it("keeps a walker's whole body safe on random ground", function()
    plays(16, { "walk", "fall", "door", "leap", "wade", "swim" }, meadow)
  end)

  it("does so among a digger's and builder's own edits", function()
    plays(6, { "walk", "fall", "dig", "build" }, meadow)
  end)

  it("does so for a crawler", function()
    plays(16, { "crawl" }, meadow)
  end)

  it("does so for a flyer and a fish, in three dimensions", function()
    plays(16, { "fly", "walk" }, tank, "air")
    plays(16, { "dive" }, tank, "water")
  end)

  it("crosses open ground in one line of real positions", function()
    local world = support.meadow(40, 20)
    local path = world:agent({ width = 2 }):find({ 0, 1, 0 }, { 37, 1, 11 })
    local expected = {
      { x = 0.5, y = 0.5, z = 0.5, action = "start", step = 1 },
      { x = 37.5, y = 0.5, z = 11.5, action = "walk", step = #path },
    }
    assert.same(expected, path:smooth())
    assert.equal(1, #world:agent():find({ 3, 1, 3 }, { 3, 1, 3 }):smooth())
  end)

  it("crosses open air in one line, and minds a lone block far out in it", function()
    local world = support.world()
    local path = world:agent({ can = "fly" }):find({ 0, 0, 0 }, { 300, 100, -200 })
    assert.equal(2, #path:smooth())
    world:set({ 150, 50, -100 }, "rock")
    assert.is_true(#path:smooth() > 2)
  end)

  it("needs two bends at most around the end of a wall", function()
    local world, agent = support.meadow(40, 20)
    support.wall(world, 20, 0, 14)
    assert.is_true(#agent:find({ 0, 1, 2 }, { 40, 1, 3 }, { exact = true }):smooth() <= 4)
  end)

  it("keeps both ends of a jump, a door and a link", function()
    local world = support.meadow(30, 0)
    world:fill({ 5, 1, 0 }, { 30, 1, 0 }, "rock")
    world:fill({ 10, 2, 0 }, { 10, 4, 0 }, "door")
    world:link({ 20, 2, 0 }, { 21, 2, 0 }, { cost = 0.5, action = "walk" })
    local path = world:agent({ can = { "walk", "door" } }):find({ 0, 1, 0 }, { 30, 2, 0 }, { exact = true })
    assert.same({ 1, 5, 6, 10, 11, 21, 22, 31 }, steps_of(path:smooth()))
  end)

  it("goes straight on from a tunnel that the path has dug", function()
    local world = support.meadow(20, 0)
    support.wall(world, 5, 0, 0, "dirt")
    local path = world:agent({ can = { "walk", "dig" }, jump = 0 }):find({ 0, 1, 0 }, { 20, 1, 0 })
    assert.same({ 1, 5, 6, 21 }, steps_of(path:smooth()))
  end)

  for name, lay in pairs({
    ["expensive ground"] = function(world, min, max)
      world:material("mud", { solid = true, cost = 1.5 })
      world:fill(min, { max[1], 0, max[3] }, "mud")
    end,
    ["an expensive zone"] = function(world, min, max)
      world:zone(min, max, { cost = 1.5 })
    end,
    ["a forbidden zone"] = function(world, min, max)
      world:zone(min, max, { forbid = { "walk" } })
    end,
    ["an obstacle"] = function(world, min, max)
      world:obstacle(min, max, "rock")
    end,
  }) do
    it("does not cut through " .. name .. " that the path went around", function()
      local world, agent = support.meadow(30, 20)
      lay(world, { 8, 0, 7 }, { 22, 4, 13 })
      local points = agent:find({ 0, 1, 10 }, { 30, 1, 11 }, { exact = true }):smooth()
      assert.is_false(passes_over(points, 8, 7, 22, 13))
      assert.is_true(#points <= 6, "there are more than two bends at each corner")
    end)
  end

  it("keeps to a road, though the path began off it", function()
    local world, agent = support.meadow(20, 20)
    world:material("road", { solid = true, cost = 0.25 })
    world:fill({ 3, 0, 0 }, { 20, 0, 0 }, "road")
    world:fill({ 20, 0, 0 }, { 20, 0, 20 }, "road")
    local points = agent:find({ 0, 1, 0 }, { 20, 1, 20 }, { exact = true }):smooth()
    assert.is_false(passes_over(points, 8, 2, 18, 18))
    assert.is_true(#points <= 5)
  end)

  it("follows a mod's rules: no diagonal move, no cutting across", function()
    local world = support.meadow(9, 9)
    local rook =
      { where = { body = "open", floor = "solid" }, moves = { { by = { 1, 0, 0 }, turns = true, cost = 1 } } }
    world:region_type("rook", rook)
    local path = world:agent({ can = "rook" }):find({ 0, 1, 0 }, { 9, 1, 4 })
    assert.equal(#path:collapse(), #path:smooth())
    rook.moves[2] = { by = { 1, 0, 1 }, turns = true, cost = math.sqrt(2), when = { swept = "open" } }
    world:region_type("rook", rook)
    assert.equal(2, #path:smooth())
  end)

  it("loads what it needs, and speaks the game's units", function()
    local world = support.world({ load = support.plain, memory = 1, cell_size = 2 })
    local points = world:agent():find({ 0, 0, 0 }, { 200, 0, 70 }):smooth()
    assert.same({ 2, 200, -1, 70 }, { #points, points[2].x, points[2].y, points[2].z })
  end)
end)
