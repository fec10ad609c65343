local Body = require("spec.follower.body")
local new_random = require("spec.formats.random")
local terrain = require("bench.terrain")
local vp = require("voxelpath")

describe("a follower on real terrain", function()
  local piece

  setup(function()
    piece = terrain.read(terrain.JUNGLE, { 80, -16, -48 }, { 191, 47, 63 })
    piece.materials.dirt = { solid = true, dig = 1 }
  end)

  -- Sends a box on trips of at least 20 cells, with uneven ticks. Returns how many arrived, and the rest in words.
  local function travel(trips, fields, options, disturb)
    local world = vp.world({ materials = piece.materials, background = "void" })
    world:set_area(piece.min, piece.max, piece.data, piece.palette)
    local agent, random, arrived, failures = world:agent(fields), new_random(trips), 0, {}
    local function place()
      return agent:nearest({ random(piece.min[1], piece.max[1]), random(0, 16), random(piece.min[3], piece.max[3]) }, 8)
    end
    while arrived + #failures < trips do
      local from, to = place(), place()
      local path = from and to and agent:find(from, to, { max_cost = 150, max_work = 2e6 })
      if path and #path > 20 then
        local body = Body.new(world, path:position(1))
        local x, y, z = path:position(#path)
        local follower = vp.follower(path, options)
        local state, reason = body:run(follower, (disturb and 60 or 5) + path.cost, function()
          if options and options.jobs then
            world:update(1000)
          end
          if disturb then
            disturb(body, follower, random)
          end
          return random(20, 90) / 1000
        end)
        if state == "arrived" and body:distance_to(x, y, z) < 1 then
          arrived = arrived + 1
        else
          local trip = ("%d %d %d to %d %d %d"):format(from.x, from.y, from.z, to.x, to.y, to.z)
          failures[#failures + 1] = ("%s: %s %s at %s"):format(trip, state, reason or "", table.concat(body.at, " "))
        end
      end
    end
    world:close()
    return arrived, table.concat(failures, "\n")
  end

  local function at_least(count, arrived, failures)
    assert.is_true(arrived >= count, ("only %d arrived:\n%s"):format(arrived, failures))
  end

  it("brings at least 99% of 500 walkers to their goals", function()
    at_least(495, travel(500, { can = { "walk", "fall" } }))
  end)

  it("does as well for those that also swim, wade and leap", function()
    at_least(99, travel(100, { can = { "walk", "fall", "swim", "wade", "leap" } }))
  end)

  it("does as well along smoothed paths", function()
    at_least(99, travel(100, { can = { "walk", "fall", "swim" } }, { smooth = true }))
  end)

  -- A blow can throw an NPC into a pit, and a block can shut the only way, so not every trip stays possible.
  it("copes with blows and with blocks dropped on the way", function()
    local blows, blocks = 0, 0
    local function disturb(body, follower, random)
      local event, path, step = random(1, 160), follower:path()
      if event == 1 then
        body.velocity, blows = { random(-8, 8), 5, random(-8, 8) }, blows + 1
      elseif event == 2 and step + 8 < #path and body:distance_to(path:position(step + 4)) > 3 then
        local x, y, z = path:step(step + 4)
        body:fill({ x, y, z }, { x, y + 1, z }, "dirt")
        blocks = blocks + 1
      end
    end
    at_least(95, travel(100, { can = { "walk", "fall", "swim" } }, nil, disturb))
    assert.is_true(blows > 100 and blocks > 100)
    at_least(95, travel(100, { can = { "walk", "fall", "swim" } }, { jobs = true }, disturb))
    at_least(19, travel(20, { can = { "walk", "fall", "swim" } }, { jobs = true, smooth = true }, disturb))
    at_least(5, travel(5, { can = { "walk", "fall", "dig", "build" } }, { jobs = true }, disturb))
  end)

  it("brings those with jobs that are told to replan on every tick", function()
    local function replan(_, follower)
      follower:replan()
    end
    at_least(8, travel(8, { can = { "walk", "fall", "swim", "wade", "leap" } }, { jobs = true }, replan))
    at_least(2, travel(2, { can = { "fly" } }, { jobs = true, smooth = true }, replan))
  end)

  it("brings flyers through the trees", function()
    at_least(20, travel(20, { can = { "fly" } }))
    at_least(20, travel(20, { can = { "fly" } }, { smooth = true }))
  end)

  it("brings those that dig and build", function()
    at_least(20, travel(20, { can = { "walk", "fall", "dig", "build" } }))
  end)
end)
