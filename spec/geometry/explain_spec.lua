local Random = require("spec.reference.random")
local Space = require("spec.geometry.space")
local materials = require("spec.reference.materials")
local support = require("spec.api.support")
local vp = require("voxelpath")

local NAMES, STANDARD = {}, vp.world():capabilities()
for name in pairs(materials.defs) do
  NAMES[#NAMES + 1] = name
end
table.sort(NAMES)

local FROM, TO = { 4, 9, 2 }, { 5, 9, 2 }

describe("agent:explain", function()
  local world

  local function says(expected, def, from, to)
    assert.equal(expected, select(2, world:agent(def):explain(from, to)))
  end

  before_each(function()
    world = vp.world({ materials = materials.defs })
    world:fill({ 0, 0, 0 }, { 9, 8, 9 }, "rock")
  end)

  it("names the types of a place and the cheapest move", function()
    says("(4, 9, 2) is a place for walk, fly", { can = { "walk", "fly" } }, FROM)
    says("walk, at a cost of 1.4142", nil, FROM, { 5, 9, 3 })
    world:set(TO, "dirt")
    says("(5, 9, 2) is a place for dig (once dug)", { can = { "walk", "dig" } }, TO)
    world:link(FROM, { 0, 9, 9 }, { action = "ride", cost = 2.5 })
    says("ride, at a cost of 2.5", nil, FROM, { 0, 9, 9 })
  end)

  it("measures the headroom", function()
    world:set({ 4, 10, 2 }, "top_slab")
    says("(4, 9, 2) is no place to be; walk: headroom 1.5 at (4, 9, 2), needs 1.8", { height = 1.8 }, FROM)
    world:set({ 4, 10, 2 }, "air")
    world:set({ 4, 11, 2 }, "rock")
    world:set(TO, "rock")
    says("jump: headroom 2 at (4, 9, 2), needs 3", nil, FROM, { 5, 10, 2 })
  end)

  it("names the cell that rules a place out, for each type", function()
    local floating = "walk: under the feet, (4, 9, 2) is 'air', which is not solid"
    local dry = "dive: at the feet, (4, 10, 2) is 'air', which is not liquid"
    says(("(4, 10, 2) is no place to be; %s; %s"):format(floating, dry), { can = { "walk", "dive" } }, { 4, 10, 2 })
    world:set(TO, "fire")
    says("(5, 9, 2) is no place to be; walk: in the body, (5, 9, 2) is 'fire', which is not open", nil, FROM, TO)
    world:set({ 4, 8, 2 }, "magma")
    says("(4, 9, 2) is no place to be; walk: under the feet, (4, 8, 2) is 'magma', which is hazard", nil, FROM, TO)
  end)

  it("compares a rise or a drop with the nearest move's reach", function()
    world:fill(TO, { 5, 10, 2 }, "rock")
    says("jump: rise 2, at most 1.25", nil, FROM, { 5, 11, 2 })
    world:fill(TO, { 5, 14, 2 }, "rock")
    says("fall: drop 6, at most 3", nil, { 5, 15, 2 }, FROM)
  end)

  it("names what is in the way", function()
    world:set(FROM, "leaf_x")
    says("walk: on the way, (4, 9, 2) is 'leaf_x', which is not open", { jump = 0.9 }, FROM, TO)
    world:set(FROM, "air")
    world:set(TO, "rock")
    says("walk: on the way, (5, 9, 2) is 'rock', which is not open, and is not liquid", nil, FROM, { 5, 9, 3 })
  end)

  it("tells why a cell is not dug", function()
    world:set(TO, "dirt")
    world:set({ 6, 9, 2 }, "water")
    assert.matches(
      "(6, 9, 2) is 'water', which is liquid",
      select(2, world:agent({ can = { "walk", "dig" } }):explain(FROM, TO)),
      1,
      true
    )
  end)

  it("names a zone, a link that will not do, and a way that is no move", function()
    world:zone(TO, TO, { name = "temple", forbid = true })
    says("walk: the zone 'temple' forbids it at (5, 9, 2)", nil, FROM, TO)
    says("no single move leads from (4, 9, 2) to (8, 9, 2)", nil, FROM, { 8, 9, 2 })
    world:link({ 8, 9, 2 }, FROM)
    assert.matches("leads the other way", select(2, world:agent():explain(FROM, { 8, 9, 2 })))
  end)

  it("explains a mod's own conditions and edits", function()
    local anywhere = { cell = { "open", "solid" } }
    world:region_type("mod", {
      where = anywhere,
      moves = {
        { by = { 1, 0, 0 }, cost = 1, finish = { floor = "ice" } },
        { by = { -1, 0, 0 }, cost = 1, edit = "open" },
        { by = { 0, -1, 0 }, cost = 1, edit = "dig" },
        { by = { 0, 0, 1 }, cost = 1, edit = "place" },
        { by = { 0, 0, -1 }, cost = 1 },
      },
    })
    local def = { can = "mod" }
    says("mod: under the feet, (5, 8, 2) is 'rock', which is not ice", def, FROM, TO)
    says("mod: there is no door to open", def, TO, FROM)
    says("mod: (4, 8, 2) is 'rock', which cannot be dug", def, FROM, { 4, 8, 2 })
    says("mod: (4, 8, 3) is 'rock', so no block can be placed there", def, FROM, { 4, 9, 3 })
    world:set({ 4, 9, 1 }, "leaf_z")
    says("mod: on the way, (4, 9, 1) is 'leaf_z'", def, FROM, { 4, 9, 1 })
  end)

  it("loads what it needs, and names what is not loaded", function()
    world = support.world({ load = support.plain })
    assert.is_true((world:agent():explain({ 0, 0, 0 }, { -1, 0, 0 })))
    world = support.world({ background = "unloaded" })
    says("(4, 9, 2) is no place to be; walk: in the body, (4, 9, 2) is 'unloaded'", nil, FROM)
  end)

  it("cuts a long text short", function()
    local can = {}
    for i = 1, 9 do
      can[i] = ("%d"):format(i):rep(250)
      world:region_type(can[i], { where = { cell = "ice" } })
    end
    local _, text = world:agent({ can = can }):explain(FROM)
    assert.same({ 1023, "..." }, { #text, text:sub(-3) })
  end)

  it("allows just what agent:moves lists, and always has a reason, on random worlds", function()
    local counts = { [true] = 0, [false] = 0 }
    Random.rounds(25, function(random)
      local space = Space.new({ 7, 7, 7 })
      space:fill({ 0, 0, 0 }, { 7, 0, 7 }, "rock")
      space:scatter(random, 25, NAMES, 0, 5)
      local can = { "walk", random:pick(STANDARD), random:pick(STANDARD), random:pick(STANDARD) }
      local agent = space.world:agent({ can = can, height = random:pick({ 1, 1.8 }), width = random:pick({ 1, 1, 2 }) })
      for _ = 1, 150 do
        local from = random:cell({ { 0, 1, 0 }, { 7, 4, 7 } })
        local to = { from[1] + random:int(-1, 1), from[2] + random:int(-2, 1), from[3] + random:int(-1, 1) }
        local moves, listed = agent:moves(from), false
        for _, move in ipairs(moves or {}) do
          listed = listed or (move.x == to[1] and move.y == to[2] and move.z == to[3])
        end
        local allowed, text = agent:explain(from, to)
        assert(allowed == listed and agent:explain(from) == (moves ~= nil), text)
        assert(not text:find("condition is empty") and not text:find("[:;,] $"), text)
        counts[allowed] = counts[allowed] + 1
      end
    end)
    assert.is_true(counts[true] > 0 and counts[false] > 0)
  end)
end)
