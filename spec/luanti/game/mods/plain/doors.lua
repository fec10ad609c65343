local function shaped(name, box, def)
  def.drawtype, def.paramtype2, def.node_box = "nodebox", "facedir", { type = "fixed", fixed = box }
  core.register_node("plain:" .. name, def)
end

-- A door turns one way at the first click and back at the next, whichever state it was placed in.
local function register_door(name, by_hand)
  local function click(pos, node)
    local lower = node.name:find("_upper_") and vector.offset(pos, 0, -1, 0) or pos
    local meta, state = core.get_meta(lower), 3 - tonumber(node.name:sub(-1))
    local param2 = (node.param2 + (meta:get_int("turned") == 0 and 1 or 3)) % 4
    meta:set_int("turned", 1 - meta:get_int("turned"))
    core.swap_node(lower, { name = ("plain:%s_lower_%d"):format(name, state), param2 = param2 })
    core.swap_node(vector.offset(lower, 0, 1, 0), { name = ("plain:%s_upper_%d"):format(name, state), param2 = param2 })
  end
  for _, part in ipairs({ "_lower_1", "_lower_2", "_upper_1", "_upper_2" }) do
    local def = { groups = { door = 1 }, on_rightclick = by_hand and click or nil }
    shaped(name .. part, { -0.5, -0.5, -0.5, 0.5, 0.5, -0.3125 }, def)
  end
end
register_door("door", true)
register_door("iron_door", false)

local function swap(pos, node)
  local shut = node.name:match("^(.*)_open$")
  core.swap_node(pos, { name = shut or node.name .. "_open", param2 = node.param2 })
end

local GATE = { -0.5, -0.25, -0.125, 0.5, 1, 0.125 }
shaped("gate", GATE, { groups = { gate = 1 }, on_rightclick = swap })
shaped("gate_open", GATE, { groups = { gate = 1 }, on_rightclick = swap, walkable = false })

for name, click in pairs({ trapdoor = swap, iron_trapdoor = false }) do
  shaped(name, { -0.5, -0.5, -0.5, 0.5, -0.3125, 0.5 }, { groups = { trapdoor = 1 }, on_rightclick = click or nil })
  local open = { groups = { trapdoor = 1 }, on_rightclick = click or nil, climbable = true }
  shaped(name .. "_open", { -0.5, -0.5, 0.3125, 0.5, 0.5, 0.5 }, open)
end
