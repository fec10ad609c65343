-- The bounds of docs/tick.md, in loads, tiles and updates. An update with no time does one slice.
local support = require("spec.api.support")

local MINER = { can = { "walk", "fall", "dig" } }
local FROM, TO = { 0, 0, 0 }, { 100, 0, 0 }

describe("keeping the tick", function()
  local world, loads

  local function open(options)
    options.load = function(self, min, max)
      loads = loads + 1
      self:fill(min, max, max.y < 0 and "dirt" or "air")
    end
    world, loads = support.world(options), 0
  end

  after_each(function()
    world:close()
  end)

  --- The chunks that an action loads, and the tiles that it builds.
  local function work_of(action)
    local before = loads
    local builds = support.builds_during(world, action)
    return { loads = loads - before, builds = builds }
  end
  local NONE = { loads = 0, builds = 0 }

  local function is_pending(job)
    return select(2, job:result()) == "pending"
  end

  --- Runs a slice, which may load one chunk, and build a tile before and after that.
  local function slice()
    local work = work_of(function()
      world:update(0)
    end)
    assert(work.loads <= 1 and work.builds <= 2, ("%d loads and %d tiles"):format(work.loads, work.builds))
  end

  it("makes an agent, a job and a field with jobs without reading the world", function()
    open({})
    local work = work_of(function()
      local miner = world:agent(MINER)
      assert.is_true(is_pending(miner:request(FROM, TO)))
      local field = miner:field(TO, { jobs = true })
      field:move(FROM, { now = true })
      assert.same({ true, nil, "pending" }, { field:pending(), field:next(FROM) })
    end)
    assert.same(NONE, work)
  end)

  for name, def in pairs({ walker = {}, miner = MINER, flyer = { can = { "fly" } } }) do
    it("loads and builds a little in each slice of a job, for a " .. name, function()
      open({})
      local job = world:agent(def):request(FROM, TO)
      while is_pending(job) do
        slice()
      end
      assert.is_true(job:result():valid() and loads > 10)
    end)
  end

  it("answers a short walk behind 40 miners before any of them", function()
    open({})
    local walker, miner, miners = world:agent(), world:agent(MINER), {}
    for i = 1, 40 do
      miners[i] = miner:request({ i, 0, 0 }, { i + 200, -200, 200 }, { exact = true })
    end
    for _ = 1, 200 do
      slice()
    end
    local from, to = { 0, 0, -200 }, { 10, 0, -200 }
    walker:find(from, to)
    local walk, slices = walker:request(from, to), 0
    while is_pending(walk) do
      slice()
      slices = slices + 1
      -- Trials are measured in time, so the count is higher on a faster machine. One miner takes far more.
      assert.is_true(slices < 5000)
    end
    assert.same({ 11, #miners }, { #walk:result(), world:stats().jobs })
  end)

  it("reads no cell for a path's steps, points and edits", function()
    open({})
    local path = world:agent(MINER):find(FROM, { 20, -3, 0 })
    world:unload({ -32, -32, -32 }, { 64, 32, 32 })
    local work = work_of(function()
      assert.is_true(#path:points() == #path and #path:collapse() < #path and #path:edits() > 0)
      assert.same({ 20, -3.5, 0 }, { path:position(#path) })
      assert.equal(20, (path:step(#path)))
    end)
    assert.same(NONE, work)
    local before = loads
    assert.is_true(path:valid() and loads > before)
  end)

  it("only marks the tiles that an edit, an obstacle or a zone reaches", function()
    open({})
    local agent = world:agent()
    local obstacle = world:obstacle({ 5, 0, 5 }, { 6, 1, 6 }, "rock")
    local zone = world:zone({ 20, 0, 5 }, { 22, 1, 6 }, { cost = 3 })
    local changes = {
      function()
        world:set({ 50, 0, 0 }, "rock")
      end,
      function()
        obstacle:move({ 5, 0, 0 }, { 6, 1, 1 })
      end,
      function()
        zone:move({ 20, 0, 0 }, { 22, 1, 1 })
      end,
    }
    local function find()
      agent:find(FROM, TO)
    end
    find()
    for _, change in ipairs(changes) do
      assert.same(NONE, work_of(change))
      assert.is_true(work_of(find).builds > 0)
    end
  end)

  it("stops storing chunks when the time of an update is up", function()
    local store, puts = support.store(), 0
    local put = store.put
    open({ memory = 1, store = store })
    store.failure = "the disk is full"
    for i = 1, 400 do
      world:set({ 16 * i, 0, 0 }, "rock")
    end
    store.failure = nil
    -- Each put outlasts the time that an update has left.
    function store.put(...)
      local done = os.clock() + 0.002
      repeat
      until os.clock() > done
      puts = puts + 1
      return put(...)
    end
    for _ = 1, 1000 do
      local before = puts
      world:update(0)
      assert.is_true(puts - before <= 1)
      if puts == 3 then
        break
      end
    end
    assert.equal(3, puts)
    store.put = put
  end)
end)
