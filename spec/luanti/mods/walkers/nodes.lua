-- What the game that is running calls each kind of node.
if core.get_modpath("plain") then
  return {
    stone = "plain:stone",
    dirt = "plain:dirt",
    bedrock = "plain:bedrock",
    pick = "plain:pick",
    door = "plain:door",
    iron_door = "plain:iron_door",
    lower = "%s_lower_%d",
    upper = "%s_upper_%d",
    gate = "plain:gate",
    trapdoor = "plain:trapdoor",
    iron_trapdoor = "plain:iron_trapdoor",
    ladder = "plain:ladder",
    hazards = { "plain:cactus", "plain:magma", "plain:flame" },
    slow = { "plain:web", "plain:bush" },
    slope = "plain:slope",
  }
end

assert(core.get_modpath("mcl_core"), "GAME must be VoxeLibre or Mineclonia")
local is_mineclonia = core.get_modpath("mcl_trees") ~= nil
return {
  stone = "mcl_core:stone",
  dirt = "mcl_core:dirt",
  bedrock = "mcl_core:bedrock",
  pick = "mcl_tools:pick_iron",
  door = is_mineclonia and "mcl_doors:door_oak" or "mcl_doors:wooden_door",
  iron_door = "mcl_doors:iron_door",
  lower = "%s_b_%d",
  upper = "%s_t_%d",
  gate = is_mineclonia and "mcl_fences:oak_fence_gate" or "mcl_fences:fence_gate",
  trapdoor = is_mineclonia and "mcl_doors:trapdoor_oak" or "mcl_doors:trapdoor",
  iron_trapdoor = "mcl_doors:iron_trapdoor",
  ladder = "mcl_core:ladder",
  hazards = {
    "mcl_core:cactus",
    "mcl_nether:magma",
    "mcl_flowers:wither_rose",
    "mcl_farming:sweet_berry_bush_2",
    "mcl_campfires:campfire_lit",
    is_mineclonia and "mcl_powder_snow:powder_snow" or nil,
  },
  slow = { "mcl_core:cobweb", "mcl_farming:sweet_berry_bush_0" },
  slope = not is_mineclonia and "mcl_minecarts:rail_v2_sloped" or nil,
}
