-- Reads terrain from Luanti's map generator. NAME.json gives `min`, `size` and the `palette` of nodes; NAME.u8.xz has
-- a byte a cell, x fastest, then y, then z. With `"order": "columns"` it is y, then x, then z, which packs smaller.
local cjson = require("cjson")
local unpack = unpack or table.unpack

local terrain = {}

terrain.JUNGLE = "bench/terrain/jungle"

local DIG_TIMES = { cracky = 3, choppy = 2, crumbly = 1, snappy = 0.5 }

local function read_all(handle)
  local bytes = handle:read("*a")
  handle:close()
  return bytes
end

local function material_of(node)
  local material =
    { solid = node.walkable, liquid = node.liquidtype ~= "none", loose = node.groups.falling_node ~= nil }
  for group, time in pairs(DIG_TIMES) do
    if node.walkable and node.groups[group] then
      material.dig = math.max(material.dig or 0, time)
    end
  end
  return material
end

local function cut(bytes, meta, min, max)
  local width, height = meta.size[1], meta.size[2]
  local x_stride, y_stride = 1, width
  if meta.order == "columns" then
    x_stride, y_stride = height, 1
  end
  local rows, row, byte = {}, {}, string.byte
  for z = min[3] - meta.min[3], max[3] - meta.min[3] do
    for y = min[2] - meta.min[2], max[2] - meta.min[2] do
      local first = 1 + z * width * height + y * y_stride + (min[1] - meta.min[1]) * x_stride
      for i = 0, max[1] - min[1] do
        row[i + 1] = byte(bytes, first + i * x_stride)
      end
      rows[#rows + 1] = string.char(unpack(row))
    end
  end
  return table.concat(rows)
end

-- The box from `min` to `max`, or all of it: `materials` for vp.world, and `min`, `max`, `data` and `palette` for
-- world:set_area.
function terrain.read(prefix, min, max)
  local meta = cjson.decode(read_all(assert(io.open(prefix .. ".json", "rb"))))
  local bytes = read_all(assert(io.popen(("xz -dc < '%s.u8.xz'"):format((prefix:gsub("'", "'\\''"))))))
  assert(#bytes == meta.size[1] * meta.size[2] * meta.size[3], "xz could not unpack " .. prefix .. ".u8.xz")

  local piece = { name = prefix:match("[^/]+$"), min = {}, max = {}, size = {}, palette = {}, materials = {} }
  for axis = 1, 3 do
    local low, high = math.floor(meta.min[axis]), math.floor(meta.min[axis] + meta.size[axis] - 1)
    piece.min[axis] = math.max(low, min and min[axis] or low)
    piece.max[axis] = math.min(high, max and max[axis] or high)
    piece.size[axis] = piece.max[axis] - piece.min[axis] + 1
  end
  for i, node in ipairs(meta.palette) do
    piece.palette[i - 1] = node.name
    piece.materials[node.name] = node.name ~= "air" and material_of(node) or nil
  end
  piece.data = cut(bytes, meta, piece.min, piece.max)
  return piece
end

return terrain
