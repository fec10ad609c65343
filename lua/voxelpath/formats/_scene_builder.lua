-- From a parsed scene to a world.
local fault = require("voxelpath.formats._fault")
local grid = require("voxelpath.formats._grid")
local merged = require("voxelpath._internal.merged")
local syntax = require("voxelpath.formats._scene_syntax")
local pairs = require("voxelpath._internal.keys").pairs

local function check_slice(scene, slice, height, length)
  if #slice.rows ~= height or height == 0 then
    local wanted = height == 0 and "at least one" or height .. " like the first"
    fault.refuse(slice.place, "this %s has %d rows, but needs %s", scene.view, #slice.rows, wanted)
  end
  for i, row in ipairs(slice.rows) do
    if #row ~= length then
      fault.refuse(fault.line(scene.name, slice.numbers[i]), "this row is %d long, but the first is %d", #row, length)
    end
  end
end

local function box_of(scene)
  local first, depth = scene.slices[1], #scene.slices
  local height, length = #first.rows, #(first.rows[1] or "")
  for _, slice in ipairs(scene.slices) do
    check_slice(scene, slice, height, length)
  end
  local width, axis = math.ceil(length / scene.key_length), scene.view == "layer" and 2 or 3
  local size = axis == 2 and { width, depth, height } or { width, height, depth }
  if scene.size and table.concat(scene.size, " ") ~= table.concat(size, " ") then
    fault.refuse(scene.size.place, "the rows have the size %s; the file may be cut", table.concat(size, " "))
  elseif scene.min and scene.min[axis] ~= first.at then
    fault.refuse(first.place, "expected '%s %d', to agree with min", scene.view, scene.min[axis])
  end
  local min = scene.min and { scene.min[1], scene.min[2], scene.min[3] } or { 0, 0, 0 }
  min[axis] = first.at
  return min, { min[1] + size[1] - 1, min[2] + size[2] - 1, min[3] + size[3] - 1 }
end

local function add_standard_keys(scene)
  for key, standard in pairs(syntax.STANDARD_KEYS) do
    scene.keys[key] = scene.keys[key] or scene.key_length == 1 and standard or nil
  end
end

-- The standard keys' materials are defined only if something names them, so that a scene is written back as it was.
local function use_material(scene, name)
  for _, standard in pairs(syntax.STANDARD_KEYS) do
    if standard.name == name and standard.def and not scene.materials[name] then
      scene.materials[name] = { def = standard.def, place = scene.name }
    end
  end
end

-- Turns each slice's rows into values for set_area, and returns their palette.
local function number_cells(scene)
  local palette, value_of, length = {}, {}, scene.key_length
  local function add(key, number, column)
    if not scene.keys[key] then
      local problem = "%s in column %d is no key; add a line 'key K NAME {fields}'"
      fault.refuse(fault.line(scene.name, number), problem, fault.quote(key), column)
    end
    palette[#palette + 1], value_of[key] = scene.keys[key].name, #palette + 1
    use_material(scene, scene.keys[key].name)
    return #palette
  end
  for _, slice in ipairs(scene.slices) do
    local values, count, rows = {}, 0, slice.rows
    for i = 1, #rows do
      local r = scene.view == "side" and #rows + 1 - i or i
      for column = 1, #rows[r], length do
        local key = rows[r]:sub(column, column + length - 1)
        count = count + 1
        values[count] = value_of[key] or add(key, slice.numbers[r], column)
      end
    end
    slice.values = values
  end
  return palette
end

-- A world takes its materials all at once, so each is tried alone first, to name the line of a mistake.
local function world_options(scene, given)
  local materials, named = {}, merged(scene.keys, { scene.background })
  for _, entry in pairs(named) do
    if entry.place then
      use_material(scene, entry.name)
    end
  end
  grid.scratch(function(world)
    for _, name in ipairs(fault.sorted_keys(scene.materials)) do
      materials[name] = scene.materials[name].def
      fault.with_data(scene.materials[name].place, world.material, world, name, materials[name])
    end
    for _, entry in pairs(named) do
      if entry.place and not (given.materials and given.materials[entry.name]) then
        fault.with_data(entry.place, world.set, world, { 0, 0, 0 }, entry.name)
      end
    end
    return true
  end)
  return { materials = materials, background = scene.background and scene.background.name or "void" }
end

local function position_of(world, cell, place)
  local position = fault.with_data(place, grid.position, world, cell)
  fault.with_data(place, world.get, world, position)
  return position
end

local function add_feature(world, feature)
  local fields, ends = merged(feature.def), {}
  for i, key in ipairs(syntax.FEATURES[feature.kind].ends) do
    if type(fields[key]) ~= "table" or #fields[key] ~= 3 then
      fault.refuse(feature.place, '"%s" must be [x, y, z]', key)
    end
    ends[i], fields[key] = position_of(world, fields[key], feature.place), nil
  end
  if feature.kind == "obstacle" then
    local material = fields.material
    fields.material = nil
    return fault.with_data(feature.place, world.obstacle, world, ends[1], ends[2], material, fields)
  end
  return fault.with_data(feature.place, world[feature.kind], world, ends[1], ends[2], fields)
end

local function set_cells(world, scene, min, max, palette)
  local axis = scene.view == "layer" and 2 or 3
  for _, slice in ipairs(scene.slices) do
    local low, high, place = merged(min), merged(max), (scene.min or slice).place
    low[axis], high[axis] = slice.at, slice.at
    world:set_area(position_of(world, low, place), position_of(world, high, place), slice.values, palette)
  end
end

local function add_rules(world, scene)
  for _, capability in ipairs(scene.capabilities) do
    fault.with_data(capability.place, world.capability, world, capability.name)
  end
  local names = fault.sorted_keys(scene.region_types)
  fault.limit(scene.name, "the number of region types", #names, "definitions")
  for _, name in ipairs(names) do
    fault.with_data(scene.region_types[name].place, world.region_type, world, name, scene.region_types[name].def)
  end
  for _, feature in ipairs(scene.features) do
    add_feature(world, feature)
  end
  if scene.agent then
    fault.with_data(scene.agent.place, world.agent, world, scene.agent.def)
  end
end

---@param scene table from the parser
---@param given table|nil the caller's options for the world
---@return voxelpath.World, voxelpath.FileInfo
return function(scene, given)
  scene.key_length = scene.key_length or 1
  local min, max = box_of(scene)
  fault.limit(scene.name, "the box", grid.volume(min, max), "scene_cells")
  add_standard_keys(scene)
  local palette = number_cells(scene)
  for _, feature in ipairs(scene.features) do
    use_material(scene, feature.def.material)
  end
  return grid.build(world_options(scene, given or {}), given, function(world)
    set_cells(world, scene, min, max, palette)
    add_rules(world, scene)
    return {
      format = "scene",
      min = grid.position(world, min),
      max = grid.position(world, max),
      start = scene.start and position_of(world, scene.start, scene.start.place),
      goal = scene.goal and position_of(world, scene.goal, scene.goal.place),
      agent = scene.agent and scene.agent.def,
    }
  end)
end
