-- Usage: limits.lua [CASE]. Runs each case in a process of its own, under a cap on memory and processor time.
local program = require("spec.program")
local vp = require("voxelpath")

local CAPS = "ulimit -v 1048576 && ulimit -t 20"
local MATERIALS = { stone = { solid = true, dig = 1 }, gold = { solid = true } }
local FAR, RADIUS = 2 ^ 30, vp.limits.radius
local HOME, BELOW = { 0, 0, 0 }, { 0, -40, 0 }
local cases = {}

local function refused(name, action, ...)
  local arguments = { ... }
  cases["refuses " .. name] = function()
    local world = vp.world({ materials = MATERIALS })
    local ran, result, message = pcall(action, world, world:agent(), (table.unpack or unpack)(arguments))
    message = tostring(ran and message or result)
    assert(not (ran and result), "it was allowed")
    assert(message:find("limit") or message:find("from %S+ to %S+") or message:find("cut short"), message)
    assert(world:stats().chunks == 0)
  end
end

for _, name in ipairs({ "fill", "unload", "get_area", "obstacle" }) do
  refused("2^90 cells in " .. name, function(world)
    return world[name](world, { -FAR, -FAR, -FAR }, HOME, name ~= "get_area" and name ~= "unload" and "stone" or nil)
  end)
end
for _, name in ipairs({ "prepare", "places" }) do
  refused("2^90 cells in " .. name, function(_, agent)
    return agent[name](agent, { -FAR, -FAR, -FAR }, HOME)
  end)
end
for _, name in ipairs({ "nearest", "random", "spots" }) do
  refused("a radius of 2^30 in " .. name, function(_, agent)
    return agent[name](agent, HOME, FAR)
  end)
end
refused("a ray of 2^30 cells", function(world)
  return world:raycast(HOME, { FAR, 0, 0 })
end)
refused("a body of 2^30 cells", function(world)
  return world:agent({ width = FAR })
end)
refused("a wide body with every capability", function(world)
  return world:agent({ can = world:capabilities(), width = 16, height = 16 })
end)
refused("a save that claims a billion chunks", function(world)
  local bytes = world:serialize()
  return vp.deserialize(bytes:sub(1, 12) .. "\0\0\0\0\4\0\0\0" .. bytes:sub(21))
end)

-- Endless worlds: a plain of stone under the sky, loaded on demand; and, with no loader, all air and all stone.
local WORLDS = {
  plain = {
    memory = 32 * 2 ^ 20,
    load = function(world, min, max)
      world:fill(min, max, max.y < 0 and "stone" or "air")
    end,
  },
  sky = {},
  rock = { background = "stone" },
}

local function cage(world, x, y, z)
  world:fill({ x - 1, y - 1, z - 1 }, { x + 1, y + 2, z + 1 }, "gold")
  world:fill({ x, y, z }, { x, y + 1, z }, "air")
  return { x, y, z }
end

local function as_job(world, agent, from, goal, options)
  local job = agent:request(from, goal, options)
  repeat
  until world:update(5) == 0
  return job:result()
end

local function many(make)
  local goals = {}
  for i = 1, vp.limits.goals do
    goals[i] = make({ i % 256 * 1000, -5000, math.floor(i / 256) * 1000 })
  end
  return vp.goal.any(goals)
end

-- Each is given the world and the agent, and gives the result and the reason. `ends` lists the endings that are right.
local function endless(name, world_name, can, ends, ask)
  cases[("%s, for %s in the %s"):format(name, can, world_name)] = function()
    local options = WORLDS[world_name]
    options.materials = MATERIALS
    local world = vp.world(options)
    if world_name == "rock" then
      world:fill(HOME, { 0, 1, 0 }, "air")
    end
    local result, reason = ask(world:agent({ can = can == "dig" and { "walk", "dig" } or { can } }), world)
    local ending = type(reason) == "string" and reason or result and "found" or "nothing"
    assert(ends:find(ending, 1, true), ending)
  end
end

