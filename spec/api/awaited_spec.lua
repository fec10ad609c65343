local vp = require("voxelpath")

describe("an edit to a chunk whose load is declined", function()
  local MATERIALS = { rock = { solid = true } }
  local state

  local function load(world, min, max)
    state.calls = state.calls + 1
    if state.ready then
      world:fill(min, max, "air")
      if min.y == 0 then
        world:fill(min, { max.x, 0, max.z }, "rock")
      end
      state.saved = state.saves and min.x == 0 and min.y == 0 and min.z == 0 and world:serialize() or state.saved
      assert(not state.broken, "disk on fire")
    end
  end

  local function edited_world()
    state = { calls = 0 }
    local world = vp.world({ materials = MATERIALS, load = load })
    world:set({ 5, 1, 5 }, "rock")
    world:fill({ 7, 0, 7 }, { 8, 0, 7 }, "air")
    return world
  end

  local function assert_loaded_under_edits(world)
    assert.truthy(world:agent():find({ 1, 1, 1 }, { 12, 1, 12 }))
    assert.same({ "rock", "air", "rock" }, { world:get({ 5, 1, 5 }), world:get({ 7, 0, 7 }), world:get({ 1, 0, 1 }) })
  end

  it("outlasts the load that comes later", function()
    local world = edited_world()
    assert.equal("unloaded", select(2, world:agent():find({ 1, 1, 1 }, { 12, 1, 12 })))
    state.ready = true
    assert_loaded_under_edits(world)
  end)

  it("is read without a load", function()
    local world = edited_world()
    local calls = state.calls
    assert.same({ "rock", "unloaded" }, { world:get({ 5, 1, 5 }), (world:get({ 1, 0, 1 })) })
    assert.equal(calls, state.calls)
  end)

  it("outlasts a load that fails half way", function()
    local world = edited_world()
    state.ready, state.broken = true, true
    assert.error_matches(function()
      world:agent():find({ 1, 1, 1 }, { 12, 1, 12 })
    end, "disk on fire")
    state.broken = false
    assert_loaded_under_edits(world)
  end)

  it("is in a save that is made while its chunk loads", function()
    local world = edited_world()
    state.ready, state.saves = true, true
    assert_loaded_under_edits(world)
    state.saves = false
    assert_loaded_under_edits(assert(vp.deserialize(state.saved, { load = load })))
  end)

  it("outlasts saving", function()
    local bytes = assert(edited_world():serialize())
    state.ready = true
    assert_loaded_under_edits(assert(vp.deserialize(bytes, { load = load })))
  end)
end)
