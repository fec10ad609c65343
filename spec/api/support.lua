-- Small worlds and assertions that the API's specs share.
local assert = require("luassert")
local vp = require("voxelpath")

local support = {}

support.MATERIALS = {
  rock = { solid = true },
  dirt = { solid = true, dig = 1 },
  ice = { solid = true, tags = { "slippery" } },
  water = { liquid = true },
  lava = { liquid = true, hazard = true },
  door = { solid = true, door = true },
}

--- Whether a coroutine can yield through pcall.
support.YIELDS_THROUGH_PCALL = coroutine.wrap(function()
  return (pcall(coroutine.yield, true))
end)()

function support.world(options)
  local all = { materials = support.MATERIALS }
  for key, value in pairs(options or {}) do
    all[key] = value
  end
  return vp.world(all)
end

--- A rock floor at y = 0 under four cells of air, from the origin to (length, width), with void all around.
function support.meadow(length, width, options)
  options = options or {}
  options.background = "void"
  local world = support.world(options)
  world:fill({ 0, 0, 0 }, { length, 0, width }, "rock")
  world:fill({ 0, 1, 0 }, { length, 4, width }, "air")
  return world, world:agent()
end

function support.wall(world, x, z1, z2, name)
  world:fill({ x, 1, z1 }, { x, 4, z2 }, name or "rock")
end

--- A loader of endless rock below y = 0.
function support.plain(world, min, max)
  world:fill(min, max, max.y < 0 and "rock" or "air")
end

--- A store in a table. While `failure` is set, put fails with it.
function support.store()
  local store = { contents = {} }
  function store:get(key)
    return self.contents[key]
  end
  function store:put(key, bytes)
    if self.failure then
      return nil, self.failure
    end
    self.contents[key] = bytes
    return true
  end
  return store
end

function support.last(path)
  local x, y, z = path:step(#path)
  return { x, y, z }
end

function support.finish(world)
  for _ = 1, 100000 do
    if world:update(1) == 0 then
      return
    end
  end
  error("the jobs never ended")
end

--- The count of tiles that an action builds.
function support.builds_during(world, action)
  local before = world:stats().chunk_builds
  action()
  return world:stats().chunk_builds - before
end

function support.collect()
  for _ = 1, 3 do
    collectgarbage()
  end
end

--- Asserts that a call raises an error that holds this text.
function support.raises(text, call, ...)
  local ran, message = pcall(call, ...)
  assert(not ran, "no error was raised; wanted one with: " .. text)
  assert(tostring(message):find(text, 1, true), ("wanted an error with: %s\ngot: %s"):format(text, tostring(message)))
end

--- The bytes of Lua garbage that a thousand calls make, with the compiler off.
function support.garbage(call)
  local compiling = jit and jit.status()
  if compiling then
    jit.off()
    jit.flush() -- or traces that exist would still be extended
  end
  collectgarbage()
  collectgarbage("stop")
  call()
  local before = collectgarbage("count")
  for _ = 1, 1000 do
    call()
  end
  local bytes = (collectgarbage("count") - before) * 1024
  collectgarbage("restart")
  if compiling then
    jit.on()
  end
  return bytes
end

--- Leaves garbage whose finalizer is this function.
function support.on_collect(finalizer)
  if newproxy then
    getmetatable(newproxy(true)).__gc = finalizer
  else
    setmetatable({}, { __gc = finalizer })
  end
end

return support
