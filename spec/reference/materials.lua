-- The materials of the scenes and random worlds, and the letter that stands for each in a picture.
local HALF = { -0.5, -0.5, -0.5, 0.5, 0, 0.5 }

local function shaped(...)
  return { solid = true, boxes = { ... } }
end

local defs = {
  rock = { solid = true },
  dirt = { solid = true, dig = 1 },
  ore = { solid = true, dig = 3.5, tags = { "shiny" } },
  sand = { solid = true, dig = 1, loose = true },
  ice = { solid = true, tags = { "shiny" } },
  mud = { solid = true, cost = 5 },
  road = { solid = true, cost = 0.5 },
  magma = { solid = true, hazard = true, dig = 1 },
  water = { liquid = true },
  lava = { liquid = true, hazard = true },
  fire = { hazard = true },
  web = { cost = 3 },
  ladder = { climb = true },
  door = { solid = true, door = true, dig = 1 },
  carpet = shaped({ -0.5, -0.5, -0.5, 0.5, -0.4375, 0.5 }),
  snow = shaped({ -0.5, -0.5, -0.5, 0.5, -0.25, 0.5 }),
  slab = shaped(HALF),
  top_slab = shaped({ -0.5, 0, -0.5, 0.5, 0.5, 0.5 }),
  chest = { solid = true, dig = 2, boxes = { { -0.4375, -0.5, -0.4375, 0.4375, 0.375, 0.4375 } } },
  fence = shaped({ -0.5, -0.5, -0.125, 0.5, 1, 0.125 }, { -0.125, -0.5, -0.5, 0.125, 1, 0.5 }),
  pane = shaped({ -0.0625, -0.5, -0.5, 0.0625, 0.5, 0.5 }),
  stair_up_x = shaped(HALF, { 0, 0, -0.5, 0.5, 0.5, 0.5 }),
  stair_down_x = shaped(HALF, { -0.5, 0, -0.5, 0, 0.5, 0.5 }),
  stair_up_z = shaped(HALF, { -0.5, 0, 0, 0.5, 0.5, 0.5 }),
  stair_down_z = shaped(HALF, { -0.5, 0, -0.5, 0.5, 0.5, 0 }),
  leaf_x = shaped({ 0.375, -0.5, -0.5, 0.5, 0.5, 0.5 }),
  leaf_z = shaped({ -0.5, -0.5, 0.375, 0.5, 0.5, 0.5 }),
  leaf_back_x = shaped({ -0.5, -0.5, -0.5, -0.375, 0.5, 0.5 }),
}

local LETTERS = [[
  . air    # rock   d dirt   o ore    s sand     i ice    m mud    r road     M magma   ~ water   L lava   f fire
  w web    H ladder D door   , carpet * snow     _ slab   ^ top_slab          c chest   F fence   | pane   X void
  / stair_up_x      \ stair_down_x    v stair_up_z        A stair_down_z      ] leaf_x  = leaf_z  [ leaf_back_x
  ? unloaded
]]

local materials = { defs = defs, by_letter = {}, letters = {} }
for letter, name in LETTERS:gmatch("(%S)%s+(%S+)") do
  materials.by_letter[letter], materials.letters[name] = name, letter
end

return materials
