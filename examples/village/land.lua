-- From west to east: berries, a chasm, five houses, a yard with trees and a hill of coal, a river, and reeds.
local land = {}

local WEST, EAST, NORTH, DEEP, HIGH = -12, 25, 29, -6, 8

local function build_house(fill, z)
  fill(0, 1, z, 4, 3, z + 4, "default:brick")
  fill(1, 1, z + 1, 3, 3, z + 3, "air")
  fill(0, 4, z, 4, 4, z + 4, "stairs:slab_wood")
  fill(4, 1, z + 2, 4, 1, z + 2, "doors:door_wood_a", 3)
  fill(4, 2, z + 2, 4, 2, z + 2, "doors:hidden", 3)
end

local function build_nature(fill)
  fill(WEST, DEEP, 0, EAST, -1, NORTH, "default:stone")
  fill(WEST, 0, 0, EAST, 0, NORTH, "default:dirt_with_grass")
  fill(WEST, 1, 0, EAST, HIGH, NORTH, "air")
  fill(-7, DEEP + 1, 0, -5, 0, NORTH, "air")
  fill(17, -1, 1, 20, 0, NORTH - 1, "default:water_source")
  for _, z in ipairs({ 0, NORTH }) do
    fill(17, 1, z, 20, 3, z, "default:stonebrick")
  end
  fill(9, 1, 20, 15, 4, 28, "default:stone")
  fill(12, 1, 22, 13, 1, 26, "default:stone_with_coal")
  for z = 2, 11, 3 do
    fill(12, 4, z - 1, 14, 5, z + 1, "default:leaves", 1)
    fill(13, 1, z, 13, 4, z, "default:tree")
    fill(23, 1, z + 7, 23, 1, z + 7, "default:papyrus")
    fill(-11, 1, z + 7, -11, 1, z + 7, "default:blueberry_bush_leaves_with_berries", 1)
  end
end

--- Returns the homes, each with its `hearth`, and the box that villagers keep to.
function land.build(origin)
  local function at(x, y, z)
    return vector.offset(origin, x, y, z)
  end
  local function fill(x1, y1, z1, x2, y2, z2, name, param2)
    local positions = {}
    for z = z1, z2 do
      for y = y1, y2 do
        for x = x1, x2 do
          positions[#positions + 1] = at(x, y, z)
        end
      end
    end
    core.bulk_set_node(positions, { name = name, param2 = param2 })
  end

  local bounds, homes = { at(WEST, DEEP, 0), at(EAST, HIGH, NORTH) }, {}
  core.load_area(bounds[1], bounds[2])
  build_nature(fill)
  for z = 0, 24, 6 do
    build_house(fill, z)
    homes[#homes + 1] = { hearth = at(2, 1, z + 2) }
  end
  return homes, bounds
end

return land
