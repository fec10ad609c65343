local Game = require("bench.lib.game")
local agents = require("bench.lib.agents")
local measure = require("bench.lib.measure")
local report = require("bench.lib.report")

local NEARLY_ALIKE = { at_most = 1.5 }
local MIXED = { Game.SNOW, Game.CARPET, Game.SLAB, Game.STAIR, Game.SNOW }

local function snow()
  return Game.SNOW
end

-- Patches of a few cells, so that most moves are between two different shapes or near one.
local function mixed(x, z)
  return MIXED[(math.floor(x / 3) * 7 + math.floor(z / 3) * 3) % #MIXED + 1]
end

-- Gives a function that prepares the middle of the land in a fresh world, whose cells are loaded first, and returns the
-- seconds. Every cover gets the same box, whereas a trip's length would depend on what the shapes bar.
local function preparer(game, def)
  local land, min, max = game.land, {}, {}
  for axis = 1, 3 do
    local margin = axis == 2 and 0 or land.size[axis] * 3 / 8
    min[axis], max[axis] = land.min[axis] + margin, land.max[axis] - margin
  end
  return function()
    local world = game:world()
    world:agent({ width = 3, height = 3 }):prepare(min, max)
    local agent = world:agent(def)
    local seconds = measure.cpu(agent.prepare, agent, min, max)
    world:close()
    return seconds
  end
end

local function on_terrain(land)
  local bare, covers = Game.new(land), { { "snow", Game.new(land, snow) }, { "mixed shapes", Game.new(land, mixed) } }
  for _, name in ipairs({ "walker", "villager", "digger" }) do
    for _, cover in ipairs(covers) do
      local ratio = measure.ratio(2, preparer(cover[2], agents[name]), preparer(bare, agents[name]))
      report.figure(("%s, %s: time to prepare over bare land's"):format(name, cover[1]), ratio, NEARLY_ALIKE)
    end
  end
end

return { title = "ground that is covered in shapes", on_terrain = on_terrain }
