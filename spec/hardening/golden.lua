-- Usage: golden.lua [portable] [threads] [check]. Prints one hash of many paths, which must be the same everywhere.
-- With `check`, it fails unless that is the hash in golden.txt.
local Random = require("spec.reference.random")
local generate = require("spec.reference.generate")
local vp = require("voxelpath")

local AGENTS = {
  { can = { "walk", "fall" } },
  { can = { "walk", "fall", "wade", "swim", "dive", "climb", "door", "leap" }, height = 1.8, hazard_margin = 1 },
  { can = { "walk", "fall", "swim" }, width = 2 },
  { can = { "fly", "dive" }, height = 1 },
  { can = { "crawl" }, height = 0.5 },
  { can = { "walk", "fall", "dig" } },
  { can = { "walk", "fall", "build" } },
}
local LANDS = {
  { { 72, 24, 72 }, generate.CUBES, trips = 30 },
  { { 40, 16, 40 }, generate.PRICED, trips = 12 },
  { { 20, 12, 20 }, generate.SHAPES, trips = 12 },
  { { 280, 16, 40 }, generate.CUBES, trips = 16, agents = 3 },
}

local flags = {}
for _, word in ipairs(arg) do
  flags[word] = true
end

-- Two sums whose products fit a double.
local first, second, paths = 0, 0, 0
local function digest(text)
  for i = 1, #text do
    first, second = (first * 65599 + text:byte(i)) % 4294967291, (second * 92821 + text:byte(i)) % 4294967279
  end
end

local function digest_points(points)
  for _, point in ipairs(points) do
    digest(("%.4f %.4f %.4f %s;"):format(point.x + 0.0, point.y + 0.0, point.z + 0.0, point.action))
  end
end

local function digest_answer(path, reason)
  digest(path and ("%.4f"):format(path.cost) or reason == "bad_start" and reason or "no way")
  if path then
    paths = paths + 1
    digest_points(path:points())
    digest_points(path:edits())
    digest_points(path:smooth())
  end
end

local function digest_trips(world, agent, random, box, count)
  local answers, jobs = {}, {}
  for i = 1, count do
    local from, to = random:cell(box), random:cell(box)
    local goal = i % 5 == 0 and vp.goal.near(to, 4) or to
    local options = { snap = 12, exact = i % 6 == 0, partial = i % 4 == 0 }
    if flags.threads then
      jobs[i] = agent:request(from, goal, options)
    else
      answers[i] = { agent:find(from, goal, options) }
    end
  end
  repeat
  until world:update(10) == 0
  for i = 1, count do
    local answer = answers[i] or { jobs[i]:result() }
    digest_answer(answer[1], answer[2])
  end
end

for seed, land in ipairs(LANDS) do
  local random = Random.new(seed)
  local twin = generate.landscape(random, land[1], land[2])
  twin.options.portable, twin.options.threads = flags.portable, flags.threads and 2
  local world = twin:fresh()
  for i = 1, land.agents or #AGENTS do
    digest_trips(world, world:agent(AGENTS[i]), random, twin.box, land.trips)
  end
  world:close()
end
assert(paths > 200, paths)
local hash = ("%010.0f-%010.0f of %d paths"):format(first, second, paths)
print(hash)
if flags.check then
  local recorded = io.lines("spec/hardening/golden.txt")():match("[^\r]*")
  assert(hash == recorded, "the recorded hash is " .. recorded)
end
