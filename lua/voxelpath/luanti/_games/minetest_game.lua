-- Minetest Game's `doors` mod. Many other games and mods build on it, so this holds everywhere.
return {
  doors = {
    { kind = "door", has = "door", name = "_[abcd]$", open = "_[cd]$", above = "doors:hidden", lock = "protected" },
    { kind = "gate", has = "_gate", open = "_open$" },
    { kind = "trapdoor", has = "sound_open", name = "trapdoor", lock = "protected" },
  },
}
