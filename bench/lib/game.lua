-- A terrain as a game has it: brought in by a loader under a budget, edited all the time, perhaps covered in shapes.
local Land = require("bench.lib.land")
local ffi = require("ffi")
local measure = require("bench.lib.measure")
local report = require("bench.lib.report")
local vp = require("voxelpath")

local BUDGET = 64 * 2 ^ 20
local LASTING_EDITS, TRIPS_TO_AN_EDIT = 50, 4

local Game = {}
Game.__index = Game

Game.WALKER = { height = 1.75 }

-- The values of cells that no terrain uses.
Game.SNOW, Game.CARPET, Game.SLAB, Game.STAIR = 255, 254, 253, 252
local SHAPES = {
  [Game.SNOW] = { "snow", { { -0.5, -0.5, -0.5, 0.5, -0.25, 0.5 } } },
  [Game.CARPET] = { "carpet", { { -0.5, -0.5, -0.5, 0.5, -0.4375, 0.5 } } },
  [Game.SLAB] = { "slab", { { -0.5, -0.5, -0.5, 0.5, 0, 0.5 } } },
  [Game.STAIR] = { "stair", { { -0.5, -0.5, -0.5, 0.5, 0, 0.5 }, { -0.5, 0, 0, 0.5, 0.5, 0.5 } } },
}

-- A string for each chunk, so that the loader does as little as a loader can.
local function cut_into_chunks(land, data)
  local chunks, buffer, bytes = {}, ffi.new("uint8_t[4096]"), ffi.cast("const uint8_t *", data)
  local width, height = land.size[1], land.size[2]
  for z = 0, land.size[3] - 1, 16 do
    for y = 0, height - 1, 16 do
      for x = 0, width - 1, 16 do
        for row = 0, 255 do
          ffi.copy(buffer + 16 * row, bytes + x + width * (y + row % 16 + height * (z + math.floor(row / 16))), 16)
        end
        chunks[x + width * (y + height * z)] = ffi.string(buffer, 4096)
      end
    end
  end
  return chunks
end

-- `cover(x, z)`, if given, says which shape lies on the ground there.
function Game.new(land, cover)
  local game = setmetatable({ land = land, materials = {}, palette = {} }, Game)
  for value, name in pairs(land.palette) do
    game.palette[value], game.materials[name] = name, land.materials[name]
  end
  for value, shape in pairs(SHAPES) do
    game.palette[value], game.materials[shape[1]] = shape[1], { solid = true, dig = 0.5, boxes = shape[2] }
  end
  game.chunks = cut_into_chunks(land, cover and land:covered_with(cover) or land.data)
  return game
end

-- A world in which nothing is loaded yet.
function Game:world(threads)
  local land = self.land
  local function load(world, min, max)
    local x, y, z = min.x - land.min[1], min.y - land.min[2], min.z - land.min[3]
    if math.min(x, y, z) < 0 or x >= land.size[1] or y >= land.size[2] or z >= land.size[3] then
      world:fill(min, max, "void")
    else
      world:set_area(min, max, self.chunks[x + land.size[1] * (y + land.size[2] * z)], self.palette)
    end
  end
  return vp.world({ materials = self.materials, load = load, memory = BUDGET, threads = threads })
end

-- An agent that has been used on other trips, and is not prepared.
function Game:warm(world, def)
  local agent = world:agent(def)
  self.warm_up = self.warm_up or self.land:trips(200, 300)
  measure.each(measure.finder(agent), self.warm_up)
  return agent
end

local function area_of(pos)
  return math.floor(pos[1] / 32) .. " " .. math.floor(pos[3] / 32)
end

-- Gives a function that puts a block on the ground near a place, and takes away the one from many calls before.
function Game:editor(world)
  local land, by_area, made, count = self.land, {}, {}, 0
  for i = 1, #land.mainland, 7 do
    local pos = land:position(land.mainland[i])
    by_area[area_of(pos)] = by_area[area_of(pos)] or {}
    table.insert(by_area[area_of(pos)], pos)
  end
  return function(place)
    count = count + 1
    local old, choices = made[count - LASTING_EDITS], by_area[area_of(place)]
    if old then
      world:set(old.pos, old.was)
    end
    local pos = choices and choices[math.random(#choices)]
    local was = pos and world:get(pos)
    -- A cell that is not loaded could not be put back as it was.
    if was and was ~= Land.STONE and was ~= "unloaded" then
      made[count] = { pos = pos, was = was }
      world:set(pos, Land.STONE)
    end
  end
end

-- Times the trips, with an edit near the start of every few. Gives the total seconds and the longest call. Each
-- answer is checked at once, off the clock. `options(trip)` is optional.
function Game.under_edits(agent, edit, trips, options)
  local total, longest = 0, 0
  for i, trip in ipairs(trips) do
    local own = options and options(trip)
    local find = measure.finder(agent, own)
    local seconds = measure.cpu(function()
      if i % TRIPS_TO_AN_EDIT == 0 then
        edit(trip.from)
      end
      find(trip)
    end)
    total, longest = total + seconds, math.max(longest, seconds)
    if trip.path and not trip.path:valid() then
      report.trip_fault("a broken path", trip)
    elseif not trip.path or trip.path.partial then
      local best = agent:find(trip.from, trip.to, { exact = true })
      if best and best.cost <= (own and own.max_cost or math.huge) then
        report.trip_fault("no whole path, but exact finds one", trip)
      end
    end
  end
  return total, longest
end

-- One trip each in worlds where nothing is loaded. Gives the total seconds.
function Game:first_queries(def, trips)
  local total = 0
  for _, trip in ipairs(trips) do
    local world = self:world()
    total = total + measure.cpu(measure.finder(world:agent(def)), trip)
    world:close()
  end
  return total
end

-- The mean of the default path's cost over the cheapest.
function Game.cost_over_exact(agent, trips)
  local ratios = {}
  for _, trip in ipairs(trips) do
    local quick, best = agent:find(trip.from, trip.to), agent:find(trip.from, trip.to, { exact = true })
    if (quick == nil) ~= (best == nil) then
      report.fault("exact disagrees about a trip from %s", table.concat(trip.from, ","))
    end
    ratios[#ratios + 1] = quick and best and quick.cost / best.cost or nil
  end
  return measure.mean(ratios)
end

return Game
