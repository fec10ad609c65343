-- Moving AI's benchmark maps: `.map` in two dimensions and `.3dmap` in three.
local fault = require("voxelpath.formats._fault")
local grid = require("voxelpath.formats._grid")
local text = require("voxelpath.formats._text")
local pairs = require("voxelpath._internal.keys").pairs

local movingai = {}

local WORLD = { materials = { wall = { solid = true } }, background = "void" }
local BOX_OPTIONS = { min = "table", max = "table" }
local HEADROOM = 2

local TERRAIN = {}
for letter in (".GS@OTW"):gmatch(".") do
  TERRAIN[letter:byte()] = letter:find("[.GS]") and "air" or "wall"
end

local function check_side(place, name, cells)
  if cells < 1 then
    fault.refuse(place, "the %s must be at least 1", name)
  end
  fault.limit(place, "the " .. name, cells, "map_side")
end

local function check_volume(place, size)
  for axis, name in ipairs({ "width", "height", "depth" }) do
    check_side(place, name, size[axis])
  end
  fault.limit(place, "the box", grid.volume({ 1, 1, 1 }, size), "map_cells")
end

local function read_size(lines, name)
  local size = {}
  for number, line in lines do
    local place = fault.line(name, number)
    local key, digits = line:lower():match("^(%a+)%s+(%d+)$")
    if line:lower() == "map" and size.width and size.height then
      return size.width, size.height
    elseif (key ~= "width" and key ~= "height") or size[key] then
      fault.refuse(place, "expected 'height H', 'width W' and then 'map', not %s", fault.quote(line))
    end
    check_side(place, key, digits + 0.0)
    size[key] = math.floor(digits + 0)
  end
  fault.refuse(name, "it ends before the line 'map'")
end

