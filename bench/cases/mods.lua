local twins = require("bench.lib.twins")
local vp = require("voxelpath")

local function compare(land, original, height, companion)
  local function maker(name, region_types)
    return function()
      return land:world({ region_types = region_types }), { can = { name, companion }, height = height }
    end
  end
  -- A function of the mod's own, so that the engine cannot know the definition by its identity.
  local function copy(agent)
    return vp.region_types[original](agent)
  end
  twins(land, original .. ", %s: the copy's time over the original's", maker("copy", { copy = copy }), maker(original))
end

return {
  title = "a mod's copies of walk and fly, under another name",
  on_terrain = function(land)
    compare(land, "walk", 2, "fall")
    compare(land, "fly", 1)
  end,
}
