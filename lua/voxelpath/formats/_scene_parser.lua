-- From the text of a scene to tables. Each part remembers its place, for the mistakes that only a world can find.
local fault = require("voxelpath.formats._fault")
local json = require("voxelpath.formats._json")
local syntax = require("voxelpath.formats._scene_syntax")
local text = require("voxelpath.formats._text")
local pairs = require("voxelpath._internal.keys").pairs

-- For what cannot hold "--" outside quotes: numbers and JSON. A bare name can, so it is split off first.
local function without_comment(source)
  local unquoted = source:gsub("\\.", "__"):gsub('"[^"]*"', function(quoted)
    return ("_"):rep(#quoted)
  end)
  local start = unquoted:find("--", 1, true)
  return start and (source:sub(1, start - 1):match("^.*%S") or "") or source
end

-- Other formats mark their comments in other ways.
local function comment_hint(source)
  return (source:find("[#;]") or source:find("//", 1, true)) and "; a comment starts with --" or ""
end

local function fields_of(source, place)
  source = without_comment(source)
  if source:sub(1, 1) ~= "{" then
    fault.refuse(place, 'expected fields in JSON on this line, such as {"cost": 2}, not %s', fault.quote(source))
  end
  return json.inline(source, place)
end

-- A name, bare or in quotes, and what follows it.
local function split_name(source, place)
  local name, rest = source:match('^([^%s"{]+)%s*(.*)')
  if name then
    return name, without_comment(rest)
  end
  local length = source:gsub("\\.", "__"):match('^"[^"]*"()')
  if not length then
    fault.refuse(place, "expected a name, not %s", fault.quote(source))
  end
  return json.inline(source:sub(1, length - 1), place), without_comment(source:match("^%s*(.*)", length))
end

local function set_once(map, key, value, what)
  if map[key] then
    fault.refuse(value.place, "%s is given twice; the first is at %s", what, map[key].place)
  end
  map[key] = value
end

local function define(map, name, source, place)
  set_once(map, name, { def = fields_of(source, place), place = place }, fault.quote(name))
end

local DIRECTIVES = {}

function DIRECTIVES.key(scene, source, place)
  local key, rest = source:match("^(%S+)%s*(.*)")
  if key:find("[^!-,.-~]") then
    fault.refuse(place, "the key %s must be printable ASCII other than '-'", fault.quote(key))
  elseif #key ~= (scene.key_length or #key) then
    fault.refuse(place, "the key %s is not as long as the keys before it", fault.quote(key))
  end
  local name, fields = split_name(rest, place)
  scene.key_length = #key
  set_once(scene.keys, key, { name = name, place = place }, "the key " .. fault.quote(key))
  if fields ~= "" then
    define(scene.materials, name, fields, place)
  end
end

function DIRECTIVES.material(scene, source, place, word)
  local name, fields = split_name(source, place)
  define(scene[word .. "s"], name, fields, place)
end
DIRECTIVES.region_type = DIRECTIVES.material

local function lone_name(source, place)
  local name, rest = split_name(source, place)
  if rest ~= "" then
    fault.refuse(place, "unexpected %s; put a name with spaces in double quotes", fault.quote(rest))
  end
  return { name = name, place = place }
end

function DIRECTIVES.background(scene, source, place)
  set_once(scene, "background", lone_name(source, place), "background")
end

function DIRECTIVES.capability(scene, source, place)
  scene.capabilities[#scene.capabilities + 1] = lone_name(source, place)
end

function DIRECTIVES.agent(scene, source, place)
  define(scene, "agent", source, place)
end

for _, word in ipairs({ "min", "size", "start", "goal" }) do
  DIRECTIVES[word] = function(scene, source, place)
    local x, y, z = text.three_integers(without_comment(source))
    if not x then
      fault.refuse(
        place,
        "expected '%s X Y Z' in whole numbers, not %s%s",
        word,
        fault.quote(source),
        comment_hint(source)
      )
    end
    set_once(scene, word, { x, y, z, place = place }, word)
  end
end

for kind in pairs(syntax.FEATURES) do
  DIRECTIVES[kind] = function(scene, source, place)
    scene.features[#scene.features + 1] = { kind = kind, def = fields_of(source, place), place = place }
  end
end

function DIRECTIVES.layer(scene, source, place, word)
  source = without_comment(source)
  local at = #source <= 15 and source:find("^%-?%d+$") and math.floor(source + 0)
  local last = scene.slices[#scene.slices]
  if not at then
    fault.refuse(place, "expected a whole number after '%s', not %s%s", word, fault.quote(source), comment_hint(source))
  elseif last and (word ~= scene.view or at ~= last.at + 1) then
    fault.refuse(place, "expected '%s %d' next", scene.view, last.at + 1)
  end
  scene.view = word
  scene.slices[#scene.slices + 1] = { at = at, place = place, rows = {}, numbers = {} }
end
DIRECTIVES.side = DIRECTIVES.layer

local function add_row(scene, row, number)
  local slice = scene.slices[#scene.slices]
  if not slice then
    fault.refuse(fault.line(scene.name, number), "%s is a row before any 'layer Y' or 'side Z'", fault.quote(row))
  end
  slice.rows[#slice.rows + 1], slice.numbers[#slice.rows + 1] = row, number
end

local function parse_line(scene, line, number)
  local commented_row = line:match("^([^%s-]+)%s*%-%-")
  if commented_row and not DIRECTIVES[commented_row:lower()] then
    return add_row(scene, commented_row, number)
  end
  local word, source = line:match("^(%S+)%s+(.*)")
  if not word then
    return add_row(scene, line, number)
  end
  local place = fault.line(scene.name, number)
  word = word:lower()
  if not DIRECTIVES[word] then
    local words = table.concat(fault.sorted_keys(DIRECTIVES), ", ")
    fault.refuse(
      place,
      "%s is no row, as it has a space, and starts with none of: %s",
      fault.quote(line),
      words .. comment_hint(line)
    )
  end
  DIRECTIVES[word](scene, source, place, word)
end

local function check_header(line, place)
  local version = without_comment(line):lower():match("^voxelpath%s+scene%s+(%d+)$")
  if not version then
    fault.refuse(place, "expected '%s', not %s", syntax.HEADER, fault.quote(line))
  elseif version ~= "1" then
    fault.refuse(place, "this scene has version %s; it needs a newer voxelpath", fault.quote(version))
  end
end

---@param bytes string
---@param name string
---@return table scene
return function(bytes, name)
  local scene = { name = name, keys = {}, materials = {}, region_types = {} }
  scene.capabilities, scene.features, scene.slices = {}, {}, {}
  local started = false
  for number, line in text.lines(text.decode(bytes, name, "text_bytes")) do
    local is_comment = line:sub(1, 2) == "--"
    if started and not is_comment then
      parse_line(scene, line, number)
    elseif not is_comment then
      check_header(line, fault.line(name, number))
      started = true
    end
  end
  if #scene.slices == 0 then
    fault.refuse(name, "it has no cells; after '%s', give 'layer Y' or 'side Z' and rows", syntax.HEADER)
  end
  return scene
end
