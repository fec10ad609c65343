local cjson = require("cjson")
local program = require("spec.program")

local COMMAND = program.ROOT .. "/lua/voxelpath/cli/voxelpath"
local FILES = {
  ["wall.scene"] = "voxelpath scene 1\nmin -2 0 0\nstart -2 1 0\ngoal 3 1 0\nside 0\n......\n..d...\n..d...\n######\n",
  ["ledge.scene"] = "voxelpath scene 1\nstart 0 4 0\ngoal 2 1 0\nside 0\n...\n...\n#..\n#..\n#..\n###\n",
  ["fog.scene"] = "voxelpath scene 1\nstart 0 1 0\ngoal 2 1 0\nside 0\n.?.\n.?.\n#?#\n",
  ["room.map"] = "type octile\nheight 3\nwidth 4\nmap\n....\n.@@.\n....\n",
  ["cube.3dmap"] = "voxel 3 3 3\n1 1 1\n",
  ["odd.scene"] = 'voxelpath scene 1\nkey o "a\\u001b[2Jb" {"solid": true}\nlayer 0\no\n',
  ["broken.json"] = '{"agents": {"x": {"hieght": 1}}}',
  ["rules.json"] = [[{
    "region_types": {
      "phase": { "moves": [{ "by": [2, 0, 0], "cost": 3, "from": "walk", "into": "walk", "when": {} }] }
    },
    "agents": { "ghost": { "can": ["walk", "phase"] }, "miner": { "can": ["walk", "dig"] } }
  }]],
}

