-- Makes a path's edits on the map. Each function takes the catalog, the driver's options and the cell, and tells
-- whether the cell is now as the path wants it. Protection has been checked by then.
local doors = require("voxelpath.luanti._doors")

local edits = {}

local function play(name, sound, pos)
  local sounds = (core.registered_nodes[name] or {}).sounds
  if sounds and sounds[sound] then
    core.sound_play(sounds[sound], { pos = pos }, true)
  end
end

local function material_at(catalog, pos)
  return catalog.defined[catalog:material_of(pos, core.get_node(pos))] or {}
end

-- core.dig_node digs in nobody's name, so it would refuse an NPC on its owner's own land.
---@param catalog voxelpath.luanti.Catalog
---@param options table
---@param pos table
---@return boolean
function edits.dig(catalog, options, pos)
  local node = core.get_node(pos)
  if not material_at(catalog, pos).solid then
    return true
  end
  local drops = core.get_node_drops(node, options.tool or "")
  core.remove_node(pos)
  play(node.name, "dug", pos)
  if options.on_dig then
    options.on_dig(pos, node, drops)
  else
    for _, item in ipairs(drops) do
      core.add_item(pos, item)
    end
  end
  core.check_for_falling(pos)
  return true
end

---@param _ voxelpath.luanti.Catalog
---@param options table
---@param pos table
---@return boolean
function edits.place(_, options, pos)
  local name = options.place
  if type(name) == "function" then
    name = name(pos)
  end
  if name then
    core.set_node(pos, { name = name })
    play(name, "place", pos)
    core.check_for_falling(pos)
  end
  return name ~= nil and name ~= false
end

---@param catalog voxelpath.luanti.Catalog
---@param options table
---@param pos table
---@return boolean
function edits.open(catalog, options, pos)
  local base, node = doors.base(pos)
  local def = core.registered_nodes[node.name]
  local function is_shut()
    local now = core.registered_nodes[core.get_node(base).name]
    return material_at(catalog, base).door or (now and doors.is_shut(now))
  end
  if is_shut() then
    local open = catalog:fields_of(def).open
    if open then
      open(base, node, options.owner)
    else
      doors.click(base, node)
    end
  end
  return not is_shut()
end

return edits
