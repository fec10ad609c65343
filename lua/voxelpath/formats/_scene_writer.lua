-- From a box of a world to the text of a scene.
local fault = require("voxelpath.formats._fault")
local grid = require("voxelpath.formats._grid")
local rules = require("voxelpath.formats._rules")
local syntax = require("voxelpath.formats._scene_syntax")
local writer = require("voxelpath.formats._json_writer")
local pairs = require("voxelpath._internal.keys").pairs

local ALPHABET = {}
for byte = ("!"):byte(), ("~"):byte() do
  ALPHABET[#ALPHABET + 1] = byte ~= ("-"):byte() and string.char(byte) or nil
end

local function written_name(name)
  return name:find("^[%w_:.]+$") and name or writer.line(name)
end

local function numbers(cell)
  return ("%d %d %d"):format(cell[1], cell[2], cell[3])
end

local function nth_key(n, length)
  local rest = length > 1 and nth_key(math.floor(n / #ALPHABET), length - 1) or ""
  return rest .. ALPHABET[n % #ALPHABET + 1]
end

-- Keys that suggest the material, best first.
local function likely_keys(name, def)
  local letters = name:match("[^:]*$"):gsub("%W", "")
  return (def.solid and not def.boxes and not def.door and "#" or def.liquid and not def.hazard and "~" or "")
    .. letters
    .. letters:upper()
end

local function assign_keys(names, materials)
  local key_of, taken, length = {}, {}, 1
  while (#ALPHABET) ^ length < #names do
    length = length + 1
  end
  local function offer(name, key)
    if #key == length and not key_of[name] and not taken[key] then
      key_of[name], taken[key] = key, true
    end
  end
  for _, name in ipairs(names) do
    for key, standard in pairs(syntax.STANDARD_KEYS) do
      offer(name, standard.name == name and key or "")
    end
  end
  local unused = 0
  for _, name in ipairs(names) do
    for key in likely_keys(name, materials[name] or {}):gmatch(".") do
      offer(name, key)
    end
    while not key_of[name] do
      offer(name, nth_key(unused, length))
      unused = unused + 1
    end
  end
  return key_of
end

local function names_in(values, palette)
  local present = {}
  for i = 1, #values do
    present[palette[values[i]]] = true
  end
  return fault.sorted_keys(present)
end

local function touches(min, max, a, b)
  local low, high = grid.ordered(a, b)
  for axis = 1, 3 do
    if low[axis] > max[axis] or high[axis] < min[axis] then
      return false
    end
  end
  return true
end

local function features_in(world, min, max)
  local features = {}
  for _, kind in ipairs(fault.sorted_keys(syntax.FEATURES)) do
    local form = syntax.FEATURES[kind]
    for _, feature in ipairs(world[kind .. "s"](world)) do
      local a, b = grid.cell(world, feature[form.ends[1]]), grid.cell(world, feature[form.ends[2]])
      local def = { [form.ends[1]] = a, [form.ends[2]] = b }
      for _, field in ipairs(form.fields) do
        def[field] = feature[field]
      end
      local inside = touches(min, max, a, a) or touches(min, max, b, b)
      if inside or (kind ~= "link" and touches(min, max, a, b)) then
        features[#features + 1] = { kind = kind, def = def }
      end
    end
  end
  return features
end

local function collect_words(value, words)
  if type(value) == "string" then
    words[value] = true
  elseif type(value) == "table" then
    for key, item in pairs(value) do
      collect_words(key, words)
      collect_words(item, words)
    end
  end
  return words
end

-- A game has thousands of materials. Of those outside the box, a scene needs the ones that its rules name, and one for
-- each tag that they name.
local function add_other_materials(lines, materials, key_of, words)
  for _, name in ipairs(fault.sorted_keys(materials)) do
    local needed = words[name]
    for _, tag in ipairs(materials[name].tags or {}) do
      needed = needed or words[tag]
      words[tag] = materials[tag] and words[tag]
    end
    if needed and not key_of[name] then
      lines[#lines + 1] = ("material %s %s"):format(written_name(name), writer.line(materials[name]))
    end
  end
end

local function add_layers(lines, min, max, key_at)
  local width, height, row = max[1] - min[1] + 1, max[2] - min[2] + 1, {}
  for y = 0, height - 1 do
    lines[#lines + 1] = ("\nlayer %d"):format(min[2] + y)
    for z = 0, max[3] - min[3] do
      for x = 1, width do
        row[x] = key_at(x + width * (y + height * z))
      end
      lines[#lines + 1] = table.concat(row)
    end
  end
end

local function add_rules(lines, world, features)
  local types, functions = rules.region_types(world)
  for _, name in ipairs(fault.sorted_keys(types)) do
    lines[#lines + 1] = ("region_type %s %s"):format(written_name(name), writer.line(types[name]))
  end
  for _, name in ipairs(fault.sorted_keys(functions)) do
    lines[#lines + 1] = ("-- The region type %s is a function, and is left out."):format(written_name(name))
  end
  for _, name in ipairs(rules.capabilities(world, types)) do
    lines[#lines + 1] = "capability " .. written_name(name)
  end
  for _, feature in ipairs(features) do
    lines[#lines + 1] = feature.kind .. " " .. writer.line(feature.def)
  end
  return types
end

local function add_trip(lines, world, options)
  local agent = options.agent
  if agent then
    agent = (agent.def and agent or world:agent(agent)):def()
    lines[#lines + 1] = "agent " .. writer.line(agent)
  end
  for _, word in ipairs({ "start", "goal" }) do
    lines[#lines + 1] = options[word] and word .. " " .. numbers(grid.cell(world, options[word], word))
  end
  return agent
end

---@param world voxelpath.World
---@param options voxelpath.SceneOptions
---@return string
return function(world, options)
  local min, max = grid.box(world, options)
  fault.limit(nil, "the box", grid.volume(min, max), "scene_cells")
  local values, palette = grid.read(world, min, max)
  local names, materials, background = names_in(values, palette), world:materials(), world:background()
  local key_of, features = assign_keys(names, materials), features_in(world, min, max)
  local lines = {
    syntax.HEADER,
    "min " .. numbers(min),
    "size " .. numbers({ max[1] - min[1] + 1, max[2] - min[2] + 1, max[3] - min[3] + 1 }),
    "background " .. written_name(background),
  }
  for _, name in ipairs(names) do
    local fields = materials[name] and " " .. writer.line(materials[name]) or ""
    lines[#lines + 1] = ("key %s %s%s"):format(key_of[name], written_name(name), fields)
  end
  local named = { background, features, add_rules(lines, world, features), add_trip(lines, world, options) }
  add_other_materials(lines, materials, key_of, collect_words(named, {}))
  add_layers(lines, min, max, function(i)
    return key_of[palette[values[i]]]
  end)
  local result = table.concat(lines, "\n") .. "\n"
  fault.limit(nil, "the scene's size in bytes", #result, "text_bytes")
  return result
end