describe("the voxelpath command", function()
  local folder
  setup(function()
    folder = program.make_folder()
    for name, text in pairs(FILES) do
      program.write(folder .. "/" .. name, text)
    end
  end)
  teardown(function()
    program.remove_folder(folder)
  end)

  local function words_of(line)
    local words = { program.LUA, COMMAND }
    for word in line:gmatch("%S+") do
      words[#words + 1] = word
    end
    return words
  end

  local function run(line, expected_code)
    local code, output, messages = program.run(words_of(line), folder)
    assert.equal(expected_code or 0, code, output .. messages)
    return output, messages
  end

  local function json(line, expected_code)
    return cjson.decode((run(line .. " --json", expected_code)))
  end

  it("prints a path's steps, edits and cost, and nothing on standard error", function()
    local output, messages = run("path wall.scene --can walk,dig --jump 0")
    assert.matches("^%-2 1 0 start\n%-1 1 0 walk\n0 1 0 dig\n.*3 1 0 walk\n", output)
    assert.matches("before step 3: dig 0 2 0\nbefore step 3: dig 0 1 0\ncost 7.00, 6 steps\n$", output)
    assert.equal("", messages)
  end)

  it("takes negative positions, and gives JSON with lists that stay lists", function()
    assert.equal(
      '{"cost":1,"edits":[],"found":true,"partial":false,"points":'
        .. '[{"action":"start","x":-1,"y":1,"z":0},{"action":"walk","x":-2,"y":1,"z":0}]}\n',
      (run("path wall.scene --from -1,1,0 --to -2,1,0 --json"))
    )
  end)

  it("reads both Moving AI formats, with their own agents", function()
    assert.equal(5, json("path room.map --from 0,1,0 --to 3,1,2 --exact").cost)
    assert.equal(2, json("path cube.3dmap --from 0,2,0 --to 2,2,0 --exact").cost)
  end)

  it("gives the turns, or straight lines", function()
    assert.equal(2, #json("path room.map --from 0,1,0 --to 3,1,0 --form turns").points)
    assert.equal(0.5, json("path room.map --from 0,1,0 --to 3,1,0 --form smooth").points[2].y)
  end)

  it("uses a pack's agents and types, under the command line's fields", function()
    assert.equal("phase", json("path wall.scene --rules rules.json --agent ghost").points[3].action)
    assert.equal(1, #json("path wall.scene --rules rules.json --agent miner --height 1 --jump 0").edits)
  end)

  it("tells no path from undecided by its exit code", function()
    assert.same({ found = false, reason = "unreachable" }, json("path wall.scene", 1))
    assert.matches("^bad_goal: .*%-%-snap", (run("path wall.scene --to 0,0,0 --snap 0", 1)))
    assert.equal("unloaded", json("path fog.scene", 4).reason)
    assert.equal("max_cost", json("path wall.scene --can walk,dig --max-cost 2", 4).limit)
    local partial = json("path wall.scene --partial", 1)
    assert.same({ true, -1 }, { partial.partial, partial.points[#partial.points].x })
  end)

  it("says why a start or a goal is bad", function()
    local buried = "(0, 0, 0) is no place to be; walk: in the body, (0, 0, 0) is 'rock', which is not open"
    assert.matches("\n" .. buried, (run("path wall.scene --to 0,0,0", 1)), 1, true)
    assert.same(
      { reachable = false, reason = "bad_start", explanation = buried },
      json("reach wall.scene --from 0,0,0", 1)
    )
    assert.matches(
      "dig %(once dug%), but a path cannot start",
      json("path wall.scene --from 0,1,0 --can walk,dig --snap 0", 1).explanation
    )
  end)

  it("explains a cell, and a move", function()
    assert.equal(
      "start: yes: (0, 4, 0) is a place for walk\ngoal: yes: (1, 1, 0) is a place for walk\n"
        .. "move: no: fall: drop 3, at most 2\n",
      (run("explain ledge.scene --to 1,1,0 --fall 2"))
    )
    assert.same(
      { allowed = true, explanation = "fall, at a cost of 1.75" },
      json("explain ledge.scene --to 1,1,0").move
    )
    assert.matches(
      "^start: no: %(1, 1, 1%) is no place to be; [^\n]*'wall'[^\n]*\n$",
      (run("explain room.map --from 1,1,1"))
    )
  end)

  it("shows no source position when it is installed outside the library", function()
    program.write(folder .. "/voxelpath", program.read(COMMAND))
    assert.same(
      { 2, "", "voxelpath: unknown capability 'swimm' in can; did you mean 'swim'?\n" },
      { program.run({ program.LUA, "voxelpath", "path", "wall.scene", "--can", "walk,swimm" }, folder) }
    )
  end)

  it("says what can be reached, and whether there is a way back", function()
    assert.equal("reachable\n", (run("reach ledge.scene")))
    assert.same({ reachable = false, reason = "unreachable" }, json("reach ledge.scene --round-trip", 1))
    assert.same({ reason = "unloaded" }, json("reach fog.scene", 4))
  end)

  it("describes a world", function()
    local info = json("info wall.scene --rules rules.json")
    assert.same({ "scene", { x = -2, y = 0, z = 0 }, { "ghost", "miner" } }, { info.format, info.min, info.agents })
    assert.matches("\nmaterials +[^\n]*dirt", (run("info wall.scene")))
  end)

  it("keeps names from driving the terminal", function()
    assert.matches("a\\x1B[2Jb", (run("info odd.scene")), 1, true)
  end)

  it("converts between the formats without loss", function()
    run("convert room.map room.vxp")
    assert.equal("world", json("info room.vxp").format)
    run("convert room.vxp room.txt --format scene")
    run("convert room.txt again.map --min 0,0,0 --max 3,1,2")
    assert.equal(FILES["room.map"], program.read(folder .. "/again.map"))
  end)

  it("writes a page with every agent of a pack, path or no path", function()
    local result = json("view wall.scene --rules rules.json")
    assert.same({ "wall.scene.html", "ghost", "miner" }, { result.file, result.paths[1].agent, result.paths[2].agent })
    assert.matches('"phase"', program.read(folder .. "/wall.scene.html"))
    assert.matches("^agent: unreachable.*\nwrote none.html\n$", (run("view wall.scene -o none.html")))
    assert.matches('"reason":"unreachable"', program.read(folder .. "/none.html"))
  end)

  it("installs the Luanti mod, if it is built for Luanti's Lua", function()
    if _VERSION ~= "Lua 5.1" then
      return assert.matches("--lua-version=5.1", json("install-mod mods", 3).error, 1, true)
    end
    local result = json("install-mod mods")
    assert.matches("voxelpath", program.read(result.mods[1]:gsub("^mods", folder .. "/mods") .. "/mod.conf"))
    json("install-mod mods --self-contained")
    assert.is_true(#program.read(folder .. "/mods/voxelpath/core.so") > 0)
  end)

  it("has help and a version", function()
    assert.matches("install%-mod.*Exit codes", (run("--help")))
    assert.matches("%-%-from X,Y,Z", (run("path --help")))
    assert.equal("voxelpath " .. require("voxelpath").version .. "\n", (run("--version")))
  end)

  for _, case in ipairs({
    { "", 2, "a command is required" },
    { "path wall.scene --exat", 2, "Did you mean '--exact'" },
    { "path wall.scene --to 1,2", 2, "write it as X,Y,Z" },
    { "path wall.scene --height nan", 2, "'nan' is not a number" },
    { "path wall.scene --can wlak", 2, "wlak" },
    { "path wall.scene --to 1e30,0,0", 2, "goal" },
    { "explain room.map", 2, "give a cell with --from" },
    { "explain wall.scene --to 1e30,0,0", 2, "voxelpath: goal: " },
    { "path room.map", 2, "give the start with --from" },
    { "path wall.scene --rules rules.json", 2, "choose one agent with --agent: ghost, miner" },
    { "path wall.scene --rules rules.json --agent elf", 2, "the packs have ghost, miner" },
    { "view wall.scene --min 0,0,0", 2, "both --min and --max" },
    { "view wall.scene --min 0,0,0 --max 9999,9,9", 2, "over the limit" },
    { "view wall.scene -o ./wall.scene", 2, "also an input" },
    { "convert wall.scene .//wall.scene", 2, "also an input" },
    { "convert wall.scene part.vxp --min 0,0,0 --max 1,1,1", 2, "always whole" },
    { "info absent.vxp", 3, "absent.vxp" },
    { "info wall.scene --rules broken.json", 3, "broken.json" },
    { "view wall.scene -o absent/page.html", 3, "absent/page.html" },
  }) do
    it(("refuses '%s' and names the cause"):format(case[1]), function()
      local output, messages = run(case[1], case[2])
      assert.equal("", output)
      assert.matches(case[3], messages, 1, true)
    end)
  end

  it("gives errors as JSON too, whatever bytes they hold", function()
    assert.matches("absent", json("info absent\255.vxp", 3).error)
  end)

  it("shows progress on a terminal, and clears it #external", function()
    if not program.exists("script") then
      return pending("needs script, for a terminal")
    end
    local line = program.line(words_of("view room.map"))
    local output = program.output({ "env", "TERM=xterm", "script", "-qec", line, "/dev/null" }, folder)
    assert.matches("finding regions, 100%%\r\27%[Kwrote room.map.html", output)
  end)
end)
