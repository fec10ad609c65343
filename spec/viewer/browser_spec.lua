local cjson = require("cjson")
local program = require("spec.program")
local sample = require("spec.viewer.sample")
local viewer = require("voxelpath.viewer")

local BROWSER = os.getenv("CHROMIUM") or "chromium"

local function report_from(folder)
  local world, options = sample.build()
  local page = folder .. "/page.html"
  assert(viewer.write(world, page, options))
  program.write(page, program.read(page) .. "<script>" .. program.read("spec/viewer/drive.js") .. "</script>")

  local words = { BROWSER, "--user-data-dir=" .. folder .. "/profile", "--dump-dom", "file://" .. page }
  local flags = [[--headless --disable-gpu --enable-unsafe-swiftshader --window-size=900,500 --timeout=120000
    --disable-quic --no-first-run --disable-background-networking --disable-component-update --disable-sync]]
  for flag in flags:gmatch("%S+") do
    table.insert(words, 2, flag)
  end
  if program.output({ "id", "-u" }) == "0\n" then
    table.insert(words, 2, "--no-sandbox")
  end
  local report = cjson.decode((assert(program.output(words):match("REPORT({.*})END"), "the page gave no report")))
  assert(not report.error, report.error)
  return report
end

describe("the page in a browser #external", function()
  if not program.exists(BROWSER) then
    return pending("needs chromium on the PATH, or a browser named by CHROMIUM")
  end
  local folder, report
  setup(function()
    folder = program.make_folder()
    report = report_from(folder)
  end)
  teardown(function()
    program.remove_folder(folder)
  end)

  it("draws the path in the colours of its actions", function()
    for _, action in ipairs({ "walk", "fall", "dig", "swim" }) do
      assert(report.pathPixels[action] > 10, action)
    end
  end)

  it("draws each layer, and hides it when asked", function()
    for name in
      ("regions,centres,links,one-way,route,edits,chunks,liquids,unloaded,zones,obstacles,world links"):gmatch("[^,]+")
    do
      assert((report.layers[name] or 0) > 20, name)
    end
  end)

  it("orbits, zooms, cuts away and hides a material", function()
    for _, control in ipairs({ "orbit", "zoom", "cut", "material" }) do
      assert(report[control] > 2000, control)
    end
  end)

  it("switches between agents", function()
    assert.matches("swim.*regions?", report.panel)
    assert.matches("^fly%s+3 regions%s+Lower the cut", report.birdTypes)
    assert.is_true(report.agent > 2000)
  end)

  it("describes the cell under the pointer", function()
    assert.matches("CELL 19, 0, 5%s+stone%s+solid%s+REGION AT 19, 1, 5%s+walk.*: walk%s+step %d+", report.pointed.step)
    assert.matches("CELL 4, 4, 2%s+dirt%s+solid, dig 1", report.pointed.wall)
    assert.matches("CELL 4, 1, 2%s+dirt.*REGION AT 4, 1, 2%s+dig", report.pointed.cutWall)
    assert.matches("CELL %-2, 1, 2%s+air.*fly", report.pointed.air)
  end)

  it("shows names as text, and asks for nothing outside itself", function()
    assert.matches(sample.HOSTILE, report.pointed.hostile, 1, true)
    assert.equal(4, select(2, report.panel:gsub("<img src=x", "")))
    assert.same({ false, 0 }, { report.markup, report.requests })
  end)
end)
