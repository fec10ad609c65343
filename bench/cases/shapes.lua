local twins = require("bench.lib.twins")

local SHAPES = {
  slab = { { -0.5, -0.5, -0.5, 0.5, 0, 0.5 } },
  snow = { { -0.5, -0.5, -0.5, 0.5, -0.25, 0.5 } },
  stair = { { -0.5, -0.5, -0.5, 0.5, 0, 0.5 }, { -0.5, 0, 0, 0.5, 0.5, 0.5 } },
  fence = { { -0.125, -0.5, -0.125, 0.125, 1, 0.125 } },
  pane = { { -0.5, -0.5, 0.375, 0.5, 0.5, 0.5 } },
}

local function on_terrain(land)
  twins(land, "%s: time with shapes over time without", function()
    local world, y = land:world(), land.min[2]
    -- One of each is buried in a corner, so that the world really has them.
    for name, boxes in pairs(SHAPES) do
      world:material(name, { solid = true, boxes = boxes })
      world:set({ land.min[1], y, land.min[3] }, name)
      y = y + 1
    end
    return world, {}
  end, function()
    return land:world(), {}
  end)
end

return { title = "full cubes in a world that also has shapes", on_terrain = on_terrain }
