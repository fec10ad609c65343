-- Specs that only Windows can run. They use the installed rock, and start the command through cmd.
local lfs = require("lfs")
local program = require("spec.program")
local support = require("spec.api.support")
local vp = require("voxelpath")

local COMMAND = assert(package.searchpath("voxelpath.cli", package.path)):gsub("init%.lua$", "voxelpath")
local MAP = "type octile\r\nheight 1\r\nwidth 4\r\nmap\r\n....\r\n"

describe("on Windows", function()
  local folder

  --- Gives all that the command printed.
  local function run(arguments, expected_code)
    local log = folder .. "\\log.txt"
    -- cmd takes off the outermost quotes.
    local code = os.execute(('""%s" "%s" %s >"%s" 2>&1"'):format(arg[-1], COMMAND, arguments, log))
    local output = program.read(log)
    assert.equal(expected_code or 0, code, output)
    return output
  end

  local function quoted(name)
    return ('"%s\\%s"'):format(folder, name)
  end

  local count = 0
  before_each(function()
    count = count + 1
    folder = ("%s\\my maps %d"):format(lfs.currentdir(), count)
    assert.matches("^%a:\\", folder)
    assert(lfs.mkdir(folder))
    program.write(folder .. "\\strip.map", MAP)
  end)

  it("a second save replaces the first", function()
    local world, file = support.world(), folder .. "\\world.vxp"
    for _, name in ipairs({ "rock", "ice" }) do
      world:set({ 0, 0, 0 }, name)
      assert.is_true(world:save(file))
      assert.equal(name, assert(vp.open(file)):get({ 0, 0, 0 }))
    end
    assert.is_nil(lfs.attributes(file .. ".replaced") or lfs.attributes(file .. ".saving"))
  end)

  it("a store replaces its chunks", function()
    local world = support.world({ memory = 1, store = vp.directory_store(folder .. "\\") })
    for _, name in ipairs({ "rock", "ice" }) do
      assert.is_true(world:set({ 0, 0, 0 }, name))
      assert.equal(name, world:get({ 0, 0, 0 }))
    end
    assert.equal("file", lfs.attributes(folder .. "\\0_0_0.chunk", "mode"))
  end)

  it("an error names the caller's line, and none of the library's", function()
    local _, message = pcall(function()
      support.world():set({ 0, 0, 0 }, "granite")
    end)
    assert.matches("windows%.lua:%d+: .*granite", message)
  end)

  it("the command converts, finds and draws, over its earlier files", function()
    for _ = 1, 2 do
      run(("convert %s %s"):format(quoted("strip.map"), quoted("strip.vxp")))
      run(("view %s"):format(quoted("strip.map")))
    end
    assert.matches("cost 3.00, 4 steps", run(("path %s --from 0,1,0 --to 3,1,0"):format(quoted("strip.vxp"))), 1, true)
    assert.matches('"title":"strip.map"', program.read(folder .. "\\strip.map.html"), 1, true)
  end)

  it("the command knows its input by another name", function()
    assert.matches("also an input", run(("view %s -o %s"):format(quoted("strip.map"), quoted(".\\STRIP.map")), 2))
    assert.equal(MAP, program.read(folder .. "\\strip.map"))
  end)

  it("the command names a file that is missing", function()
    assert.matches(folder .. "\\absent.map", run("info " .. quoted("absent.map"), 3), 1, true)
  end)

  it("install-mod makes its folders, and renews its mods", function()
    local init = folder .. "\\games\\mods\\voxelpath\\init.lua"
    run("install-mod " .. quoted("games\\mods"))
    local written = program.read(init)
    program.write(init, written .. "-- stale")
    run("install-mod " .. quoted("games\\mods/"))
    assert.equal(written, program.read(init))
    local library = assert(loadstring("return " .. written:match('"[^"\n]*core%.dll"')))()
    assert.matches("^%a:\\", library)
    assert.is_function(package.loadlib(library, "luaopen_voxelpath_core"))
  end)
end)
