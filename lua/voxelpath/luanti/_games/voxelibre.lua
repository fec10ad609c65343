-- VoxeLibre, which was MineClone 2.
return {
  mods = { "mcl_core", "mcl_playerplus" },
  hand = "^mcl_meshhand:.*_surv$",
  creative = "^mcl_meshhand:.*_crea$",
  hardness = "_mcl_hardness",
  doors = {
    { kind = "door", group = "door", name = "_[bt]_%d$", open = "_[24]$", top = "_t_%d$" },
    { kind = "gate", group = "fence_gate", open = "_open$" },
    { kind = "trapdoor", group = "trapdoor" },
  },
  nodes = {
    -- These hurt by the game's own code, and have no `damage_per_second`.
    ["mcl_core:cactus"] = { hazard = true },
    ["mcl_flowers:wither_rose"] = { hazard = true },
    ["mcl_nether:magma"] = { hazard = true },
    ["group:lit_campfire"] = { hazard = true },
    ["group:sweet_berry_thorny"] = { hazard = true },
    -- These have a `liquidtype` only to slow a player down.
    ["group:fake_liquid"] = { liquid = false },
    ["group:sweet_berry"] = { liquid = false },
  },
}
