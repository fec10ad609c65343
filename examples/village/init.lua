-- An example for voxelpath. It needs no trust: it only depends on the voxelpath mod.
local folder = core.get_modpath("village")
local land = dofile(folder .. "/land.lua")
local villagers = dofile(folder .. "/villagers.lua")

village = {}

--- Builds a village with its ground at `origin`, and returns its ten villagers.
function village.found(origin, owner)
  local homes, bounds = land.build(origin)
  return villagers.settle(homes, bounds, owner)
end

core.register_chatcommand("village", {
  description = "Replace the land round you, 38 by 30 nodes, with a village",
  privs = { server = true },
  func = function(name)
    local player = core.get_player_by_name(name)
    if not player then
      return false, "You have to be in the world."
    end
    village.found(vector.offset(vector.round(player:get_pos()), -7, -1, -15), name)
    return true, "Try /voxelpath paths, /voxelpath regions and /voxelpath stats."
  end,
})
