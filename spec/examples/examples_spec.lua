local program = require("spec.program")

local function run(name, ...)
  return program.output({ program.LUA, "examples/" .. name .. ".lua", ... })
end

local function numbers(text, pattern)
  local found = { text:match(pattern) }
  assert(#found > 0, text)
  for index, digits in ipairs(found) do
    found[index] = tonumber(digits)
  end
  return (table.unpack or unpack)(found)
end

describe("the example", function()
  local folder
  setup(function()
    folder = program.make_folder()
  end)
  teardown(function()
    program.remove_folder(folder)
  end)

  it("first_path goes through the gap, and swims when that is closed", function()
    local output = run("first_path")
    assert.matches("^1\t1\t1\tstart\n.*4\t1\t2\twalk\n.*7\t1\t1\twalk\n", output)
    local gap, pond = numbers(output, "gap: cost (%S+)\nstill valid: false\nby the pond: cost (%S+)")
    assert.is_true(gap < 8 and pond > 16)
    assert.matches("without swimming: unreachable", output)
  end)

  it("region_types rides the line and the current, one way, and draws them", function()
    local output = run("region_types", folder .. "/zip.html")
    assert.matches("down: start, .*zip, .*drift, .*\nback up: unreachable", output)
    assert.matches('"drift"', program.read(folder .. "/zip.html"))
  end)

  it("horde catches the player", function()
    assert.matches("^200 of 200 zombies", run("horde"))
  end)

  it("doorway gets both groups through, and draws them", function()
    assert.matches("^12 of 12 got through", run("doorway", folder .. "/crowd.svg"))
    assert.equal(12, select(2, program.read(folder .. "/crowd.svg"):gsub("<polyline", "")))
  end)

  it("tile_server sends the whole path, and then what is left", function()
    local output = run("tile_server")
    local bytes, points = numbers(output, "unit 42, (%d+) bytes: (%d+) points from %(4, 32%) to %(60, 32%)")
    assert.equal(16 + 8 * points, bytes)
    assert.equal(points - 9, numbers(output, "late joiner, moving: (%d+) points from .* to %(60, 32%)"))
  end)

  it("embed.c finds its way around the wall without Lua #external", function()
    local binary, library = folder .. "/embed", "build/core/libvoxelpath.a"
    program.output({ "make", "-s", "library", "FLAVOUR=" })
    local flags = "-std=c11 -Wall -Wextra -Werror -Icsrc -pthread"
    program.output({ "sh", "-c", ('${CC:-cc} %s -o "$0" examples/embed.c %s -lm'):format(flags, library), binary })
    assert.matches("^0 1 0 start\n.*2 1 4 walk\n.*4 1 0 walk\ncost 12\n$", program.output({ binary }))
  end)
end)
