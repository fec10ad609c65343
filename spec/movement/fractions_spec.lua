-- Ends that are not the middle of a cell. The ground's top is at y = 0.5.
local Stage = require("spec.reference.stage")
local vp = require("voxelpath")
local person, scene = Stage.person, Stage.turned_scenes(it)

local SHEEP, ANT = { height = 1.3, width = 0.7 }, { height = 0.2, width = 0.1 }
local LEDGE = "....... ....... G...... ###.... ###.... #######"

-- Where a path from that position starts, or why there is none.
local function start_of(s, def, pos, options)
  local path, why = s:agent(def):find(pos, vp.goal.near(pos, 50), options)
  return path and s:first(path) or why
end

local function goal_of(s, def, from, pos, options)
  local path, why = s:agent(def):find(from, pos, options)
  return path and s:last(path) or why
end

describe("a body that leans on a shape", function()
  scene("stays on its own side of a fence", function(s)
    s:plan("S..I..G")
    assert.are.equal("2,1,0", start_of(s, SHEEP, s:at(2.52, 0.5)))
    assert.are.equal("4,1,0", start_of(s, SHEEP, s:at(3.48, 0.5)))
    assert.are.equal("2,1,0", goal_of(s, SHEEP, s.start, s:at(2.52, 0.5)))
    assert.are.equal("unreachable", goal_of(s, SHEEP, s.start, s:at(3.48, 0.5)))
  end)

  scene("does so however tiny it is", function(s)
    s:plan("S..I..G")
    assert.are.equal("2,1,0", start_of(s, ANT, s:at(2.82, 0.5)))
    assert.are.equal("4,1,0", start_of(s, ANT, s:at(3.18, 0.5)))
  end)

  scene("is in the pen for every kind of question", function(s)
    s:plan("S..I..G")
    local sheep, leaning = s:agent(SHEEP), s:at(2.52, 0.5)
    assert.is_false((sheep:reachable(leaning, s.goal)))
    assert.is_false((sheep:reachable(leaning, s.goal, { round_trip = true })))
    assert.is_nil((sheep:estimate(leaning, s.goal)))
    assert.is_nil((sheep:route(leaning, s.goal)))
    assert.are.equal("2,1,0", s:last(sheep:find(s.start, vp.goal.any({ s.goal, leaning }))))
    local job = sheep:request(leaning, s.start)
    repeat
    until s.world:update(10) == 0
    assert.are.equal("2,1,0", s:first(job:result()))
  end)

  scene("is in the pen as a field's goal", function(s)
    s:plan("S..I..G")
    local sheep, leaning = s:agent(SHEEP), s:at(2.52, 0.5)
    assert.are.equal(2, sheep:field({ leaning }):cost(s.start))
  end)

  scene("stays on its own side of a window", function(s)
    s:plan("S.|.G")
    assert.are.equal("1,1,0", start_of(s, person("walk fall"), s:at(1.63, 0.5, 0.1)))
    assert.are.equal("3,1,0", start_of(s, person("walk fall"), s:at(2.37, 0.5, -0.1)))
    assert.are.equal("1,1,0", goal_of(s, {}, s.start, s:at(1.63, 0.5)))
    assert.are.equal("3,1,0", start_of(s, {}, s:at(2.37, 0.5)))
  end)

  scene("is on top of a fence when its feet are", function(s)
    s:plan("S.I.G")
    assert.are.equal("2,2,0", start_of(s, SHEEP, s:at(2.2, 2)))
  end)
end)

