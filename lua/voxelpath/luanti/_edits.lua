-- Makes a path's edits on the map. `dig`, `place` and `open` take the driver's options and the cell, and tell whether
-- the cell is now as the path wants it. Protection has been checked by then.
local edits = {}

-- A gate that a schematic has placed may keep another state in its metadata, and then takes a click to catch up.
local CLICKS = 2

local function play(name, sound, pos)
  local sounds = (core.registered_nodes[name] or {}).sounds
  if sounds and sounds[sound] then
    core.sound_play(sounds[sound], { pos = pos }, true)
  end
end

-- core.dig_node digs in nobody's name, so it would refuse an NPC on its owner's own land.
---@param context voxelpath.luanti.Context
---@param options table
---@param pos table
---@return boolean
function edits.dig(context, options, pos)
  local node = core.get_node(pos)
  local material = context.catalog.defined[context.reader:material_of(pos, node)]
  if not (material and material.solid) then
    return true
  elseif not context.protection:is_breakable(options.owner, pos) then
    return false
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

---@param _ voxelpath.luanti.Context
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

-- Works a door by a mod's callback, or else as a click with no player would. Returns whether it is then as wanted.
local function work(reader, pos, wants_shut, callback, owner)
  for _ = 1, callback and 1 or CLICKS do
    if reader:is_shut(pos) == wants_shut then
      return true
    end
    local node, at = core.get_node(pos), vector.new(pos.x, pos.y, pos.z)
    local def = core.registered_nodes[node.name]
    if callback then
      callback(at, node, owner)
    elseif def and def.on_rightclick then
      def.on_rightclick(at, node, nil, ItemStack(""))
    end
  end
  return reader:is_shut(pos) == wants_shut
end

---@param context voxelpath.luanti.Context
---@param options table
---@param pos table
---@return boolean
function edits.open(context, options, pos)
  local base, door = context.reader:base_of(pos)
  if not context.reader:is_shut(base) then
    return true
  end
  local node = context.catalog.nodes[door.name]
  local opened = work(context.reader, base, false, node.fields.open, options.owner)
  if opened and options.close_doors then
    context.open_doors:add(base, node, options.owner)
  end
  return opened
end

--- Shuts a door that `open` has opened. One with an `open` of its own needs a `close` too.
---@param reader voxelpath.luanti.MapReader
---@param pos table
---@param node voxelpath.luanti.Node what it was when shut
---@param owner string
function edits.close(reader, pos, node, owner)
  if node.fields.close or not node.fields.open then
    work(reader, pos, true, node.fields.close, owner)
  end
end

return edits
