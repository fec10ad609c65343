-- A world's materials and tags: checking definitions, and turning names into the core's numbers and back.
local check = require("voxelpath._internal.check")
local core = require("voxelpath.core")
local next, pairs = require("voxelpath._internal.keys").next, require("voxelpath._internal.keys").pairs

---@class voxelpath.Override
---@field solid boolean?
---@field liquid boolean?
---@field hazard boolean?
---@field climb boolean? a ladder or a vine
---@field door boolean?
---@field loose boolean? falls like sand
---@field tags string[]? a mod's own
---@field dig number|false? time to dig; without one it is unbreakable
---@field cost number? multiplies moves that end in it or on it

---@class voxelpath.Material: voxelpath.Override
---@field boxes number[][]? collision boxes {x1, y1, z1, x2, y2, z2} relative to the cell's centre

local limits = core.limits

local FLAGS = { solid = 1, liquid = 2, hazard = 4, climb = 8, door = 16, loose = 32 }
local DIGGABLE = 64
local STANDARD_TAGS = check.set("solid liquid hazard climb door loose diggable open void unloaded")
local OVERRIDE_FIELDS = check.set("solid liquid hazard climb door loose tags dig cost")
local MATERIAL_FIELDS = check.set("solid liquid hazard climb door loose tags dig cost boxes")
local BOX_REACH = 2

local material = {}

--- What a material and an override have in common, as the core takes it.
---@param def table
---@param what string
---@return table
local function read_fields(def, what)
  local record = { flags = 0, cleared = 0 }
  for name, flag in pairs(FLAGS) do
    local value = check.flag(def[name], what .. "." .. name)
    record.flags = record.flags + (value and flag or 0)
    record.cleared = record.cleared + (value == false and flag or 0)
  end
  if def.dig == false then
    record.cleared = record.cleared + DIGGABLE
  elseif def.dig ~= nil then
    record.flags, record.dig = record.flags + DIGGABLE, check.number(def.dig, what .. ".dig", 0, limits.cost)
  end
  record.cost = check.optional(check.positive, def.cost, what .. ".cost", limits.cost)
  record.tags = check.optional(check.names, def.tags, what .. ".tags") or {}
  for _, tag in ipairs(record.tags) do
    if STANDARD_TAGS[tag] then
      check.fail("%s.tags has the standard tag '%s', which follows from the other fields; remove it", what, tag)
    end
  end
  return record
end

---@param boxes any
---@param what string
---@return number[] numbers six for each box, low corner first
local function read_boxes(boxes, what)
  local list, numbers = check.list(boxes, what, limits.boxes), {}
  for i, given in ipairs(type(list[1]) == "number" and { list } or list) do
    local name = ("%s[%d]"):format(what, i)
    local box = check.list(given, name, 6)
    for axis = 1, 3 do
      local a = check.number(box[axis], ("%s[%d]"):format(name, axis), -BOX_REACH, BOX_REACH)
      local b = check.number(box[axis + 3], ("%s[%d]"):format(name, axis + 3), -BOX_REACH, BOX_REACH)
      numbers[6 * i - 6 + axis], numbers[6 * i - 3 + axis] = math.min(a, b), math.max(a, b)
    end
  end
  return numbers
end

---@param world voxelpath.World
---@param tags string[]
function material.add_tags(world, tags)
  for _, tag in ipairs(tags) do
    world._tags[tag] = true
  end
end

---@param world voxelpath.World
---@param number integer
---@param name string
---@param tags string[]
local function remember(world, number, name, tags)
  world._numbers[name], world._names[number], world._tags[name] = number, name, true
  material.add_tags(world, tags)
end

--- Learns the materials that the core has: the first three, or those of a save.
---@param world voxelpath.World
function material.read_back(world)
  material.add_tags(world, check.sorted_keys(STANDARD_TAGS))
  for number = 0, core.material_count(world._handle) - 1 do
    local name, _, _, _, tags = core.material_get(world._handle, number)
    if name then
      remember(world, number, name, tags)
    end
  end
end

