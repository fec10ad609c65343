local Browser = require("spec.viewer.browser")
local program = require("spec.program")
local sample = require("spec.viewer.sample")
local viewer = require("voxelpath.viewer")

local NOWHERE = { x = 1, y = 1 }

describe("the page in a browser #external", function()
  if not program.exists(Browser.PROGRAM) then
    return pending("needs chromium on the PATH, or a browser named by CHROMIUM")
  end
  local folder, browser

  local function write(name, world, options)
    local page = ("%s/%s.html"):format(folder, name)
    assert(viewer.write(world, page, options))
    program.write(page, program.read(page) .. "<script>" .. program.read("spec/viewer/drive.js") .. "</script>")
  end

  local function open(name)
    browser:mouse("mouseMoved", NOWHERE)
    browser:open(("%s/%s.html"):format(folder, name), 800, 600)
  end

  local function call(...)
    return browser:call(...)
  end

  local function details_at(point)
    browser:mouse("mouseMoved", call("screenPoint", point))
    return call("textOf", "details")
  end

  local function changed_by(action, ...)
    call("remember")
    action(...)
    return call("changedPixels")
  end

  local function press(...)
    browser:press(...)
  end

  setup(function()
    folder = program.make_folder()
    write("sample", sample.build())
    write("gorge", sample.gorge())
    local world, options = sample.build()
    options.max = { 23, 0, 11 }
    write("floor", world, options)
    browser = Browser.start(folder)
  end)
  teardown(function()
    if browser then
      browser:close()
    end
    program.remove_folder(folder)
  end)

  describe("as it opens", function()
    setup(function()
      open("sample")
    end)

    it("draws each layer, and hides it when asked", function()
      local names = "regions,centres,links,one-way,route,edits,chunks,liquids,unloaded,zones,obstacles,world links"
      for name in names:gmatch("[^,]+") do
        assert(changed_by(call, "toggle", "layers", name) > 20, name)
        call("toggle", "layers", name)
      end
    end)

    it("describes the cell under the pointer", function()
      local step = "CELL 19, 0, 5%s+stone%s+solid%s+REGION AT 19, 1, 5%s+walk.*: walk%s+step %d+"
      assert.matches(step, details_at({ 19, 0.5, 5 }))
      assert.matches("CELL 4, 4, 2%s+dirt%s+solid, dig 1", details_at({ 4, 4.5, 2 }))
    end)

    it("shows names as text, and asks for nothing outside itself", function()
      assert.matches(sample.HOSTILE, details_at({ 19, 0.5, 9 }), 1, true)
      local panel = browser:evaluate('document.querySelector("aside").innerText')
      assert.equal(4, select(2, panel:gsub("<img src=x", "")))
      assert.is_false(browser:evaluate("window.ran !== undefined || document.images.length > 0"))
      assert.equal(0, browser:evaluate('performance.getEntriesByType("resource").length'))
    end)

    it("gives its sliders and lists names", function()
      local named = {}
      for _, node in ipairs(browser:send("Accessibility.getFullAXTree").nodes) do
        if node.role and (node.role.value == "slider" or node.role.value == "combobox") then
          named[#named + 1] = node.role.value .. ": " .. node.name.value
        end
      end
      table.sort(named)
      local expected =
        { "combobox: Agent", "combobox: Colour by", "slider: Cut away above", "slider: Mark regions of at least" }
      assert.same(expected, named)
    end)

    it("gives no two actions colours that are alike, a mod's own included", function()
      local names = "walk jump drop fall wade swim dive fly climb door dig build leap crawl link zip glide ride"
      local colors =
        browser:evaluate(("[COLORS.start, COLORS.end, ...%q.split(' ').map(actionColor)].map(bytesOf)"):format(names))
      assert.equal(20, #colors)
      for i, a in ipairs(colors) do
        for j = 1, i - 1 do
          local b = colors[j]
          assert(math.sqrt((a[1] - b[1]) ^ 2 + (a[2] - b[2]) ^ 2 + (a[3] - b[3]) ^ 2) > 60, i .. " and " .. j)
        end
      end
    end)
  end)

  it("draws the path in the colours of its actions, and hides a material", function()
    open("sample")
    assert.is_true(changed_by(call, "toggle", "materials", "dirt") > 2000)
    local colors = call("legend", "actions")
    for index, count in ipairs(call("countPixels", { colors.walk, colors.fall, colors.dig, colors.swim })) do
      assert(count > 10, index)
    end
    assert.matches("CELL 4, 2, 5%s+dirt.*: dig here%s+before step", details_at({ 4, 2.3, 5 }))
  end)

  it("cuts away, and switches between agents", function()
    open("sample")
    assert.matches("swim.*regions?", call("textOf", "types"))
    assert.is_true(changed_by(call, "set", "cut", 1) > 2000)
    assert.matches("CELL 4, 1, 2%s+dirt.*REGION AT 4, 1, 2%s+dig", details_at({ 4, 1.5, 2 }))
    assert.is_true(changed_by(call, "set", "agent", "bird") > 2000)
    assert.matches("^fly%s+3 regions%s+Lower the cut", call("textOf", "types"))
    assert.matches("CELL %-2, 1, 2%s+air.*fly", details_at({ -2, 1.5, 2 }))
  end)

  it("knows a floor for walkable with the cut at its level, and from the side of the box", function()
    open("sample")
    call("set", "agent", "walker")
    assert.matches("CELL 0, 0, 11%s.*REGION AT 0, 1, 11%s+walk", details_at({ 0, 0, 11.5 }))
    call("set", "cut", 0)
    assert.matches("CELL 0, 0, 8%s.*REGION AT 0, 1, 8%s+walk", details_at({ 0, 0.5, 8 }))
    assert.matches("REGION AT 4, 0, 9%s+The agent cannot be here", details_at({ 4, 0.5, 9 }))
    assert.matches("REGION AT 22, 1, 2%s+Not known: cells here are not loaded", details_at({ 22, 0.5, 2 }))
  end)

  it("claims nothing about a place outside the box", function()
    open("floor")
    assert.matches("REGION AT 0, 1, 8%s+Not known: this place is outside the box", details_at({ 0, 0.5, 8 }))
  end)

  it("orbits and zooms by the mouse, and goes back by its button", function()
    open("sample")
    local centre = call("screenPoint", { 8, 0, 5 })
    local function turn()
      browser:drag(centre, call("screenPoint", { 14, 0, 5 }))
      browser:mouse("mouseMoved", NOWHERE)
    end
    local function zoom()
      browser:mouse("mouseWheel", centre, { deltaX = 0, deltaY = -300 })
      browser:mouse("mouseMoved", NOWHERE)
    end
    assert.is_true(changed_by(turn) > 2000)
    assert.is_true(changed_by(zoom) > 2000)
    browser:click(call("centreOf", "reset"))
    assert.near(centre.x, call("screenPoint", { 8, 0, 5 }).x, 0.01)
    assert.near(centre.y, call("screenPoint", { 8, 0, 5 }).y, 0.01)
  end)

  it("orbits, pans, zooms, cuts and goes back by keys", function()
    open("sample")
    local function corner()
      return call("screenPoint", { 23, 0, 11 })
    end
    local home = corner()
    for _, key in ipairs({ { "ArrowLeft" }, { "ArrowUp" }, { "ArrowRight", true }, { "+" }, { "-" } }) do
      assert(changed_by(press, key[1], key[2]) > 2000, key[1])
    end
    press("Home")
    assert.near(home.x, corner().x, 0.01)
    assert.near(home.y, corner().y, 0.01)
    press("PageDown")
    press("PageDown")
    press("PageUp")
    assert.equal("y = 6", call("textOf", "cut-value"))

    browser:evaluate('byId("cut").focus()')
    press("ArrowLeft")
    assert.equal("y = 5", call("textOf", "cut-value"))
    assert.near(home.x, corner().x, 0.01)
  end)

  it("has controls that agree with the picture after Back", function()
    open("sample")
    browser:evaluate('byId("agent").focus()')
    press("ArrowDown")
    browser:evaluate('byId("cut").focus()')
    for _ = 1, 3 do
      press("ArrowLeft")
    end
    assert.same({ "walker", "y = 4" }, { browser:evaluate('byId("agent").value'), call("textOf", "cut-value") })
    call("toggle", "materials", "dirt")
    call("toggle", "layers", "chunks")
    open("floor")
    browser:back()
    -- A browser restores a form in a task of its own, after the page has loaded.
    browser:evaluate("new Promise((done) => setTimeout(() => requestAnimationFrame(done)))")
    assert.equal(8, browser:evaluate("SIZE_Y"))
    assert.equal(0, changed_by(call, "applyControls"))
  end)

  describe("of a gorge", function()
    setup(function()
      open("gorge")
    end)
    before_each(function()
      call("set", "agent", "rider")
    end)

    it("lets the pointer find what hangs in the air", function()
      assert.matches("REGION AT 9, 6, 4%s+zip.*rider: zip%s+step", details_at({ 9, 6, 4 }))
      call("toggle", "paths", "rider")
      assert.matches("CELL 16, 6, 4%s+air%s+REGION AT 16, 6, 4%s+zip", details_at({ 16, 6, 4 }))
      call("toggle", "paths", "rider")
      assert.matches("CELL 12, 8, 4%s+cable", details_at({ 12, 8, 4 }))
      assert.matches("OBSTACLE%s+balloon%s+10, 12, 0 to 11, 13, 1%s+cloth%s+solid", details_at({ 10, 13, 1 }))
      assert.matches("ZONE%s+storm%s+15, 12, 0 to 17, 13, 1%s+cost ×3", details_at({ 16, 13, 1 }))
      assert.matches("WORLD LINK%s+lift%s+cost 90%s+5, 6, 8 to 20, 6, 8%s+requires key", details_at({ 8, 6, 8 }))
      assert.matches("REGION AT 12, 3, 7.*bird: fly%s+step", details_at({ 12, 3, 7 }))
    end)

    it("gives the chosen agent's dig times and costs, also when a key chooses it", function()
      assert.matches("stone%s+solid, dig 4%s+REGION", details_at({ 2, 5.5, 7 }))
      browser:evaluate('byId("agent").focus()')
      press("ArrowDown")
      local details = call("textOf", "details")
      assert.matches("stone%s+solid, dig 0.5, cost ×2%s+REGION.*this agent's cost%s+×1.5", details)
      assert.matches("It does not count for this agent, only for zip", details_at({ 16, 13, 1 }))
    end)

    it("shows the start, the goal and the reason of a failed search, and what the agent can do", function()
      local text = call("textOf", "failures")
      assert.matches("across%s+unreachable%s+No way leads to the goal.%s+start 1, 6, 6 · goal 24, 6, 1", text)
      assert.matches("buried%s+bad_goal.*goal 22, 2, 8%s+%(22, 2, 8%) is no place to be", text)
      assert.matches("goal: unreachable", call("textOf", "labels"))
      assert.matches("FAILED SEARCHES%s+across: goal%s+unreachable", details_at({ 24, 6, 1 }))
      assert.matches("across: start", details_at({ 1, 6, 6 }))
      assert.is_true(changed_by(call, "toggle", "failures", "across") > 50)
      call("toggle", "failures", "across")
      call("set", "agent", "walker")
      assert.matches("step 0.5, jump 1.25, fall 2", call("textOf", "abilities"))
    end)

    it("tells its paths apart, by colour and by name", function()
      local colors = call("legend", "paths")
      assert.are_not.equal(colors.bird, colors.rider)
      local counts = call("countPixels", { colors.bird, colors.rider })
      assert.is_true(counts[1] > 100 and counts[2] > 100)
      assert.matches("bird%s+rider", call("textOf", "labels"))
      call("set", "coloring", "action")
      assert.is_true(call("countPixels", { call("legend", "actions").zip })[1] > 100)
      call("set", "coloring", "path")
    end)

    it("keeps the details off the cell that is pointed at, in a window of 800 by 600", function()
      for _, cell in ipairs({ { 0, 5, 3 }, { 6, 8, 4 }, { 12, 8, 4 }, { 14, 8, 4 }, { 19, 8, 4 }, { 21, 5, 0 } }) do
        local heading = ("CELL %d, %d, %d"):format(cell[1], cell[2], cell[3])
        assert.matches(heading, details_at({ cell[1], cell[2] + 0.4, cell[3] }), 1, true)
        assert(call("roomBesideDetails", cell) > 0, heading)
      end
    end)
  end)
end)
