local sample = require("spec.save.sample")
local support = require("spec.api.support")
local vp = require("voxelpath")

local function reopened(world, options)
  return assert(vp.deserialize(assert(world:serialize()), options))
end

local function mark(world, count)
  for i = 1, count do
    world:set({ 16 * i, i % 16, 0 }, "ice")
  end
  return world
end

local function verify_marks(world, count)
  for i = 1, count do
    assert(world:get({ 16 * i, i % 16, 0 }) == "ice", "an edit was lost")
  end
end

describe("a saved world", function()
  it("keeps all but functions, and saves to the same bytes again", function()
    local world = sample.world()
    local again = reopened(world)
    sample.verify(again)
    assert(again:serialize() == world:serialize())
  end)

  it("does not depend on the order in which its chunks were made", function()
    local backward = support.world()
    for i = 50, 1, -1 do
      backward:set({ 16 * i, i % 16, 0 }, "ice")
    end
    assert(backward:serialize() == mark(support.world(), 50):serialize())
  end)

  it("keeps a chunk of 4,096 materials, and a redefined air", function()
    local world, data, palette = vp.world({ materials = { air = { cost = 2 } } }), {}, {}
    for i = 1, 4096 do
      data[i], palette[i] = i, "m" .. i
      world:material(palette[i], {})
    end
    world:set_area({ 0, 0, 0 }, { 15, 15, 15 }, data, palette)
    local again = reopened(world, { memory = 1, store = support.store() })
    assert.same({ world:get_area({ 0, 0, 0 }, { 15, 15, 15 }) }, { again:get_area({ 0, 0, 0 }, { 15, 15, 15 }) })
    assert.same({ cost = 2 }, again:materials().air)
  end)

  it("keeps numbers to the last bit, and passes over what a position carries besides", function()
    local by = { 1, 0, 0, note = print }
    by.itself = by
    local world = vp.world({ cell_size = 1 / 3, origin = { 1e300, -5e-324, -math.pi } })
    world:region_type("odd", { moves = { { by = by, cost = 0.1 + 0.2 } } })
    local again = reopened(world)
    assert.same({ world:units() }, { again:units() })
    assert.same({ moves = { { by = { 1, 0, 0 }, cost = 0.1 + 0.2 } } }, again:region_type("odd"))
  end)

  it("opens again when a position leads to a deep web of the game's own tables", function()
    local mobs = {}
    for i = 1, 200 do
      mobs[i] = { follows = mobs[i - 1] }
    end
    local world, by = vp.world(), { x = 1, y = 0, z = 0, owner = mobs, [5] = 5 }
    world:region_type("odd", { moves = { { by = by, cost = 1, when = { cell = "open", at = by } } } })
    local move = reopened(world):region_type("odd").moves[1]
    assert.same({ { x = 1, y = 0, z = 0 }, { x = 1, y = 0, z = 0 } }, { move.by, move.when.at })
    assert.is_string(require("voxelpath.formats.pack").encode(world))
  end)

  it("says so when an agent needs a type that was a function", function()
    local world = sample.world()
    local bare = reopened(reopened(world))
    support.raises("'hover' was a function", bare.agent, bare, { can = "hover" })
    local whole = reopened(world, { region_types = { hover = sample.hover } })
    assert.equal(2, whole:agent({ can = "hover" }):find({ 20, 4, 9 }, { 20, 8, 9 }).cost)
  end)

  it("keeps a standard type that was replaced", function()
    local world = support.meadow(5, 0)
    world:region_type("walk", { where = { body = "open" }, moves = { { by = { 1, 0, 0 }, cost = 7 } } })
    assert.equal(35, reopened(world):agent():find({ 0, 1, 0 }, { 5, 1, 0 }).cost)
  end)

  it("takes options on top, and raises for a mistake in them", function()
    local bytes = support.world():serialize()
    local world =
      vp.deserialize(bytes, { materials = { rock = { liquid = true } }, background = "rock", cell_size = 4 })
    assert.same({ { liquid = true }, "rock", 4 }, { world:materials().rock, world:background(), (world:units()) })
    support.raises("did you mean 'memory'", vp.deserialize, bytes, { memroy = 1 })
    support.raises("unknown material", vp.deserialize, bytes, { background = "fog" })
    support.raises("bytes must be a string", vp.deserialize, nil)
    world:close()
    support.raises("closed", world.serialize, world)
  end)

  describe("with a store", function()
    local store, world
    before_each(function()
      store = support.store()
      world = mark(support.world({ memory = 1, store = store }), 20)
    end)

    it("includes the stored chunks, and leaves them stored", function()
      assert(world:serialize() == mark(support.world(), 20):serialize())
      assert.equal(20, world:stats().stored_chunks)
    end)

    it("is refused if the store fails, or gives other bytes", function()
      local old = store.contents["16_0_0"]
      world:set({ 17, 0, 0 }, "rock")
      local current = store.contents["16_0_0"]
      for cause, bytes in pairs({
        ["store:get failed for chunk 16_0_0"] = false,
        ["what was last put"] = old,
        ["checksum"] = current:sub(1, 99) .. "?" .. current:sub(101),
        ["not a stored chunk"] = "rubbish",
      }) do
        store.contents["16_0_0"] = bytes or nil
        local saved, message = world:serialize()
        assert.is_nil(saved)
        assert.matches(cause, message, 1, true)
        support.raises(cause, world.get, world, { 17, 0, 0 })
      end
      store.contents["16_0_0"] = store.contents["32_0_0"]
      support.raises("another chunk", world.get, world, { 17, 0, 0 })
      store.contents["16_0_0"] = current
      assert.equal("rock", reopened(world):get({ 17, 0, 0 }))
    end)

    it("puts chunks in the store while it opens", function()
      local first_put, recording = nil, support.store()
      function recording:put(key, bytes)
        first_put, self.contents[key] = first_put or key, bytes
        return true
      end
      local whole = mark(support.world(), 1500)
      local budget = whole:stats().memory / 2
      local again = reopened(whole, { memory = budget, store = recording })
      assert.is_true(again:stats().memory <= budget)
      assert.equal("16_0_0", first_put)
      verify_marks(again, 1500)
    end)

    it("opens whole when there is no room and no store", function()
      local again = reopened(mark(support.world(), 300), { memory = 1 })
      assert.matches("no `store`", again:stats().over_budget)
      verify_marks(again, 300)
    end)
  end)

  describe("with a loader", function()
    local world
    before_each(function()
      world = support.world({ load = support.plain })
      assert(world:agent():find({ 0, 0, 0 }, { 40, 0, 0 }))
      world:set({ 3, 5, 3 }, "ice")
    end)

    it("knows which chunks were edited, even after a time without one", function()
      local again = reopened(reopened(world), { load = support.plain, memory = 1 })
      assert.same({ true, false }, { again:loaded({ 3, 5, 3 }), again:loaded({ 40, -1, 0 }) })
      assert.equal("ice", again:get({ 3, 5, 3 }))
    end)

    it("keeps what was loaded when it opens without one", function()
      local again = reopened(world, { memory = 1 })
      assert.same({ "rock", "unloaded" }, { again:get({ 40, -1, 0 }), again:get({ 900, -1, 0 }) })
    end)

    it("loads the rest when it gains one", function()
      local again = reopened(mark(support.world(), 2), { load = support.plain, memory = 1 })
      assert.equal("unloaded", again:background())
      assert.truthy(again:agent():find({ 100, 0, 0 }, { 110, 0, 0 }))
      verify_marks(again, 2)
    end)

    it("leaves out a chunk that is half loaded", function()
      local bytes
      local loading = support.world({
        load = function(self, min)
          self:set(min, "rock")
          bytes = self:serialize()
        end,
      })
      loading:set({ 1, 1, 1 }, "ice")
      assert.is_false(vp.deserialize(bytes):loaded({ 0, 0, 0 }))
    end)
  end)
end)
