local formats = require("voxelpath.formats")
local scene = require("voxelpath.formats.scene")
local support = require("spec.formats.support")
local vp = require("voxelpath")

local refused, temporary = support.refused, support.temporary

describe("formats.open and formats.save", function()
  after_each(support.clean)

  for format, sample in pairs({ scene = support.SCENE, map = support.MAP, ["3dmap"] = support.VOXELS }) do
    it("open a " .. format .. " by its contents, however it was saved", function()
      local expected = scene.encode(assert(formats.open(temporary(".txt", sample))))
      for variant, bytes in pairs(support.variants(sample)) do
        local world, info = assert(formats.open(temporary(".txt", bytes)))
        assert.equal(format, info.format)
        assert.equal(expected, scene.encode(world, info), variant)
      end
    end)
  end

  it("carry a map through the other formats and back", function()
    local world, info = assert(formats.open(temporary(".map", support.MAP)))
    for _, step in ipairs({ { ".scene", "scene" }, { ".any", "world" }, { ".3DMAP", "3dmap" }, { ".map", "map" } }) do
      local file = temporary(step[1], "to be replaced")
      assert.is_true(formats.save(world, file, { agent = info.agent }))
      world, info = assert(formats.open(file))
      assert.equal(step[2], info.format)
    end
    local file = temporary(".txt")
    assert.is_true(formats.save(world, file, { format = "map" }))
    assert.equal("type octile\nheight 3\nwidth 5\nmap\n..@..\n.@@.@\n.....\n", support.read(file))
  end)

  it("pass options on to the world", function()
    local world, info = assert(formats.open(temporary(".map", support.MAP), { world = { cell_size = 4 } }))
    assert.same({ x = 16, y = 8, z = 8 }, info.max)
    assert.equal("wall", world:get({ 8, 4, 0 }))
    support.raises("colour", formats.open, temporary(".map", support.MAP), { world = { colour = 1 } })
  end)

  it("name the file in a refusal", function()
    local file = temporary(".map", "title\n" .. support.MAP)
    refused(file .. ":1: expected 'type octile'", formats.open(file))
    refused(file .. ":1: expected 'voxelpath scene 1'", formats.open(file, { format = "scene" }))
    refused(file, formats.open(file, { format = "world" }))
    refused("cannot be opened", formats.open(file .. ".absent"))
    support.raises("format must be", formats.open, file, { format = "png" })
  end)

  it("say what a foreign file is, and what they read", function()
    local scenario = "version 1\n0\troom.map\t4\t3\t0\t0\t3\t2\t5\n"
    for _, case in ipairs({
      { ".map.gz", "\31\139\8\0\0\0\0\0\0\3", "a gzip archive; unpack it" },
      { ".map", "\31\139\8\0\0\0\0\0\0\3", "a gzip archive; unpack it" },
      { ".zip", "PK\3\4\20\0", "a zip archive" },
      { ".xz", "\2537zXZ\0\0", "an xz archive" },
      { ".mts", "MTSM\0\4\0\1\0\1\0\1", "a Luanti schematic" },
      { ".sqlite", "SQLite format 3\0", "an SQLite database" },
      { ".txt", scenario, "a Moving AI scenario" },
      { ".map.scen", support.variants(scenario)["UTF-16LE"], "a Moving AI scenario" },
      { ".3dscen", "\n" .. scenario, "a Moving AI scenario" },
      { ".json", support.PACK, "JSON, which has no cells; load a rule pack with" },
    }) do
      local file = temporary(case[1], case[2])
      refused(file .. ": it is " .. case[3], formats.open(file))
      refused("reads its own saved worlds and scenes, and Moving AI .map and .3dmap", formats.open(file))
      refused("not a voxelpath save: it is " .. case[3], vp.open(file))
    end
    refused("not a voxelpath save, a scene or a map. voxelpath reads", formats.open(temporary(".txt", "hello")))
    refused("it is empty", formats.open(temporary(".vxp", "")))
  end)

  it("go by the contents when the name is that of another format", function()
    for _, extension in ipairs({ ".map", ".gz", ".json" }) do
      assert.equal("world", select(2, formats.open(temporary(extension, vp.world():serialize()))).format)
    end
    assert.equal("scene", select(2, formats.open(temporary(".scen", "--a bug\n" .. support.SCENE))).format)
    refused("changed in transfer", formats.open(temporary(".vxp", (vp.world():serialize():gsub("\r\n", "\n")))))
  end)

  it("refuse a file over the limit", function()
    local file = temporary(".map")
    local handle = assert(io.open(file, "wb"))
    handle:seek("set", formats.limits.text_bytes)
    handle:write(".")
    handle:close()
    refused("text_bytes", formats.open(file))
  end)

  it("keep the old file when the new one cannot be written", function()
    local file, open = temporary(".map", support.MAP), io.open
    local world = assert(formats.open(file))
    local full_disk = stub(io, "open", function(name, mode)
      local handle = open(name, mode)
      return {
        write = function()
          return true
        end,
        close = function()
          handle:close()
          return nil, "No space left on device"
        end,
      }
    end)
    local saved, problem = formats.save(world, file)
    full_disk:revert()
    refused("No space left on device", saved, problem)
    assert.equal(support.MAP, support.read(file))
    assert.is_nil((io.open(file .. ".saving")))
  end)
end)
