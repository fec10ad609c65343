local install = require("voxelpath.luanti.install")
local lfs = require("lfs")
local program = require("spec.program")
local stand_in = require("spec.luanti.stand_in")

local function remove(path)
  if lfs.symlinkattributes(path, "mode") == "directory" then
    for entry in lfs.dir(path) do
      if entry ~= "." and entry ~= ".." then
        remove(path .. "/" .. entry)
      end
    end
  end
  os.remove(path)
end

local write = program.write

describe("the Luanti mod's installer", function()
  local root

  before_each(function()
    root = os.tmpname()
    os.remove(root)
    assert(lfs.mkdir(root))
  end)

  after_each(function()
    remove(root)
  end)

  it("asks for a folder", function()
    assert.matches("name the folder", select(2, install.install("")))
  end)

  if _VERSION ~= "Lua 5.1" then
    it("refuses a library that Luanti's Lua could not load", function()
      assert.matches("--lua-version=5.1", select(2, install.install(root)), 1, true)
      assert.is_nil(lfs.attributes(root .. "/voxelpath"))
    end)
    return
  end

  local function expect_it_to_start(folder)
    local engine = stand_in.new()
    finally(engine.remove)
    function engine.core.request_insecure_environment()
      return _G
    end
    dofile(folder .. "/init.lua")
    engine.run()
    engine.write({ x = 0, y = 0, z = 0 }, { name = "game:stone" })
    assert.same({ x = 0, y = 1, z = 0 }, _G.voxelpath.agent():nearest({ 0, 3, 0 }, 4))
    assert.not_equal(require("voxelpath").world, _G.voxelpath.world)
  end

  it("writes a mod that needs no file but its init.lua and the C library", function()
    local dir = root .. "/my mods/it's $HOME"
    local report = assert(install.install(dir .. "/"))
    assert.same({ dir .. "/voxelpath", dir .. "/pathfinder" }, report.mods)
    assert.matches("secure.trusted_mods = voxelpath", report.text, 1, true)

    expect_it_to_start(dir .. "/voxelpath")
  end)

  it("writes a self-contained mod, which runs wherever it is moved to", function()
    assert(install.install(root .. "/here", { self_contained = true }))
    assert(os.rename(root .. "/here/voxelpath", root .. "/it's there"))
    assert.is_nil(program.read(root .. "/it's there/init.lua"):find("/voxelpath/core.so", 1, true))
    expect_it_to_start(root .. "/it's there")
    assert(os.remove(root .. "/it's there/core.so"))
    assert(os.rename(root .. "/it's there", root .. "/elsewhere"))
    assert.error_matches(function()
      dofile(root .. "/elsewhere/init.lua")
    end, "elsewhere/core.so.*install%-mod %-%-self%-contained")
  end)

  it("takes the library out again when it writes the usual mod over that", function()
    assert(install.install(root, { self_contained = true }))
    assert(install.install(root))
    assert.is_nil(lfs.attributes(root .. "/voxelpath/core.so"))
  end)

  it("renews its own mods, and leaves another mod named pathfinder alone", function()
    assert(install.install(root))
    assert.equal(2, #install.install(root).mods)
    write(root .. "/pathfinder/init.lua", "-- mine")
    local report = assert(install.install(root))
    assert.same({ root .. "/voxelpath" }, report.mods)
    assert.matches("Left .*/pathfinder alone", report.text)
    assert.equal(#"-- mine", lfs.attributes(root .. "/pathfinder/init.lua", "size"))
  end)

  it("does not replace another mod named voxelpath", function()
    assert(lfs.mkdir(root .. "/voxelpath"))
    write(root .. "/voxelpath/init.lua", "-- mine")
    assert.matches("did not write", select(2, install.install(root)))
    assert.equal(#"-- mine", lfs.attributes(root .. "/voxelpath/init.lua", "size"))
  end)

  it("names a folder that it cannot make", function()
    write(root .. "/file", "")
    assert.matches(
      "cannot make the folder " .. root .. "/file",
      select(2, install.install(root .. "/file/mods")),
      1,
      true
    )
  end)
end)
