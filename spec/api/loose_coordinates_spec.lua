local support = require("spec.api.support")

local raises = support.raises

describe("x, y and z given without a table", function()
  local world, agent = support.meadow(8, 8)

  it("are blamed by every query, and not its options", function()
    for _, name in ipairs({ "find", "reachable", "route", "estimate", "request" }) do
      raises("from must be a position, {x, y, z}", agent[name], agent, 0, 1, 0, 5, 1, 5)
      raises("goal must be a position, {x, y, z}", agent[name], agent, { 0, 1, 0 }, 5, 1, 5)
      raises("the options must be a table", agent[name], agent, { 0, 1, 0 }, { 5, 1, 5 }, 7)
    end
    raises("pos must be a position", agent.spots, agent, 0, 1, 0, 5)
    raises("goals must be a table", agent.field, agent, 5, 1, 5)
  end)

  it("are blamed by the world's calls, and not a material or the options", function()
    raises("pos must be a position", world.set, world, 0, 1, 0, "rock")
    for name, what in pairs({ fill = "min", zone = "min", obstacle = "min", link = "from", raycast = "from" }) do
      raises(what .. " must be a position", world[name], world, 0, 1, 0, 5, 1, 5, "rock")
    end
  end)
end)
