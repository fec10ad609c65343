local cjson = require("cjson")
local program = require("spec.program")
local sample = require("spec.viewer.sample")
local viewer = require("voxelpath.viewer")
local vp = require("voxelpath")

local function data_of(html)
  return cjson.decode(html:match('id="data">(.-)</script>'))
end

local function number_of(letters)
  local value = 0
  for index = #letters, 1, -1 do
    value = value * 26 + letters:lower():byte(index) - 97
  end
  return value
end

--- Calls visit(position, value) for each cell of a chunk's runs.
local function each_cell(data, chunk, text, visit)
  local at, width, height = 0, chunk.size[1], chunk.size[2]
  for value, length in text:gmatch("(%l*%u)(%l*%u)") do
    for _ = 1, number_of(length) do
      local position = { at % width, math.floor(at / width) % height, math.floor(at / (width * height)) }
      for axis = 1, 3 do
        position[axis] = position[axis] + chunk.min[axis] + data.min[axis]
      end
      visit(position, number_of(value))
      at = at + 1
    end
  end
  assert.equal(width * height * chunk.size[3], at)
end

describe("viewer.write", function()
  local file, world, options, html, data
  local function written(...)
    assert.is_true(viewer.write((...), file, select(2, ...)))
    return program.read(file)
  end
  setup(function()
    file = os.tmpname()
    world, options = sample.build()
    html = written(world, options)
    data = data_of(html)
  end)
  teardown(function()
    os.remove(file)
  end)

  it("holds every cell of the box", function()
    local count = 0
    for _, chunk in ipairs(data.chunks) do
      each_cell(data, chunk, chunk.cells, function(position, value)
        assert(world:get(position) == data.materials[value + 1].name)
        count = count + 1
      end)
    end
    assert.equal(32 * 8 * 12, count)
  end)

  for _, name in ipairs({ "walker", "miner", "bird" }) do
    it(("holds the regions and links that the %s's own moves give"):format(name), function()
      local agent, survey, numbers = options.agents[name], nil, {}
      for _, candidate in ipairs(data.agents) do
        survey = candidate.name == name and candidate or survey
      end
      for index, chunk in ipairs(data.chunks) do
        each_cell(data, chunk, survey.chunks[index][2], function(position, value)
          local region, number = agent:region_at(position), survey.chunks[index][1] + value
          assert((value > 0) == (agent:moves(position) ~= nil))
          if value > 0 then
            assert(region.type == survey.regions[number][1] and region.size == survey.regions[number][2])
            assert((numbers[region.id] or number) == number)
            numbers[region.id] = number
          end
        end)
      end
      local expected, shown = {}, {}
      for _, place in ipairs(agent:places({ -16, 0, 0 }, { 31, 15, 15 })) do
        local from = numbers[agent:region_at(place).id]
        for _, move in ipairs(from and agent:moves(place) or {}) do
          local to = numbers[agent:region_at(move).id]
          if to and to ~= from then
            expected[("%d>%d"):format(from, to)] = true
          end
        end
      end
      for _, link in ipairs(survey.links) do
        shown[("%d>%d"):format(link[1], link[2])] = true
        if not link[3] then
          shown[("%d>%d"):format(link[2], link[1])] = true
        end
      end
      assert.truthy(next(expected))
      assert.same(expected, shown)
    end)
  end

  it("holds the path, with its edits and route", function()
    local path, shown = options.paths[sample.HOSTILE], data.paths[1]
    assert.same({ #path, 2, "miner" }, { #shown.steps, #shown.edits, data.agents[shown.agent].name })
    assert.same({ "start", 1, 4, 5, 1.5, 4, 5.5 }, shown.steps[1])
    assert.same({ { 1, 4, 5 }, { 28, 1, 5 } }, { shown.route[1], shown.route[#shown.route] })
  end)

  it("cuts zones to the box, and leaves out those beyond it", function()
    assert.same({ { name = sample.HOSTILE, min = { 22, 1, 0 }, max = { 23, 2, 2 }, cost = 2 } }, data.zones)
  end)

  it("holds each agent's own dig times and costs, as its moves have them", function()
    local pit = vp.world({ materials = { clay = { solid = true, dig = 9, tags = { "soft" } }, web = { cost = 7 } } })
    pit:fill({ 0, 0, 0 }, { 2, 0, 0 }, "clay")
    pit:set({ 0, 1, 0 }, "web")
    pit:set({ 2, 1, 0 }, "clay")
    for _, overrides in ipairs({
      { solid = { dig = 2 } },
      { diggable = { dig = 2 }, soft = { dig = 3 }, open = { cost = 1 } },
      { clay = { dig = 4 }, soft = { dig = 3, tags = { "wet" } }, web = { cost = 2 } },
    }) do
      local agent = pit:agent({ can = { "walk", "dig" }, height = 1, jump = 0, materials = overrides })
      local page, seen = data_of(written(pit, { agents = { agent } })), {}
      for index, material in ipairs(page.materials) do
        seen[material.name] = page.agents[1].materials[index]
      end
      assert.equal(1 + seen.clay.dig, agent:find({ 1, 1, 0 }, { 2, 1, 0 }, { snap = false }).cost)
      assert.equal(seen.web.cost, agent:find({ 1, 1, 0 }, { 0, 1, 0 }).cost)
    end
  end)

  it("holds a failed search, whatever its goal", function()
    local goal = vp.goal.any({ { 20, 1, 5 }, vp.goal.near({ 0, 1, 0 }, 2), vp.goal.level(9) })
    local failure = { agent = options.agents.walker, from = { -7, 4, 5 }, goal = goal }
    failure.reason, failure.detail = "limit", "max_cost"
    local page = data_of(written(world, { min = options.min, max = options.max, failures = { failure } }))
    assert.same({
      name = "failure 1",
      agent = 1,
      from = { 1, 4, 5 },
      goals = { { kind = "cell", cell = { 28, 1, 5 } }, { kind = "near", cell = { 8, 1, 0 } }, { kind = "level" } },
      reason = "limit",
      summary = "a limit ended the search (max_cost)",
    }, page.failures[1])
  end)

  it("gives the same page in a game's own units", function()
    assert.same(data, data_of(written(sample.build({ cell_size = 4, origin = { 100, -8, 2 } }))))
  end)

  it("lets no name become markup", function()
    assert.equal(sample.HOSTILE, data.title)
    assert.is_nil(html:find("<img", 1, true))
    assert.equal(3, select(2, html:gsub("</script", "")))
  end)

  it("defaults to the world's bounds and the paths' agents, and reports progress", function()
    local shares = {}
    local function progress(share)
      shares[#shares + 1] = share
    end
    local page = data_of(written(world, { paths = options.paths, cut = 3, progress = progress }))
    local min = world:bounds()
    assert.same({ { min.x, min.y, min.z }, 1, 3 - min.y }, { page.min, #page.agents, page.cut })
    assert.same({ 1 / #page.chunks, 1 }, { shares[1], shares[#shares] })
  end)

  it("passes on the colours and hidden materials", function()
    local given = { min = { 0, 0, 0 }, max = { 0, 0, 0 }, colors = { stone = "#102030" }, hide = { "stone" } }
    local stone = data_of(written(world, given)).materials[2]
    assert.same({ "stone", "#102030", true }, { stone.name, stone.color, stone.hidden })
  end)

  it("shows unloaded space without loading it", function()
    local streamed = vp.world({ load = error })
    local page = data_of(written(streamed, { min = { 0, 0, 0 }, max = { 20, 3, 3 }, agents = { streamed:agent({}) } }))
    assert.same({ "unloaded", 21 * 16 }, { page.materials[2].name, page.materials[2].count })
  end)

  it("follows links into chunks that have yet to load, and shows those as they were", function()
    local streamed = vp.world({
      materials = { stone = { solid = true } },
      load = function(own, min, max)
        own:fill(min, max, min.y < 0 and "stone" or "air")
      end,
    })
    local walker = streamed:agent({})
    streamed:fill({ 0, 0, 0 }, { 31, 15, 15 }, "air")
    local page = data_of(written(streamed, { min = { 0, 0, 0 }, max = { 47, 0, 15 }, agents = { walker } }))
    assert.same({ 2, 1, 256 }, { #page.agents[1].regions, #page.agents[1].links, page.materials[2].count })
  end)

  it("holds thousands of links from one chunk", function()
    local comb = vp.world({ materials = { peg = {} } })
    local moves = { { by = { 0, 1, 0 }, cost = 1, from = "perch", into = "perch" } }
    comb:region_type("perch", { where = { cell = "peg" }, moves = {} })
    comb:region_type("hoist", { moves = moves })
    comb:fill({ 0, 0, 0 }, { 15, 15, 15 }, "peg")
    local agent, expected = comb:agent({ can = { "perch", "hoist" }, height = 1 }), {}
    for _, place in ipairs(agent:places({ 0, 0, 0 }, { 15, 15, 15 })) do
      for _, move in ipairs(agent:moves(place)) do
        local from, to = agent:region_at(place).id, agent:region_at(move).id
        if from ~= to and not expected[from .. to] then
          expected[from .. to], expected.count = true, (expected.count or 0) + 1
        end
      end
    end
    assert.is_true(expected.count > 2000)
    assert.equal(expected.count, #data_of(written(comb, { agents = { agent } })).agents[1].links)
  end)

  it("returns a message when the file cannot be written", function()
    local ok, message = viewer.write(world, file .. "/page.html")
    assert.is_nil(ok)
    assert.matches(file, message, 1, true)
  end)

  it("refuses misuse by name, and leaves the file alone", function()
    program.write(file, "old")
    local function refused(message, subject, given)
      assert.error_matches(function()
        viewer.write(subject, file, given)
      end, message, 1, true)
    end
    refused("world must be an open world", {})
    refused("the world is empty", vp.world())
    refused("unknown option 'agent'", world, { agent = {} })
    refused("both min and max", world, { min = { 0, 0, 0 } })
    refused("max: ", world, { min = { 0, 0, 0 }, max = { 0, 0 / 0, 0 } })
    refused("over the limit", world, { min = { 0, 0, 0 }, max = { 2 ^ 30, 2 ^ 30, 2 ^ 30 } })
    refused("over the limit", world, { min = { 0, 0, 0 }, max = { 999, 999, 999 } })
    refused("'other' must be an agent of this world", world, { agents = { other = vp.world():agent({}) } })
    refused("'path 1' must be a path of this world", world, { paths = { "north" } })
    refused("'failure 1' must be a table with an agent of this world", world, { failures = { "unreachable" } })
    local failure = { agent = options.agents.walker, from = { 0, 1, 0 }, reason = "unreachabel" }
    refused("did you mean 'unreachable'", world, { failures = { failure } })
    failure.reason = "unreachable"
    refused("the goal of 'failure 1' must be a position", world, { failures = { failure } })
    refused("the colour of 'stone'", world, { colors = { stone = "url(x)" } })
    refused("hide names 'stoen'", world, { hide = { "stoen" } })
    assert.equal("old", program.read(file))
  end)
end)