---@param world voxelpath.World
---@param name string
---@param def voxelpath.Material
function material.define(world, name, def)
  local what = "materials." .. check.name(name, "a material's name")
  check.fields(check.type(def, "table", what), MATERIAL_FIELDS, what, "field")
  local record = read_fields(def, what)
  record.boxes = check.optional(read_boxes, def.boxes, what .. ".boxes")
  remember(world, check.succeeded(core.material_define(world._handle, name, record)), name, record.tags)
end

---@param world voxelpath.World
---@param name any
---@param what string?
---@return integer
function material.number(world, name, what)
  local number = world._numbers[name]
  if not number then
    check.unknown("material", name, world._numbers, what, "define it first with world:material")
  end
  return number
end

---@param tags table<string, true> those that the world knows
---@param tag any
---@param what string
function material.check_tag(tags, tag, what)
  if not tags[tag] then
    check.unknown("tag", tag, tags, what, "first define a material that has this name or tag")
  end
end

---@param flags integer
---@param flag integer
---@return boolean
local function has(flags, flag)
  return flags % (2 * flag) >= flag
end

---@param world voxelpath.World
---@param number integer
---@return voxelpath.Material
local function definition(world, number)
  local _, flags, dig, cost, tags, numbers = core.material_get(world._handle, number)
  ---@type table<string, any>
  local def = {
    dig = has(flags, DIGGABLE) and dig or nil,
    cost = cost ~= 0 and cost ~= 1 and cost or nil,
    tags = tags[1] and tags,
    boxes = numbers[1] and {},
  }
  for name, flag in pairs(FLAGS) do
    def[name] = has(flags, flag) or nil
  end
  for i = 1, #numbers, 6 do
    local n = numbers
    def.boxes[#def.boxes + 1] = { n[i], n[i + 1], n[i + 2], n[i + 3], n[i + 4], n[i + 5] }
  end
  return def
end

--- What vp.world would need to make the same materials.
---@param world voxelpath.World
---@return table<string, voxelpath.Material>
function material.all(world)
  local all = {}
  for name, number in pairs(world._numbers) do
    all[name] = definition(world, number)
  end
  all.void, all.unloaded, all.air = nil, nil, next(all.air) and all.air or nil
  return all
end

--- An agent's overrides as the core takes them. Those by name come last, so that they win over those by tag.
---@param world voxelpath.World
---@param given any
---@return table[]
function material.overrides(world, given)
  for tag in pairs(check.type(given, "table", "materials")) do
    material.check_tag(world._tags, tag, "materials")
  end
  local overrides, tags = {}, check.sorted_keys(given)
  for rank = 1, 3 do
    for _, tag in ipairs(tags) do
      if rank == (STANDARD_TAGS[tag] and 1 or world._numbers[tag] and 3 or 2) then
        local what = "materials." .. tag
        local record = read_fields(check.fields(given[tag], OVERRIDE_FIELDS, what, "field"), what)
        record.tag = tag
        overrides[#overrides + 1] = record
      end
    end
  end
  return overrides
end

---@param name string
---@param def voxelpath.Material
---@return table<string, any> tags each that the material has is true
local function tags_of(name, def)
  local tags = { [name] = not STANDARD_TAGS[name], diggable = def.dig ~= nil }
  tags.open = not (def.solid or def.liquid or def.hazard)
  for flag in pairs(FLAGS) do
    tags[flag] = def[flag]
  end
  for _, tag in ipairs(def.tags or {}) do
    tags[tag] = true
  end
  return tags
end

--- All materials as an agent with these overrides sees them, for showing to people. It follows rules/traits.c: an
--- override is chosen by the material's own tags, and not by those that an earlier one added.
---@param world voxelpath.World
---@param given table<string, voxelpath.Override>
---@return table<string, voxelpath.Material>
function material.overridden(world, given)
  local all, overrides = material.all(world), material.overrides(world, given)
  all.air = all.air or {}
  for name, def in pairs(all) do
    local own, tags = tags_of(name, def), def.tags or {}
    for _, override in ipairs(overrides) do
      if own[override.tag] then
        for field, value in pairs(given[override.tag]) do
          def[field] = value or nil
        end
        for _, tag in ipairs(override.tags) do
          tags[#tags + 1] = tag
        end
      end
    end
    def.tags = tags
  end
  all.air.solid = nil
  return all
end

return material
