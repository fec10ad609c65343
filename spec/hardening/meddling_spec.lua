-- Scripts that do anything at all from inside the library's calls to them.
local Random = require("spec.reference.random")
local support = require("spec.api.support")
local vp = require("voxelpath")

local FROM, TO = { 1, 0, 1 }, { 40, 0, 1 }
local EXPECTED = { "closed", "meddler", "yield", "suspended", "limit of", "times in one call", "store:", "cannot" }

local function spot(random)
  return { random:int(0, 40), 0, random:int(16, 28) }
end

local function hold(game, kind, object)
  game[kind][game.random:int(1, 3)] = object or nil
end

local function with(kind, use)
  return function(game, random)
    local object = game[kind][random:int(1, 3)]
    return object and use(object, game, random)
  end
end

-- None of them touches the straight way from FROM to TO.
local ACTS = {
  function(game, random)
    game.world:set(spot(random), random:pick({ "rock", "air", "water", "door" }))
  end,
  function(game, random)
    hold(game, "paths", game.agent:find(spot(random), spot(random), { max_work = 2000 }))
  end,
  function(game, random)
    hold(game, "jobs", game.agent:request(spot(random), spot(random), { on_done = game.meddle, snap = 2 }))
  end,
  function(game, random)
    hold(game, "fields", game.agent:field({ spot(random) }, { max_cost = 10, jobs = random:chance(0.5) }))
  end,
  function(game, random)
    game.agent:nearest(spot(random), 3)
    game.agent:random(spot(random), 5, 1)
    game.agent:spots(spot(random), 3, nil, { reachable = true })
  end,
  function(game, random)
    game.crowd = game.crowd or game.world:crowd()
    local path, at = game.agent:find(spot(random), spot(random), { max_work = 2000 }), spot(random)
    local follower = path and vp.follower(path, { crowd = game.crowd })
    game.crowd:update(0.05)
    return follower and follower:update(at[1], -0.5, at[3], 0.05) and random:chance(0.5) and follower:leave()
  end,
  function(game)
    game.world:update(1)
  end,
  function(game, random)
    game.world:material(random:pick({ "door", "new", "newer" }), { solid = true, door = random:chance(0.5) })
  end,
  function(game, random)
    local moves = { { by = { 1, 0, 0 }, cost = random:int(2, 12) } }
    game.world:region_type("fall", { where = { body = "open", floor = "solid" }, moves = moves })
  end,
  function(game, random)
    game.world:unload(spot(random), spot(random))
  end,
  function(game, random)
    game.world:obstacle(spot(random), spot(random), "rock"):remove()
  end,
  function(game)
    local bytes = game.world:serialize()
    return bytes and assert(vp.deserialize(bytes)):close()
  end,
  function(game, random)
    game.paths, game.jobs, game.fields = {}, {}, {}
    collectgarbage(random:chance(0.2) and "collect" or "step")
  end,
  with("paths", function(path)
    return path:valid() and path:smooth() or path:repair()
  end),
  with("jobs", function(job)
    job:cancel()
  end),
  with("fields", function(field, _, random)
    field:next(spot(random))
  end),
  with("fields", function(field, _, random)
    field:move({ spot(random) }, { now = random:chance(0.5) })
    field:next(spot(random))
  end),
}

local function start(random, threads)
  local game, contents = { random = random, paths = {}, jobs = {}, fields = {}, left = 0, meddled = 0 }, {}
  function game.meddle()
    if game.left == 0 or random:chance(0.7) then
      return
    end
    game.left, game.meddled = game.left - 1, game.meddled + 1
    local lot = random:int(1, 100)
    if lot <= 8 then
      error("the meddler raises")
    elseif lot <= 20 then
      coroutine.yield()
    elseif lot == 21 then
      game.world:close()
      game.closed = true
    else
      random:pick(ACTS)(game, random)
    end
  end
  game.world = support.world({
    threads = threads,
    memory = random:pick({ 1, 2 ^ 24 }),
    load = function(...)
      game.meddle()
      support.plain(...)
      game.meddle()
    end,
    store = {
      get = function(_, key)
        game.meddle()
        return contents[key]
      end,
      put = function(_, key, bytes)
        game.meddle()
        contents[key] = bytes
        return true
      end,
    },
  })
  game.agent = game.world:agent()
  return game
end

local function resume(thread)
  local ran, message = coroutine.resume(thread)
  for _, words in ipairs(EXPECTED) do
    ran = ran or tostring(message):find(words, 1, true) and not tostring(message):find("attempt to [^y]")
  end
  assert(ran, debug.traceback(thread, tostring(message)))
end

local function play(random, threads)
  local game, threads_left = start(random, threads), {}
  for _ = 1, 25 do
    game.left = 3
    local slot, act = random:int(1, 3), random:pick(ACTS)
    if not threads_left[slot] or coroutine.status(threads_left[slot]) == "dead" or random:chance(0.2) then
      threads_left[slot] = coroutine.create(function()
        act(game, random)
      end)
    end
    resume(threads_left[slot])
  end
  game.left = 0
  if not game.closed then
    support.finish(game.world)
    assert.equal(39, assert(game.agent:find(FROM, TO, { exact = true })).cost)
    game.world:close()
  end
  return game.meddled
end

describe("a loader, a store and callbacks that meddle", function()
  for name, threads in pairs({ ["leave a world that answers rightly"] = 0, ["do so with #threads too"] = 2 }) do
    it(name, function()
      local meddled = 0
      Random.rounds(15, function(random)
        meddled = meddled + play(random, threads)
      end)
      assert.is_true(meddled > 0)
    end)
  end
end)
