-- Random worlds for the specs of a query's options, which are compared with worlds that are really edited.
local check = require("spec.reference.check")
local generate = require("spec.reference.generate")

local yards = {}

yards.WALKER = { can = { "walk", "fall" } }
yards.VILLAGER = { can = { "walk", "fall", "swim", "climb" }, height = 1.8, width = 0.6 }
yards.FLYER = { can = { "fly" }, height = 1 }
yards.DIGGER = { can = { "walk", "fall", "dig" } }
yards.BUILDER = { can = { "walk", "fall", "dig", "build" } }

--- A twin, an agent in both its worlds, and the places where that can stay.
function yards.make(random, def, palette, size)
  local twin = generate.clutter(random, size or { 14, 8, 14 }, palette or generate.CUBES, 0.25)
  local pair, places = twin:agent(def), {}
  local stander = def == yards.FLYER and pair.engine or twin.engine:agent({ height = def.height })
  for i, place in ipairs(stander:places(twin.box[1], twin.box[2])) do
    places[i] = { place.x, place.y, place.z }
  end
  return twin, pair, places
end

--- All that an answer says.
function yards.text(result, reason)
  return (type(result) == "userdata" and check.path_text(result) or tostring(result)) .. " " .. tostring(reason)
end

--- Runs a job to its end, and gives its result.
function yards.by_job(agent, from, goal, options)
  local job = agent:request(from, goal, options)
  repeat
  until agent:world():update(1) == 0
  return job:result()
end

return yards
