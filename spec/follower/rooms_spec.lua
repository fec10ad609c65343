local Random = require("spec.reference.random")
local rooms = require("spec.follower.rooms")
local vp = require("voxelpath")

-- The villages are VoxeLibre's, and not ours to ship.
local FOLDER = os.getenv("VP_VILLAGES") or "../shared/public/villages"

local function tally()
  return { trips = 0, failures = {} }
end

local function try_trip(result, agent, from, to, label)
  local path = agent:find(from, to)
  if path and #path > 1 and not rooms.starts_in_door(path) then
    local failure = rooms.failure(path)
    result.trips = result.trips + 1
    result.failures[#result.failures + 1] = failure and label .. ": " .. failure or nil
  end
end

local function expect_arrivals(result, least_trips)
  assert.is_true(result.trips >= least_trips, "only " .. result.trips .. " trips")
  local text = ("%d of %d fail:\n%s"):format(#result.failures, result.trips, table.concat(result.failures, "\n"))
  assert.is_true(#result.failures <= 0.005 * result.trips, text)
end

describe("a body that collides with the real boxes", function()
  it("arrives on 99.5% of paths through random rooms", function()
    local result = tally()
    Random.rounds(40, function(random, seed)
      local world, min, max = rooms.random(random)
      for i, def in ipairs(rooms.AGENTS) do
        local agent = world:agent(def)
        local places = agent:places(min, max)
        for _ = 1, 6 do
          try_trip(result, agent, random:pick(places), random:pick(places), ("seed %d, agent %d"):format(seed, i))
        end
      end
      world:close()
    end)
    expect_arrivals(result, os.getenv("VP_ROUNDS") and 0 or 600)
  end)

  for _, name in ipairs({ "plains", "snow" }) do
    local title, world =
      ("arrives on 99.5%% of paths through the %s village"):format(name), vp.open(FOLDER .. "/" .. name .. ".vxp")
    if not world then
      pending(title .. " (needs VP_VILLAGES to name a folder of saved villages)")
    else
      it(title, function()
        local result, agent, places = tally(), rooms.villager(world)
        Random.rounds(1, function(random)
          for _ = 1, 400 do
            local from, to = rooms.pair_within(random, places, 24)
            try_trip(result, agent, from, to, name)
          end
        end)
        expect_arrivals(result, 200)
        world:close()
      end)
    end
  end
end)
