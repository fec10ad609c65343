-- Reads a Luanti schematic (.mts, version 4) into a twin, deciding from each node's name what it is.
local grid = require("spec.reference.grid")

local schematic = {}

local HALF, TOP_HALF = { -0.5, -0.5, -0.5, 0.5, 0, 0.5 }, { -0.5, 0, -0.5, 0.5, 0.5, 0.5 }

-- The first pattern that a name matches gives its material, as it stands with param2 = 0.
local KINDS = {
  { "^air$", {} },
  { "torch", {} },
  { "itemframe", {} },
  { "pressure_plate", {} },
  { "trapdoor_open", { climb = true } },
  { "_door_", { solid = true, door = true, boxes = { { -0.5, -0.5, -0.5, 0.5, 0.5, -0.3125 } } } },
  { "fence_gate", { solid = true, door = true, boxes = { { -0.5, -0.5, -0.125, 0.5, 1, 0.125 } } } },
  { "fence", { solid = true, boxes = { { -0.125, -0.5, -0.125, 0.125, 1, 0.125 } } } },
  { "walls:", { solid = true, boxes = { { -0.25, -0.5, -0.25, 0.25, 1, 0.25 } } } },
  { "pane", { solid = true, boxes = { { -0.5, -0.5, -0.0625, 0.5, 0.5, 0.0625 } } } },
  { "stair_.*_outer", { solid = true, boxes = { HALF, { -0.5, 0, 0, 0, 0.5, 0.5 } } } },
  { "stair_", { solid = true, boxes = { HALF, { -0.5, 0, 0, 0.5, 0.5, 0.5 } } } },
  { "slab_.*_top", { solid = true, boxes = { TOP_HALF } } },
  { "slab_", { solid = true, boxes = { HALF } } },
  { "bed_", { solid = true, boxes = { { -0.5, -0.5, -0.5, 0.5, 0.0625, 0.5 } } } },
  { "carpet", { solid = true, boxes = { { -0.5, -0.5, -0.5, 0.5, -0.4375, 0.5 } } } },
  { "flower_pot", { solid = true, boxes = { { -0.1875, -0.5, -0.1875, 0.1875, -0.125, 0.1875 } } } },
  { "", { solid = true } },
}

-- A facedir from 20 up is upside down; its last two bits are quarter turns from +z towards +x.
local function turned(box, param2)
  if param2 >= 20 then
    box = { box[1], -box[5], box[3], box[4], -box[2], box[6] }
  end
  for _ = 1, param2 % 4 do
    box = { box[3], box[2], -box[4], box[6], box[5], -box[1] }
  end
  return box
end

local function material_of(name, param2)
  for _, kind in ipairs(KINDS) do
    if name:find(kind[1]) then
      local def = { solid = kind[2].solid, door = kind[2].door, climb = kind[2].climb, boxes = kind[2].boxes and {} }
      for i, box in ipairs(kind[2].boxes or {}) do
        def.boxes[i] = turned(box, param2)
      end
      return def
    end
  end
end

local function u16(bytes, at)
  return bytes:byte(at) * 256 + bytes:byte(at + 1)
end

-- Sets the schematic's cells with their lowest corner at `min`, and gives its box.
function schematic.place(twin, bytes, min)
  assert(bytes:sub(1, 4) == "MTSM" and u16(bytes, 5) == 4, "not a schematic of version 4")
  local sx, sy, sz = u16(bytes, 7), u16(bytes, 9), u16(bytes, 11)
  local names, at = {}, 15 + sy
  for id = 0, u16(bytes, 13 + sy) - 1 do
    names[id] = bytes:sub(at + 2, at + 1 + u16(bytes, at))
    at = at + 2 + #names[id]
  end
  local nodes, count, index = require("zlib").inflate()(bytes:sub(at)), sx * sy * sz, 0
  local box = { min, { min[1] + sx - 1, min[2] + sy - 1, min[3] + sz - 1 } }
  grid.each(box, function(x, y, z)
    index = index + 1
    local name, param2 = names[u16(nodes, index * 2 - 1)], nodes:byte(count * 3 + index)
    local variant = name .. "/" .. param2
    if not twin.model.materials[variant] then
      twin:material(variant, material_of(name, param2))
    end
    twin:set({ x, y, z }, variant)
  end)
  return box
end

return schematic
