-- What the reader and the writer of scenes agree on.
return {
  HEADER = "voxelpath scene 1",

  --- The keys that need no `key` line. Materials that every world has come without a definition.
  STANDARD_KEYS = {
    ["."] = { name = "air" },
    ["?"] = { name = "unloaded" },
    ["X"] = { name = "void" },
    ["#"] = { name = "rock", def = { solid = true } },
    ["d"] = { name = "dirt", def = { solid = true, dig = 1 } },
    ["~"] = { name = "water", def = { liquid = true } },
    ["L"] = { name = "lava", def = { liquid = true, hazard = true } },
    ["H"] = { name = "ladder", def = { climb = true } },
    ["D"] = { name = "door", def = { solid = true, door = true } },
  },

  --- For each thing laid over the cells: its two positions, and its other fields.
  FEATURES = {
    zone = { ends = { "min", "max" }, fields = { "name", "cost", "forbid", "applies_to" } },
    link = { ends = { "from", "to" }, fields = { "name", "cost", "action", "requires", "both_ways" } },
    obstacle = { ends = { "min", "max" }, fields = { "name", "material" } },
  },
}
