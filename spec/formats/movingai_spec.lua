local movingai = require("voxelpath.formats.movingai")
local support = require("spec.formats.support")

local refused = support.refused

local function cost(world, info, from, to)
  return assert(world:agent(info.agent):find(from, to, { exact = true })).cost
end

describe("a Moving AI map", function()
  it("is walked by the benchmark's rules in two dimensions", function()
    local world, info = assert(movingai.decode(support.MAP))
    assert.near(1 + 2 + 3 + 2 + 1, cost(world, info, { 1, 1, 0 }, { 4, 1, 0 }), 0.01)
    assert.equal("void", world:get({ 5, 1, 0 }))
    assert.equal("type octile\nheight 3\nwidth 5\nmap\n..@..\n.@@.@\n.....\n", movingai.encode_map(world))
    local part = movingai.encode_map(world, { min = { 2, 0, 1 }, max = { 5, 0, 1 } })
    assert.equal("type octile\nheight 1\nwidth 4\nmap\n@.@@\n", part)
  end)

  it("is flown by the benchmark's rules in three", function()
    local world, info = assert(movingai.decode(support.VOXELS))
    assert.near(2 + 2 * math.sqrt(2), cost(world, info, { 0, 1, 0 }, { 2, 1, 0 }), 0.01)
    assert.equal(support.VOXELS, movingai.encode_3dmap(world))
    assert.equal("voxel 2 1 1\n0 0 0\n", movingai.encode_3dmap(world, { min = { 1, 1, 1 }, max = { 2, 1, 1 } }))
  end)

  it("names the line of a mistake", function()
    for _, case in ipairs({
      { support.MAP, "octile", "tile", "m:1: expected 'type octile' or 'voxel X Y Z'" },
      { support.MAP, ".*", " ", "m: it is empty" },
      { support.MAP, "height 3", "height 0", "m:2: the height must be at least 1" },
      { support.MAP, "width 5", "width five", "m:3: expected 'height H'" },
      { support.MAP, "map\n.*", "", "m: it ends before the line 'map'" },
      { support.MAP, "TO", "Tx", "m:6: 'x' in column 3" },
      { support.MAP, "TO", "T", "m:6: this row has 4 cells, but the width is 5" },
      { support.MAP, "height 3", "height 2", "m:7: more rows than the height, 2" },
      { support.MAP, "height 3", "height 4", "m: it ends after 3 rows" },
      { support.VOXELS, "1 2 0", "1 2", "m:4: expected a cell as 'x y z'" },
      { support.VOXELS, "1 2 0", "1 3 0", "m:4: '1 3 0' is outside the box of 4 by 3 by 2" },
      { support.MAP, "width 5", "width " .. ("9"):rep(400), "m:3: the width is over the limit of 8192 (map_side)" },
      { support.VOXELS, "4 3 2", "8000 8000 8000", "m:1: the box is over the limit of 1073741824 (map_cells)" },
    }) do
      refused(case[4], movingai.decode(case[1]:gsub(case[2], case[3], 1), { name = "m" }))
    end
  end)

  it("gives the published costs on a public map", function()
    local name = "../shared/public/grid2d/den520d.map"
    local found, bytes = pcall(support.read, name)
    if not found then
      pending("the public maps are not beside the project")
    end
    local world, info = assert(movingai.decode(bytes))
    local count = 0
    for x1, z1, x2, z2, best in support.read(name .. ".scen"):gmatch("(%d+)%s(%d+)%s(%d+)%s(%d+)%s([%d.]+)%s*\n") do
      count = count + 1
      if count % 100 == 0 then
        assert.near(best + 0, cost(world, info, { x1 + 0, 1, z1 + 0 }, { x2 + 0, 1, z2 + 0 }), 0.02 + best / 1000)
      end
    end
    assert.is_true(count > 500)
  end)
end)
