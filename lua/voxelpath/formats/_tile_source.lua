-- The forms in which tiles.new takes a value for each tile: rows, a flat list, a string or a function.
local fault = require("voxelpath.formats._fault")
local limits = require("voxelpath.formats._limits")

local source = {}

local WALKABLE_BYTES = { ["1"] = "\1", ["."] = "\1", ["0"] = "\0", ["#"] = "\0" }

--- Tiles count from 0, so games often index their own lists from 0 too.
---@param list table
---@param name string
---@return integer first, integer count
local function range_of(list, name)
  if rawget(list, -1) ~= nil then
    fault.misuse("%s has a value at the index -1; start each list at 0 or 1", name)
  end
  local first = rawget(list, 0) ~= nil and 0 or 1
  return first, #list + 1 - first
end

--- Nothing, unless the map is a list of rows.
---@param map any
---@param name string
---@return table|nil
local function first_row(map, name)
  local row = type(map) == "table" and map[range_of(map, name)]
  return type(row) == "table" and row or nil
end

---@param options voxelpath.TileOptions
---@return integer width, integer depth
function source.size(options)
  local size, row = { width = options.width, depth = options.depth }, first_row(options.heights, "heights")
  if row then
    local rows = options.heights --[[@as table]]
    size.width = size.width or select(2, range_of(row, "heights"))
    size.depth = size.depth or select(2, range_of(rows, "heights"))
  end
  for _, name in ipairs({ "width", "depth" }) do
    if not size[name] or size[name] % 1 ~= 0 or size[name] < 1 or size[name] > limits.map_side then
      fault.misuse("%s must be a whole number from 1 to %d (map_side)", name, limits.map_side)
    end
  end
  return math.floor(size.width), math.floor(size.depth)
end

local function row_sampler(rows, name, width, depth)
  local first, count = range_of(rows, name)
  local starts = {}
  for z = 0, math.max(depth, count) - 1 do
    local row, length = rows[first + z], nil
    if z < depth and type(row) == "table" then
      starts[z], length = range_of(row, name)
    end
    if length ~= width then
      fault.misuse("%s must be %d rows of %d values; see row %d", name, depth, width, first + z)
    end
  end
  return function(x, z)
    return rows[first + z][starts[z] + x]
  end
end

--- Any form of map, as a function of x and z.
---@param map any
---@param name string
---@param width integer
---@param depth integer
---@return fun(x: integer, z: integer): any
function source.sampler(map, name, width, depth)
  if type(map) == "function" then
    return map
  elseif first_row(map, name) then
    return row_sampler(map, name, width, depth)
  end
  local first, count = 1, #map
  if type(map) == "table" then
    first, count = range_of(map, name)
  end
  if count ~= width * depth then
    fault.misuse("%s has %d values, but width times depth is %d", name, count, width * depth)
  end
  local get = type(map) == "string" and string.byte or rawget
  return function(x, z)
    return get(map, first + x + width * z)
  end
end

--- Text holds no zero byte, so read as bytes it would make every tile walkable.
local function is_text(map)
  return type(map) == "string" and map:find("[ -~]") and not map:find("[^ -~\t\r\n]")
end

--- The text is one run of characters, or a line for each row. Lines may be indented, as in a long string.
local function bytes_of(text, width)
  local rows = {}
  for line in text:gmatch("%S[^\r\n]*") do
    local row = line:match("^.*%S")
    local stranger = row:match("[^01.#]")
    if stranger then
      local remedy = "write 1 or . for a walkable tile, and 0 or # for any other"
      fault.misuse("walkable is text that holds %s; %s", fault.quote(stranger), remedy)
    end
    rows[#rows + 1] = row
  end
  for number = 1, #rows > 1 and #rows or 0 do
    if #rows[number] ~= width then
      fault.misuse("walkable has %d tiles in row %d, but the width is %d", #rows[number], number, width)
    end
  end
  return (table.concat(rows):gsub(".", WALKABLE_BYTES))
end

--- The same for the option `walkable`, which may also be text.
---@param map any
---@param width integer
---@param depth integer
---@return fun(x: integer, z: integer): boolean
function source.walkable(map, width, depth)
  local value_at = source.sampler(is_text(map) and bytes_of(map, width) or map, "walkable", width, depth)
  return function(x, z)
    local value = value_at(x, z)
    if type(value) ~= "boolean" and not fault.is_finite(value) then
      fault.misuse("walkable at tile %d, %d must be true, false or a number, not %s", x, z, fault.quote(value))
    end
    return value ~= false and value ~= 0
  end
end

return source
