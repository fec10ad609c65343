-- Mineclonia.
return {
  mods = { "mcl_core", "mcl_trees" },
  hand = "^mcl_meshhand:.*_surv$",
  creative = "^mcl_meshhand:.*_crea$",
  hardness = "_mcl_hardness",
  doors = {
    { kind = "door", group = "door", name = "_[bt]_%d$", open = "_2$", top = "_t_%d$" },
    { kind = "gate", group = "fence_gate", open = "_open$" },
    { kind = "trapdoor", group = "trapdoor" },
  },
  -- These hurt by the game's own code, and have no `damage_per_second`.
  nodes = {
    ["mcl_core:cactus"] = { hazard = true },
    ["mcl_flowers:wither_rose"] = { hazard = true },
    ["mcl_nether:magma"] = { hazard = true },
    ["mcl_powder_snow:powder_snow"] = { hazard = true },
    ["group:lit_campfire"] = { hazard = true },
    ["group:sweet_berry_thorny"] = { hazard = true },
  },
}
