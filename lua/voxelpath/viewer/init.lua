-- Writes a box of a world as one HTML page. docs/viewer.md describes it.
local Box = require("voxelpath.viewer._box")
local describe_agent = require("voxelpath.viewer._agents")
local describe_failure = require("voxelpath.viewer._failures")
local describe_path = require("voxelpath.viewer._paths")
local fault = require("voxelpath.formats._fault")
local files = require("voxelpath.formats._file")
local page = require("voxelpath.viewer._page")
local terrain = require("voxelpath.viewer._terrain")
local pairs = require("voxelpath._internal.keys").pairs

local viewer = {}

---@class voxelpath.ViewerOptions
---@field min? table one corner of the box; default: of `world:bounds()`
---@field max? table the opposite corner
---@field agents? table agents by name, or a list of them
---@field paths? table paths by name, or a list of them
---@field failures? table<string|integer, voxelpath.ViewerFailure> failed searches by name, or a list of them
---@field title? string
---@field cut? number the page opens with the cells above this y cut away
---@field colors? table<string, string> `"#rrggbb"` by material
---@field hide? string[] materials that the page opens without
---@field progress? fun(share: number) called with the share of the work that is done

local OPTIONS = {
  min = "table",
  max = "table",
  agents = "table",
  paths = "table",
  failures = "table",
  title = "string",
  cut = "number",
  colors = "table",
  hide = "table",
  progress = "function",
}

--- The items of a list or of a table by name, in a fixed order, as `{name=, key=, item=}`.
local function named(items, noun)
  local keys, found = {}, {}
  for key in pairs(items or {}) do
    fault.expect(("a key of %ss"):format(noun), key, "string or number")
    keys[#keys + 1] = key
  end
  table.sort(keys, function(a, b)
    return type(a) == type(b) and a < b or type(a) < type(b)
  end)
  for index, key in ipairs(keys) do
    found[index] = { name = type(key) == "string" and key or noun .. " " .. key, key = key, item = items[key] }
  end
  return found
end

--- What `object:method()` gives, or nil if it is no such object.
---@return any
local function ask(object, method)
  local ok, answer = pcall(function()
    return object[method](object)
  end)
  return ok and answer or nil
end

local function check_world(world, agent, name, what)
  if ask(agent, "world") ~= world then
    fault.misuse("%s must be %s of this world", fault.quote(name), what)
  end
end

--- The given agents, then those of the paths and the failures. Each of these learns its agent's number.
local function gather_agents(world, given, paths, failures)
  local agents, numbers = named(given, "agent"), {}
  for number, agent in ipairs(agents) do
    check_world(world, agent.item, agent.name, "an agent")
    numbers[agent.item] = number
  end
  local function assign(entry, agent, what)
    check_world(world, agent, entry.name, what)
    if not numbers[agent] then
      agents[#agents + 1] = { name = "agent " .. #agents + 1, item = agent }
      numbers[agent] = #agents
    end
    entry.agent = numbers[agent]
    if type(entry.key) == "number" and type(agents[entry.agent].key) == "string" then
      entry.name = entry.key .. ": " .. agents[entry.agent].name
    end
  end
  for _, path in ipairs(paths) do
    assign(path, ask(path.item, "agent"), "a path")
  end
  for _, failure in ipairs(failures) do
    assign(failure, type(failure.item) == "table" and failure.item.agent, "a table with an agent")
  end
  return agents
end

--- The `color` and `hidden` of each material that the options name.
local function styles_of(world, options)
  local known, styles = world:materials(), {}
  local function style(name, option)
    if not known[name] then
      fault.misuse("%s names %s, which is no material of this world", option, fault.quote(name))
    end
    styles[name] = styles[name] or {}
    return styles[name]
  end
  for name, color in pairs(options.colors or {}) do
    if type(color) ~= "string" or not color:find("^#%x%x%x%x%x%x$") then
      fault.misuse('the colour of %s must be written like "#4d8dff"', fault.quote(name))
    end
    style(name, "colors").color = color
  end
  for _, name in pairs(options.hide or {}) do
    style(name, "hide").hidden = true
  end
  return styles
end

local function box_of(world, options)
  if (options.min == nil) ~= (options.max == nil) then
    fault.misuse("give both min and max, or neither")
  elseif options.min then
    return Box.new(world, options.min, options.max)
  end
  local min, max = world:bounds()
  if not min then
    fault.misuse("the world is empty; give min and max")
  end
  -- Something may stand on the highest cells.
  local x, y, z = world:cell(max)
  local above = { world:center(x, y + 1, z) }
  return Box.new(world, min, world:get(above) == "air" and above or max)
end

local function top_layer(box, cut)
  if not cut then
    return box.size[2] - 1
  end
  local position = box:position(0, 0, 0)
  position[2] = cut
  local _, y = fault.with_argument("cut", box.cell, box, position)
  return math.max(0, math.min(y, box.size[2] - 1))
end

local function describe_agents(box, data, agents, progress)
  local described, done = {}, 0
  local function chunk_done()
    done = done + 1
    return progress and progress(done / (#data.chunks * #agents))
  end
  for number, agent in ipairs(agents) do
    described[number] = describe_agent(box, data, agent.item, chunk_done)
    described[number].name = agent.name
  end
  return described
end

--- Writes a page that shows the box in 3D, and needs no other file and no network.
---@param world voxelpath.World
---@param file string
---@param options? voxelpath.ViewerOptions
---@return true|nil ok
---@return string|nil message
function viewer.write(world, file, options)
  fault.expect("file", file, "string")
  if not ask(world, "stats") then
    fault.misuse("world must be an open world")
  end
  options = fault.options(options, OPTIONS)
  local box, paths, failures = box_of(world, options), named(options.paths, "path"), named(options.failures, "failure")
  local agents, chunks = gather_agents(world, options.agents, paths, failures), box:chunks()
  local data = { title = options.title or "voxelpath", min = box.min, size = box.size, chunks = chunks, paths = {} }
  data.cut = top_layer(box, options.cut)
  data.zones, data.obstacles = terrain.boxes(box, world:zones()), terrain.boxes(box, world:obstacles())
  data.materials = terrain.read(box, chunks, styles_of(world, options), data.obstacles)
  data.links, data.failures = terrain.links(box), {}
  for index, failure in ipairs(failures) do
    data.failures[index] = describe_failure(box, failure.item, failure.name, failure.agent)
  end
  data.agents = describe_agents(box, data, agents, options.progress)
  for index, path in ipairs(paths) do
    data.paths[index] = describe_path(box, path.item, path.name, path.agent)
  end
  files.write(file, page(data))
  return true
end

return fault.guard(viewer)
