local folder = core.get_modpath("plain")
dofile(folder .. "/nodes.lua")
dofile(folder .. "/doors.lua")
dofile(folder .. "/digging.lua")

voxelpath.register_game({
  hand = "^plain:hand_survival$",
  creative = "^plain:hand_creative$",
  hardness = "_hardness",
  doors = {
    { kind = "door", group = "door", open = "_2$", top = "_upper_" },
    { kind = "gate", group = "gate", open = "_open$" },
    { kind = "trapdoor", group = "trapdoor" },
  },
  nodes = {
    ["plain:cactus"] = { hazard = true },
    ["group:scorching"] = { hazard = true },
    ["plain:web"] = { liquid = false },
  },
})
