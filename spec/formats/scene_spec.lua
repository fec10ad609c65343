local scene = require("voxelpath.formats.scene")
local support = require("spec.formats.support")
local vp = require("voxelpath")

local refused = support.refused

local function names(world, min, max)
  local values, palette = world:get_area(min, max)
  for i, value in ipairs(values) do
    values[i] = palette[value]
  end
  return values
end

describe("a scene", function()
  it("gives a world, a box, an agent and a trip", function()
    local world, info = assert(scene.decode(support.SCENE))
    assert.same({ { x = 4, y = -1, z = 7 }, { x = 8, y = 1, z = 8 } }, { info.min, info.max })
    assert.same({ "thick mud", "rock", "water", "dirt" }, names(world, { 6, -1, 7 }, { 7, -1, 8 }))
    assert.same({ "unloaded", "void" }, names(world, { 6, 1, 7 }, { 6, 2, 7 }))
    assert.equal(2 + 5 + 1 + 1, world:agent(info.agent):find(info.start, info.goal).cost)
    assert.same({ 1, 1, 1 }, { #world:zones(), #world:links(), #world:obstacles() })
  end)

  it("reads a side view with its last row lowest", function()
    local world = assert(scene.decode("voxelpath scene 1\nside 3\n.H\n#~\nside 4\nLL\ndd\n"))
    assert.same(
      { "rock", "water", "air", "ladder", "dirt", "dirt", "lava", "lava" },
      names(world, { 0, 0, 3 }, { 1, 1, 4 })
    )
  end)

  it("takes a comment at the end of any line", function()
    local expected = scene.encode(assert(scene.decode(support.SCENE)))
    for _, comment in ipairs({ " -- the door", '\t--a "quote, {and} 1 2 3' }) do
      assert.equal(expected, scene.encode(assert(scene.decode((support.SCENE:gsub("\n", comment .. "\n"))))))
    end
    refused("a comment starts with --", scene.decode((support.SCENE:gsub("goal 8 0 7", "%0 # the door"))))
  end)

  it("keeps two dashes that are part of a name", function()
    local world = assert(scene.decode([[
voxelpath scene 1
key a --a {"tags": ["x \" -- y"]} -- comment
key b "b -- b" {} -- comment
key " c--c {}
background --a
side 0
ab" -- comment
]]))
    assert.same({ "--a", "b -- b", "c--c", "--a" }, names(world, { 0, 0, 0 }, { 3, 0, 0 }))
    assert.same({ 'x " -- y' }, world:materials()["--a"].tags)
  end)

  it("is written back with nothing lost", function()
    local world, info = assert(scene.decode(support.SCENE))
    local text = assert(scene.encode(world, info))
    local copy, copied = assert(scene.decode(text))
    assert.same(names(world, info.min, info.max), names(copy, info.min, info.max))
    assert.same(world:materials(), copy:materials())
    assert.same(world:region_types(), copy:region_types())
    assert.same({ "toll", 50, true }, { copy:zones()[1].name, copy:links()[1].cost, copy:links()[1].both_ways })
    assert.equal(9, copy:agent(copied.agent):find(copied.start, copied.goal).cost)
    assert.equal(text, scene.encode(copy, copied))
  end)

  it("dumps any box, with only what touches it", function()
    local world = vp.world({ materials = { ["mod:stone"] = { solid = true }, unused = {} }, cell_size = 2 })
    world:fill({ -8, 0, 0 }, { 2, 0, 0 }, "mod:stone")
    world:zone({ 20, 0, 0 }, { 30, 0, 0 }, { forbid = true })
    world:region_type("mine", function()
      return { moves = {} }
    end)
    local expected = table.concat({
      "voxelpath scene 1\nmin 0 0 0\nsize 3 2 1\nbackground air\nkey . air",
      'key # mod:stone {"solid": true}',
      "-- The region type mine is a function, and is left out.\ncapability mine",
      "\nlayer 0\n##.\n\nlayer 1\n...\n",
    }, "\n")
    assert.equal(expected, scene.encode(world, { min = { 4, 2, 0 }, max = { 0, 0, 0 } }))
    assert.matches("min %-4 0 0\nsize 6 1 1", scene.encode(world))
    assert.equal("mod:stone", scene.decode(expected, { world = { cell_size = 10 } }):get({ 10, 0, 0 }))
  end)

  it("keeps the materials that its rules name, even outside the box", function()
    local world = vp.world({ materials = { ice = { tags = { "cold" } }, snow = { tags = { "cold" } }, tar = {} } })
    local agent = world:agent({ materials = { cold = { cost = 2 }, tar = { cost = 9 } } })
    local copy = assert(scene.decode(scene.encode(world, { min = { 0, 0, 0 }, max = { 0, 0, 0 }, agent = agent })))
    local kept = copy:materials()
    assert.is_true(kept.ice ~= nil and kept.tar ~= nil and kept.snow == nil)
  end)

  it("takes longer keys when there are many materials", function()
    for _, count in ipairs({ 93, 94, 300 }) do
      local world = vp.world()
      for i = 1, count do
        world:material("m" .. i, { cost = i })
        world:set({ i, 0, 0 }, "m" .. i)
      end
      local copy, info = assert(scene.decode(assert(scene.encode(world))))
      assert.same(names(world, { 1, 0, 0 }, { count, 0, 0 }), names(copy, info.min, info.max))
    end
  end)

  it("names the line of a mistake", function()
    for _, case in ipairs({
      { "scene 1", "scene 2", "s:1: this scene has version '2'" },
      { "voxelpath scene 1", "scene", "s:1: expected 'voxelpath scene 1'" },
      { "min 4 %-1 7", "min 4 -1", "s:3: expected 'min X Y Z'" },
      { "min 4 %-1 7", "min 4 0 7", "s:15: expected 'layer 0', to agree with min" },
      { "min 4 %-1 7", "min 9999999999 -1 7", "s:3: " },
      { "layer 1\n.*", "", "s:4: the rows have the size 5 2 2; the file may be cut" },
      { "background void", "background vacuum", "s:5: " },
      { "background void", "backdrop void", "s:5: 'backdrop void' is no row" },
      { "background void", "background thick mud", "s:5: unexpected 'mud'" },
      { "background void", "#####", "s:5: '#####' is a row before any" },
      { '"cost": 5', '"coast": 5', "s:6: " },
      { '"cost": 5', "cost = 5", "s:6: not JSON" },
      { "key m ", "key - ", "s:6: the key '-' must be" },
      { "material crate", "key m crate", "s:7: the key 'm' is given twice; the first is at s:6" },
      { "material crate", "key cc crate", "s:7: the key 'cc' is not as long" },
      { "material crate [^\n]*", "material crate solid", "s:7: expected fields in JSON" },
      { '"cost": 9', '"cost": -9', "s:8: " },
      { '"max": %[5, 0, 8%]', '"max": 5', 's:9: "max" must be [x, y, z]' },
      { '"material": "crate"', '"material": "box"', "s:11: " },
      { '"swim"', '"swin"', "s:12: " },
      { "##~d#", "##~d", "s:17: this row is 4 long, but the first is 5" },
      { "##~d#", "##~%%#", "s:17: '%' in column 4 is no key" },
      { "layer 0\n%.+\n", "layer 0\n", "s:18: this layer has 1 rows, but needs 2" },
      { "layer 1", "layer 2", "s:21: expected 'layer 1' next" },
      { "layer %-1.*", "", "s: it has no cells" },
    }) do
      refused(case[3], scene.decode(support.SCENE:gsub(case[1], case[2], 1), { name = "s" }))
    end
  end)

  it("refuses more region types than the limit", function()
    local lines = { "voxelpath scene 1", "side 0", "." }
    for i = 1, require("voxelpath.formats").limits.definitions + 1 do
      lines[#lines + 1] = ("region_type t%d {}"):format(i)
    end
    support.refused("(definitions)", scene.decode(table.concat(lines, "\n")))
  end)

  it("refuses a box over the limit before reading it", function()
    local world, far = vp.world({ materials = { rock = {} } }), 2 ^ 30
    refused("the world is empty", scene.encode(world))
    refused("scene_cells", scene.encode(world, { min = { -far, -far, -far }, max = { far, far, far } }))
    world:set({ -far, -far, -far }, "rock")
    world:set({ far, far, far }, "rock")
    refused("without min and max", scene.encode(world))
    support.raises("max", scene.encode, world, { min = { 0, 0, 0 } })
  end)
end)
