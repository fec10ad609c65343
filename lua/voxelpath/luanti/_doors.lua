-- Doors and fence gates, as Minetest Game's `doors` mod and the many mods built on it make them.
local doors = {}

--- The node over every door. It takes its shape and state from the node under it.
doors.TOP = "doors:hidden"

--- Whether the node and the `TOP` over it are one door, as a gate is not.
---@param def table
---@return boolean
function doors.is_tall(def)
  return type(def.door) == "table" and def.name:find("_[abcd]$") ~= nil
end

--- Whether the node is a door or a gate, open or shut.
---@param def table
---@return boolean
function doors.is_any(def)
  return doors.is_tall(def) or def._gate ~= nil
end

---@param def table
---@return boolean
function doors.is_shut(def)
  return def.name:find(doors.is_tall(def) and "_[ab]$" or "_closed$") ~= nil and doors.is_any(def)
end

--- The node that is the door: this one, or the one under it.
---@param pos table
---@return table pos
---@return table node
function doors.base(pos)
  local node = core.get_node(pos)
  if node.name == doors.TOP then
    pos = vector.new(pos.x, pos.y - 1, pos.z)
    node = core.get_node(pos)
  end
  return pos, node
end

--- Whether a lock keeps this player's NPCs out.
---@param pos table
---@param owner string
---@return boolean
function doors.is_locked(pos, owner)
  local base, node = doors.base(pos)
  local def = core.registered_nodes[node.name]
  local lock_owner = def and def.protected and core.get_meta(base):get_string("owner") or ""
  return lock_owner ~= "" and lock_owner ~= owner
end

--- Uses the node as a click would, with no player.
---@param pos table
---@param node table
function doors.click(pos, node)
  local def = core.registered_nodes[node.name]
  if def and def.on_rightclick then
    def.on_rightclick(pos, node, nil, ItemStack(""))
  end
end

return doors
