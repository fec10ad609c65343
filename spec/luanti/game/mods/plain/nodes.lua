local function node(name, def)
  core.register_node("plain:" .. name, def)
end

local function liquid(name, def)
  def.walkable, def.liquidtype, def.liquid_range = false, "source", 0
  def.liquid_alternative_source, def.liquid_alternative_flowing = "plain:" .. name, "plain:" .. name
  node(name, def)
end

node("stone", { _tool = "pick", _hardness = 2 })
node("dirt", { _tool = "hand", _hardness = 1 })
node("bedrock", { _tool = "pick", _hardness = -1 })
node("safe", {
  _tool = "hand",
  _hardness = 1,
  can_dig = function(_, player)
    return player:get_player_name() == "banker"
  end,
})

node("cactus", {})
node("magma", { groups = { scorching = 1 } })
node("flame", { walkable = false, groups = { scorching = 1 } })

liquid("water", {})
liquid("web", { liquid_viscosity = 14 })
liquid("mist", { liquid_move_physics = false })
node("bush", { walkable = false, move_resistance = 7 })
node("gel", { walkable = false, liquid_move_physics = true })

node("ladder", { walkable = false, climbable = true })
-- Two definitions that were merged key by key leave numbers among the boxes.
node("slope", {
  paramtype2 = "facedir",
  collision_box = {
    type = "fixed",
    fixed = { { -0.5, -0.5, -0.5, 0.5, 0, 0.5 }, { -0.5, 0, 0, 0.5, 0.5, 0.5 }, -0.5, 0.5, -0.4, 0.5 },
  },
})

core.register_alias("mapgen_stone", "plain:stone")
core.register_alias("mapgen_water_source", "plain:water")
core.register_alias("mapgen_river_water_source", "plain:water")
