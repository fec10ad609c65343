-- The page's cells and materials, and what is laid over them.
local runs = require("voxelpath.viewer._runs")

local terrain = {}

local STANDARD_TAGS = { "solid", "liquid", "hazard", "climb", "door", "loose" }

--- What an agent may see differently from the world.
---@param def voxelpath.Material
---@return table
function terrain.facts(def)
  local tags = {}
  for _, tag in ipairs(STANDARD_TAGS) do
    tags[#tags + 1] = def[tag] and tag or nil
  end
  for _, tag in ipairs(def.tags or {}) do
    tags[#tags + 1] = tag
  end
  return { tags = tags, dig = def.dig, cost = def.cost }
end

local function describe_material(name, def, style)
  local material = terrain.facts(def)
  material.name, material.boxes, material.count = name, def.boxes, 0
  material.color, material.hidden = style.color, style.hidden
  return material
end

--- Gives each of `chunks` its `cells`, and `unloaded` if that is all it holds. Nothing is loaded for this.
---@param box voxelpath.viewer.Box
---@param chunks table[]
---@param styles table<string, table>
---@param obstacles table[]
---@return table[] materials those of the cells and the obstacles, which `cells` numbers from 0; air is first
function terrain.read(box, chunks, styles, obstacles)
  local defs, materials, numbers = box.world:materials(), {}, {}
  local function number_of(name)
    if not numbers[name] then
      numbers[name] = #materials
      materials[#materials + 1] = describe_material(name, defs[name] or {}, styles[name] or {})
    end
    return numbers[name]
  end
  number_of("air")
  for _, chunk in ipairs(chunks) do
    local values, palette = box.world:get_area(box:corners(chunk))
    chunk.cells = runs.encode(values, function(value, length)
      local number = number_of(palette[value])
      materials[number + 1].count = materials[number + 1].count + length
      chunk.unloaded = (length == #values and palette[value] == "unloaded") or nil
      return number
    end)
  end
  for _, obstacle in ipairs(obstacles) do
    number_of(obstacle.material)
  end
  return materials
end

local function overlaps(box, a, b)
  for axis = 1, 3 do
    if math.max(a[axis], b[axis]) < 0 or math.min(a[axis], b[axis]) >= box.size[axis] then
      return false
    end
  end
  return true
end

--- The zones or obstacles that touch the box, cut to it.
---@param box voxelpath.viewer.Box
---@param features table[]
---@return table[]
function terrain.boxes(box, features)
  local found = {}
  for _, feature in ipairs(features) do
    local a, b, min, max = { box:cell(feature.min) }, { box:cell(feature.max) }, {}, {}
    for axis = 1, 3 do
      min[axis] = math.max(math.min(a[axis], b[axis]), 0)
      max[axis] = math.min(math.max(a[axis], b[axis]), box.size[axis] - 1)
    end
    local shown = { name = feature.name, min = min, max = max, material = feature.material }
    shown.cost, shown.forbid, shown.applies_to = feature.cost, feature.forbid, feature.applies_to
    found[#found + 1] = overlaps(box, a, b) and shown or nil
  end
  return found
end

--- The world's links with an end in the box.
---@param box voxelpath.viewer.Box
---@return table[]
function terrain.links(box)
  local found = {}
  for _, link in ipairs(box.world:links()) do
    local from, to = { box:cell(link.from) }, { box:cell(link.to) }
    if overlaps(box, from, from) or overlaps(box, to, to) then
      local shown = { name = link.name, from = from, to = to, both_ways = link.both_ways }
      shown.action, shown.cost, shown.requires = link.action, link.cost, link.requires
      found[#found + 1] = shown
    end
  end
  return found
end

return terrain
