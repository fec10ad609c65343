-- Usage: lua_allocations.lua STARVE_LIBRARY. Fails each of Lua's own allocations in turn, within each kind of call.
local support = require("spec.api.support")
local vp = require("voxelpath")

local starve = assert(package.loadlib(arg[1], "starve"))
local FROM, TO, ASIDE = { 4, 0, 4 }, { 20, 0, 4 }, { 8, 0, 9 }
local SKATE = { where = { body = "open", floor = "ice" }, moves = { { by = { 1, 0, 0 }, cost = 1 } } }
local CALLS = {}

function CALLS.find(_, agent)
  local path = assert(agent:find(FROM, TO))
  return path:points(), path:smooth(), path:valid()
end

function CALLS.request(world, agent)
  local job = agent:request(FROM, vp.goal.near(TO, 2), { on_done = tostring })
  support.finish(world)
  return assert(job:result())
end

function CALLS.field(_, agent)
  local field = agent:field({ ASIDE }, { max_cost = 4 })
  field:move({ FROM }, { now = true })
  return assert(field:next({ 5, 0, 4 }))
end

function CALLS.crowd(world, agent)
  local crowd, field = world:crowd(), agent:field({ FROM }, { max_cost = 4 })
  local follower = vp.follower(field, { crowd = crowd })
  crowd:body():move(8, -0.5, 9)
  follower:update(6, -0.5, 4, 0.05)
  crowd:update(0.05)
  assert(follower:update(6, -0.5, 4, 0.05) == "moving")
  return assert(field:path({ 6, 0, 4 }))
end

function CALLS.edit(world)
  assert(world:fill(ASIDE, { 18, 1, 9 }, "ice"))
  assert(world:set_area(ASIDE, ASIDE, { 1 }, { "dirt" }))
  assert(world:get(ASIDE) == "dirt")
end

function CALLS.features(world)
  world:zone(ASIDE, ASIDE, { cost = 2 })
  world:link(ASIDE, TO, { cost = 50 })
  world:obstacle(ASIDE, ASIDE, "rock"):remove()
end

function CALLS.define(world)
  world:material("glass", { solid = true, tags = { "clear" } })
  world:region_type("skate", SKATE)
  return world:agent({ can = { "skate" } })
end

function CALLS.save(world)
  assert(vp.deserialize(assert(world:serialize()))):close()
end

-- Gives whether memory ran out.
local function try(name, nth)
  local world = support.world({ load = support.plain, store = support.store(), memory = 1 })
  local agent = world:agent({ can = { "walk" } })
  world:set({ 8, 5, 9 }, "ice")
  local ran, message, starved = starve(nth, function()
    CALLS[name](world, agent)
  end)
  assert(ran or starved and tostring(message):find("memory"), message)
  CALLS[name](world, agent)
  assert(assert(agent:find(FROM, TO, { exact = true })).cost == 16)
  assert(world:get({ 8, 5, 9 }) == "ice")
  assert(vp.deserialize(world:serialize())):close()
  world:close()
  return starved
end

local failed, faults = 0, 0
for name in pairs(CALLS) do
  for nth = 1, math.huge do
    local ran, starved = pcall(try, name, nth)
    if not ran then
      faults = faults + 1
      print(("%s, allocation %d: %s"):format(name, nth, starved))
    end
    if not starved or faults > 20 then
      break
    end
    failed = failed + 1
  end
end
print(("%d of Lua's allocations failed, %d faults"):format(failed, faults))
os.exit(faults == 0 and failed > 0 and 0 or 1, true)
