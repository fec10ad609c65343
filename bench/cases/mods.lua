local twins = require("bench.lib.twins")
local vp = require("voxelpath")

-- A walker's `fall` is copied too, and after its `walk`: the order of types decides between moves of equal cost.
local function compare(land, originals, height)
  local copies, names = {}, {}
  for i, original in ipairs(originals) do
    names[i] = "copy" .. i
    -- A function of the mod's own, so that the engine cannot know the definition by its identity.
    copies[names[i]] = function(agent)
      return vp.region_types[original](agent)
    end
  end
  local function maker(can, region_types)
    return function()
      return land:world({ region_types = region_types }), { can = can, height = height }
    end
  end
  twins(land, originals[1] .. ", %s: the copy's time over the original's", maker(names, copies), maker(originals))
end

return {
  title = "a mod's copies of walk and fly, under another name",
  on_terrain = function(land)
    compare(land, { "walk", "fall" }, 2)
    compare(land, { "fly" }, 1)
  end,
}
