-- The materials of the scenes and random worlds, and the letter that stands for each in a picture.
local merged = require("voxelpath._internal.merged")

local HALF, TOP_HALF = { -0.5, -0.5, -0.5, 0.5, 0, 0.5 }, { -0.5, 0, -0.5, 0.5, 0.5, 0.5 }

local function shaped(...)
  return { solid = true, boxes = { ... } }
end

local function also(def, ...)
  for _, flag in ipairs({ ... }) do
    def[flag] = true
  end
  return def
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
  top_slab = shaped(TOP_HALF),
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
  kerb = shaped({ 0.375, -0.5, -0.5, 0.5, -0.125, 0.5 }),
  trapdoor = shaped({ -0.5, -0.5, -0.5, 0.5, 0.5, -0.3125 }),
  rungs = also(shaped({ 0.3125, -0.5, -0.5, 0.5, 0.5, 0.5 }), "climb"),
  shelf = shaped({ -0.5, 0.125, -0.5, -0.125, 0.25, 0.5 }),
  pod = shaped({ -0.1875, -0.25, 0.1875, 0.1875, 0.25, 0.5 }),
  post = shaped({ -0.125, -0.5, -0.125, 0.125, 1, 0.125 }),
  pot = shaped({ -0.1875, -0.5, -0.1875, 0.1875, -0.125, 0.1875 }),
  vat = shaped(
    { -0.5, -0.5, -0.5, 0.5, -0.375, 0.5 },
    { -0.5, -0.5, -0.5, -0.375, 0.5, 0.5 },
    { 0.375, -0.5, -0.5, 0.5, 0.5, 0.5 },
    { -0.5, -0.5, -0.5, 0.5, 0.5, -0.375 },
    { -0.5, -0.5, 0.375, 0.5, 0.5, 0.5 }
  ),
  wet_slab = also(shaped(HALF), "liquid"),
  wet_top_slab = also(shaped(TOP_HALF), "liquid"),
  hatch = also(shaped({ -0.5, 0.3125, -0.5, 0.5, 0.5, 0.5 }), "door"),
  low_hatch = also(shaped({ -0.5, -0.5, -0.5, 0.5, -0.3125, 0.5 }), "door"),
}

local LETTERS = [[
  . air    # rock   d dirt   o ore    s sand     i ice    m mud    r road     M magma   ~ water   L lava   f fire
  w web    H ladder D door   , carpet * snow     _ slab   ^ top_slab          c chest   F fence   | pane   X void
  / stair_up_x      \ stair_down_x    v stair_up_z        A stair_down_z      ] leaf_x  = leaf_z  [ leaf_back_x
  k kerb   t trapdoor        E rungs  h shelf    p pod    I post   u pot      U vat
  - wet_slab        + wet_top_slab    T hatch    B low_hatch       ? unloaded
]]

local materials = { defs = defs, by_letter = {}, letters = {} }
for letter, name in LETTERS:gmatch("(%S)%s+(%S+)") do
  materials.by_letter[letter], materials.letters[name] = name, letter
end

local function turned_box(box, turns)
  for _ = 1, turns do
    box = { -box[6], box[2], box[1], -box[3], box[5], box[4] }
  end
  return box
end

-- The definitions after so many quarter turns from +x towards +z.
function materials.turned(turns)
  local all = {}
  for name, def in pairs(defs) do
    all[name] = merged(def, { boxes = def.boxes and {} })
    for i, box in ipairs(def.boxes or {}) do
      all[name].boxes[i] = turned_box(box, turns)
    end
  end
  return all
end

return materials
