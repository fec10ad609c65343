-- A material as one agent sees it: its tags, costs and shape.
local shape = require("spec.reference.shape")

local material = {}

local FLAGS = { "solid", "liquid", "hazard", "climb", "door", "loose" }
local STANDARD = { diggable = true, open = true, void = true, unloaded = true }
for _, flag in ipairs(FLAGS) do
  STANDARD[flag] = true
end

local function tags_of(name, def)
  local tags = { diggable = def.dig and true or nil }
  for _, flag in ipairs(FLAGS) do
    tags[flag] = def[flag] or nil
  end
  for _, tag in ipairs(def.tags or {}) do
    tags[tag] = true
  end
  local nothing = name == "void" or name == "unloaded"
  tags.open = not (nothing or def.solid or def.liquid or def.hazard) or nil
  if nothing or not STANDARD[name] then
    tags[name] = true
  end
  return tags
end

-- An override by name wins over one by tag.
local function overridden(name, def, overrides)
  local tags, keys, result = tags_of(name, def), {}, {}
  for key in pairs(overrides) do
    keys[#keys + 1] = key ~= name and tags[key] and key or nil
  end
  table.sort(keys)
  keys[#keys + 1] = overrides[name] and name or nil
  for field, value in pairs(def) do
    result[field] = value
  end
  for _, key in ipairs(keys) do
    for field, value in pairs(overrides[key]) do
      result[field] = value
    end
  end
  return result
end

-- What is in a shape's cell besides the shape.
local function rest_of(made)
  if not made.tags.liquid then
    return material.AIR
  end
  local hazard = made.tags.hazard
  return { tags = { liquid = true, hazard = hazard, open = not hazard and made.shape.low or nil } }
end

-- `width` is the body's, in sixteenths.
function material.new(name, def, overrides, width)
  def = overridden(name, def, overrides or {})
  local made = { name = name, tags = tags_of(name, def), dig = def.dig or nil, cost = def.cost or 1 }
  made.boxes = def.solid and def.boxes and def.boxes[1] and def.boxes or nil
  if made.boxes then
    made.shape = shape.new(made.boxes, width, def.door)
    made.rest = made.shape and rest_of(made)
  end
  return made
end

material.AIR = material.new("air", {})
material.PLACED = material.new("(placed)", { solid = true })
material.FLOODED = material.new("(flooded)", { liquid = true })

return material