local function read_rows(lines, name, width, height)
  local rows = {}
  for number, line in lines do
    local place, column = fault.line(name, number), line:find("[^.GS@OTW]")
    if #rows == height then
      fault.refuse(place, "more rows than the height, %d", height)
    elseif column then
      fault.refuse(place, "%s in column %d is none of . G S @ O T W", fault.quote(line:sub(column, column)), column)
    elseif #line ~= width then
      fault.refuse(place, "this row has %d cells, but the width is %d", #line, width)
    end
    rows[#rows + 1] = line
  end
  if #rows < height then
    fault.refuse(name, "it ends after %d rows, but the height is %d", #rows, height)
  end
  return table.concat(rows)
end

local function decode_map(lines, name, options)
  local width, height = read_size(lines, name)
  local cells = read_rows(lines, name, width, height)
  return grid.build(WORLD, options.world, function(world)
    local function layer(y)
      return grid.position(world, { 0, y, 0 }), grid.position(world, { width - 1, y, height - 1 })
    end
    local min, max = layer(0)
    world:fill(min, max, "wall")
    for y = 1, HEADROOM do
      local low, high = layer(y)
      world:set_area(low, high, cells, TERRAIN)
      max = high
    end
    return { format = "map", min = min, max = max, agent = { can = { "walk" }, height = 1 } }
  end)
end

local function decode_3dmap(lines, name, size, options)
  return grid.build(WORLD, options.world, function(world)
    local min, max = grid.position(world, { 0, 0, 0 }), grid.position(world, { size[1] - 1, size[2] - 1, size[3] - 1 })
    world:fill(min, max, "air")
    for number, line in lines do
      local x, y, z = text.three_integers(line)
      if not x then
        fault.refuse(fault.line(name, number), "expected a cell as 'x y z', not %s", fault.quote(line))
      elseif math.min(x, y, z) < 0 or x >= size[1] or y >= size[2] or z >= size[3] then
        local problem = "%s is outside the box of %d by %d by %d; cells count from 0"
        fault.refuse(fault.line(name, number), problem, fault.quote(line), size[1], size[2], size[3])
      end
      world:set(grid.position(world, { x, y, z }), "wall")
    end
    return { format = "3dmap", min = min, max = max, agent = { can = { "fly" }, height = 1 } }
  end)
end

--- Reads either kind of map.
---@param bytes string
---@param options? voxelpath.DecodeOptions
---@return voxelpath.World|nil world, voxelpath.FileInfo|string info or what is wrong
function movingai.decode(bytes, options)
  options = fault.options(options, { name = "string", world = "table" })
  local name = options.name or "map"
  local lines = text.lines(text.decode(bytes, name, "text_bytes"))
  local number, first = lines()
  if not number then
    fault.refuse(name, "it is empty")
  elseif first:lower():find("^type%s+octile$") then
    return decode_map(lines, name, options)
  end
  local place = fault.line(name, number)
  local size = { text.three_integers(first:lower():match("^voxel%s+(.*)") or "") }
  if not size[1] then
    fault.refuse(place, "expected 'type octile' or 'voxel X Y Z', not %s", fault.quote(first))
  end
  check_volume(place, size)
  return decode_3dmap(lines, name, size, options)
end

-- The names of the materials that are open, and of those that can be stood on.
local function classify(world)
  local open, firm = { air = true }, {}
  for name, def in pairs(world:materials()) do
    open[name] = not (def.solid or def.liquid or def.hazard or name == "void" or name == "unloaded")
    firm[name] = def.solid and not def.hazard
  end
  return open, firm
end

--- The lowest layer of a box as the floor of a `.map`, and the next as its walls.
---@param world voxelpath.World
---@param options? { min?: table, max?: table }
---@return string|nil text, string|nil problem
function movingai.encode_map(world, options)
  local min, max = grid.box(world, fault.options(options, BOX_OPTIONS))
  local width, height = max[1] - min[1] + 1, max[3] - min[3] + 1
  check_side(nil, "width", width)
  check_side(nil, "height", height)
  local open, firm = classify(world)
  local lines, row = { ("type octile\nheight %d\nwidth %d\nmap"):format(height, width) }, {}
  for z = min[3], max[3] do
    local values, palette = grid.read(world, { min[1], min[2], z }, { max[1], min[2] + 1, z })
    for x = 1, width do
      row[x] = firm[palette[values[x]]] and open[palette[values[width + x]]] and "." or "@"
    end
    lines[#lines + 1] = table.concat(row)
  end
  return table.concat(lines, "\n") .. "\n"
end

local function blocked_lines(world, low, high, corner, open)
  local values, palette = grid.read(world, low, high)
  local lines, i = {}, 0
  for z = low[3] - corner[3], high[3] - corner[3] do
    for y = low[2] - corner[2], high[2] - corner[2] do
      for x = low[1] - corner[1], high[1] - corner[1] do
        i = i + 1
        if not open[palette[values[i]]] then
          lines[#lines + 1] = ("%d %d %d\n"):format(x, y, z)
        end
      end
    end
  end
  return table.concat(lines)
end

--- Every cell of a box that is not open, as a `.3dmap`.
---@param world voxelpath.World
---@param options? { min?: table, max?: table }
---@return string|nil text, string|nil problem
function movingai.encode_3dmap(world, options)
  local min, max = grid.box(world, fault.options(options, BOX_OPTIONS))
  local size = { max[1] - min[1] + 1, max[2] - min[2] + 1, max[3] - min[3] + 1 }
  check_volume(nil, size)
  local parts, open = { ("voxel %d %d %d\n"):format(size[1], size[2], size[3]) }, classify(world)
  local bytes = #parts[1]
  for low, high in grid.pieces(min, max) do
    parts[#parts + 1] = blocked_lines(world, low, high, min, open)
    bytes = bytes + #parts[#parts]
    fault.limit(nil, "the map's size in bytes", bytes, "text_bytes")
  end
  return table.concat(parts)
end

return fault.guard(movingai)