describe("a body at the edge of a ledge", function()
  scene("is on the ledge while it overlaps it, and below it after that", function(s)
    s:side(LEDGE)
    for _, case in ipairs({
      { 0.6, 2.79, "2,3,0" },
      { 0.6, 2.85, "3,1,0" },
      { 1, 2.95, "2,3,0" },
      { 0.1, 2.6, "3,1,0" },
    }) do
      assert.are.equal(case[3], start_of(s, { width = case[1] }, s:at(case[2], 2.5)))
    end
  end)

  scene("is at least 0.6 wide as a goal", function(s)
    s:side(LEDGE)
    assert.are.equal("2,3,0", goal_of(s, ANT, s.goal, s:at(2.75, 2.5)))
    assert.are.equal("3,1,0", goal_of(s, ANT, s.goal, s:at(2.9, 2.5)))
  end)

  scene("may hang over a corner, or over the void", function(s)
    s:fill(0, 1, 0, 3, 6, 3, "air")
    s:fill(0, 0, 0, 3, 0, 3, "rock")
    s:fill(1, 1, 1, 1, 2, 1, "rock")
    assert.are.equal("1,3,1", start_of(s, person("walk"), s:at(1.7, 2.5, 1.7)))
    assert.are.equal("2,1,2", start_of(s, person("walk"), s:at(1.7, 2.5, 1.9)))
    s:side("... ... #.. ...")
    assert.are.equal("0,2,0", start_of(s, person("walk"), s:at(0.7, 1.5)))
  end)

  scene("is on a slab's edge too, and above the ledge in a jump", function(s)
    s:side("... ... ... _.. #.. ###")
    assert.are.equal("0,2,0", start_of(s, person("walk"), s:at(0.7, 2)))
    assert.are.equal("0,2,0", start_of(s, person("walk"), s:at(0.7, 3.1)))
  end)

  scene("keeps its own cell where it can be there", function(s)
    s:side(LEDGE)
    assert.are.equal("3,3,0", start_of(s, person("fly"), s:at(2.7, 2.5)))
    assert.are.equal("3,1,0", start_of(s, person("walk"), s:at(2.81, 0.5)))
  end)

  scene("is moved by a number as `snap`, and not with `false`", function(s)
    s:side(LEDGE)
    local edge = s:at(2.7, 2.5)
    assert.are.equal("bad_start", start_of(s, person("walk"), edge, { snap = false }))
    assert.are.equal("bad_goal", goal_of(s, person("walk fall"), s.goal, edge, { snap = false }))
    assert.are.equal("bad_start", start_of(s, person("walk"), edge, { snap = 0.5 }))
    assert.are.equal("2,3,0", start_of(s, person("walk"), edge, { snap = 3 }))
    s:plan("S..I..G")
    assert.are.equal("2,1,0", start_of(s, SHEEP, s:at(2.52, 0.5), { snap = 3 }))
    assert.are.equal("4,1,0", start_of(s, SHEEP, s:at(3.48, 0.5), { snap = 3 }))
  end)
end)

describe("a fractional goal that needs an edit", function()
  scene("stays in the ground for a digger", function(s)
    s:side("..... S.... ddddd ddddd #####")
    assert.are.equal("3,1,0", goal_of(s, person("walk fall dig"), s.start, s:at(3.3, 1.2, 0.1)))
  end)

  scene("stays in the air for a builder, unless a ledge is right under its feet", function(s)
    s:side(LEDGE)
    assert.are.equal("5,3,0", goal_of(s, person("walk build"), s.goal, s:at(5.3, 2.6)))
    assert.are.equal("2,3,0", goal_of(s, person("walk build"), s.goal, s:at(2.7, 2.5)))
  end)
end)

describe("fractional positions in a game's own units", function()
  it("snap as they do in cells", function()
    local post = { solid = true, boxes = { { -0.125, -0.5, -0.125, 0.125, 1, 0.125 } } }
    local world =
      vp.world({ cell_size = 10, origin = { 5, 5, 5 }, materials = { rock = { solid = true }, post = post } })
    world:fill({ 5, 5, 5 }, { 65, 5, 5 }, "rock")
    world:set({ 35, 15, 5 }, "post")
    local sheep = world:agent(SHEEP)
    assert.are.same({ 25, 15, 5, "start" }, { sheep:find({ 30.2, 10, 5 }, { 5, 15, 5 }):step(1) })
    assert.are.same({ 45, 15, 5, "start" }, { sheep:find({ 39.8, 10, 5 }, { 65, 15, 5 }):step(1) })
    assert.are.same({ 65, 15, 5, "start" }, { sheep:find({ 72, 10, 5 }, { 45, 15, 5 }):step(1) })
  end)
end)