for _, setting in ipairs({ { "plain", "walk" }, { "plain", "fly" }, { "sky", "fly" }, { "rock", "dig" } }) do
  local where, can = setting[1], setting[2]
  endless("a sealed goal", where, can, "unreachable", function(agent, world)
    return agent:find(HOME, cage(world, 300, 0, 0))
  end)
  endless("a partial path to a sealed goal", where, can, "unreachable", function(agent, world)
    return agent:find(HOME, cage(world, 300, 0, 0), { partial = true })
  end)
  endless("a goal at the world's end", where, can, "limit", function(agent)
    return agent:find(HOME, { FAR, 0, FAR })
  end)
  endless("reaching the world's end", where, can, "limit", function(agent)
    return agent:reachable(HOME, { FAR, 0, FAR })
  end)
  endless("a material that is nowhere", where, can, "limit bad_goal", function(agent)
    return agent:find(HOME, vp.goal.material("gold", RADIUS))
  end)
  endless("the widest random", where, can, "found", function(agent)
    return agent:random(HOME, RADIUS, 1)
  end)
  endless("the widest field", where, can, "arrived", function(agent)
    return agent:field(vp.goal.near(HOME, 64), { max_cost = vp.limits.path_cost }):next(HOME)
  end)
  endless("the widest spots", where, can, "nothing", function(agent)
    return agent:spots(HOME, vp.limits.spot_radius, { floor = "gold" })[1]
  end)
end

for _, where in ipairs({ "plain", "sky" }) do
  local high = { 0, 5000, 0 }
  endless("the widest nearest", where, "walk", "nothing", function(agent)
    return agent:nearest(high, RADIUS)
  end)
  endless("the widest snap in a job", where, "walk", "bad_start limit", function(agent, world)
    return as_job(world, agent, high, HOME, { snap = RADIUS })
  end)
  endless("the widest snap of the most goals", where, "fly", "found limit bad_goal", function(agent, world)
    world:material("air", { hazard = true })
    world:material("clear", {})
    world:fill(HOME, { 0, 1, 0 }, "clear")
    return agent:find(
      HOME,
      many(function(pos)
        return pos
      end),
      { snap = RADIUS }
    )
  end)
  endless("preparing 2^26 cells", where, "walk", "found", function(agent)
    return agent:prepare({ 0, -128, 0 }, { 511, 127, 511 })
  end)
end

endless("an exact path to a level out of reach", "plain", "walk", "limit", function(agent)
  return agent:find(HOME, vp.goal.level(50), { exact = true })
end)
endless("a job for a level out of reach", "plain", "walk", "limit", function(agent, world)
  return as_job(world, agent, HOME, vp.goal.level(50))
end)
endless("fleeing 2^30 cells", "sky", "fly", "limit", function(agent)
  return agent:find(HOME, vp.goal.away(HOME, FAR))
end)
endless("the widest goal, out of reach", "plain", "walk", "limit bad_goal", function(agent)
  return agent:find(HOME, vp.goal.near({ BELOW[1], BELOW[2] - RADIUS, BELOW[3] }, RADIUS))
end)
endless("the most goals, out of reach", "plain", "walk", "limit bad_goal", function(agent)
  return agent:find(HOME, many(vp.goal.touch))
end)
refused("a field of the most and widest goals", function(_, agent)
  return agent:field(many(function(pos)
    return vp.goal.near(pos, 64)
  end))
end)

local FEATURES = {
  zones = function(world, pos)
    world:zone(pos, pos, { cost = 0.99 })
  end,
  links = function(world, pos)
    world:link(pos, { pos[1], pos[2] + 9, pos[3] })
  end,
  obstacles = function(world, pos)
    world:obstacle(pos, pos, "gold")
  end,
}
for name, add in pairs(FEATURES) do
  endless("an exact path among the most " .. name, "plain", "walk", "found", function(agent, world)
    for i = 1, vp.limits.features do
      add(world, { i % 256 * 2, 0, math.floor(i / 256) * 2 + 1 })
    end
    return agent:find(HOME, { 100, 0, 0 }, { exact = true })
  end)
end

endless("the widest margin from hazards", "sky", "fly", "found", function(_, world)
  world:material("fire", { hazard = true })
  world:set({ 10, 5, 5 }, "fire")
  return world:agent({ can = { "fly" }, hazard_margin = vp.limits.margin }):find(HOME, { 20, 0, 0 })
end)

if cases[arg[1]] then
  cases[arg[1]]()
  print(("%.1f s"):format(os.clock()))
  return
end

local names, failures = {}, 0
for name in pairs(cases) do
  names[#names + 1] = name:find(arg[1] or "") and name or nil
end
table.sort(names)
for _, name in ipairs(names) do
  local code, output, messages = program.run({ "sh", "-c", CAPS .. ' && exec "$@"', "sh", program.LUA, arg[0], name })
  failures = failures + (code == 0 and 0 or 1)
  print(("%-6s %s: %s"):format(code == 0 and "ok" or "FAILED", name, (output .. messages):match("[^\n]*")))
  io.stdout:flush()
end
print(("%d cases, %d failed"):format(#names, failures))
os.exit(failures == 0 and names[1] and 0 or 1)
