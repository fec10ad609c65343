-- Each villager fetches the nearest block of one kind, carries it home, shuts the door and rests.
local villagers = {}

local REST, RETRY = 20, 1 -- seconds
local RANGE = 48

local function agent(tool, ...)
  return voxelpath.agent({
    can = { "walk", "fall", "door", ... },
    width = 0.6,
    height = 1.75,
    tool = tool,
    active = true,
  })
end

-- One agent serves all who ply a trade.
local TRADES = {
  woodcutter = { wants = "default:tree", agent = agent("default:axe_steel") },
  miner = { wants = "default:stone_with_coal", agent = agent("default:pick_steel", "dig") },
  weaver = { wants = "default:papyrus", agent = agent(nil, "wade", "swim") },
  picker = { wants = "default:blueberry_bush_leaves_with_berries", agent = agent(nil, "build") },
}
local HOUSEHOLDS = {
  { "woodcutter", "woodcutter" },
  { "woodcutter", "weaver" },
  { "weaver", "picker" },
  { "picker", "miner" },
  { "miner", "miner" },
}

local Villager = {
  initial_properties = {
    visual = "upright_sprite",
    textures = { "player.png", "player_back.png" },
    visual_size = { x = 1, y = 1.75 },
    collisionbox = { -0.3, -0.875, -0.3, 0.3, 0.875, 0.3 },
    static_save = false,
  },
  errands = 0,
}

function Villager:set_out()
  local goal = self.load and self.home.hearth or voxelpath.goal.material(TRADES[self.trade].wants, RANGE)
  self.driver:go(goal, { within = self.bounds })
  self.pause = nil
end

function Villager:gather()
  self.pause = 0
  local pos = core.find_node_near(vector.round(self.object:get_pos()), 2, TRADES[self.trade].wants)
  if pos and voxelpath.may_edit(self.owner, "dig", pos) then
    self.load = core.get_node(pos).name
    core.remove_node(pos)
  end
end

function Villager:come_home()
  self.load, self.errands, self.pause = nil, self.errands + 1, REST
end

function Villager:on_step(dtime, moveresult)
  if not self.driver then
    return
  end
  local state, detail = self.driver:step(dtime, moveresult)
  self.doing = detail or state
  -- One that has arrived is not stopped, so that it makes room for the others while it rests.
  if self.pause then
    self.pause = self.pause - dtime
    if self.pause <= 0 then
      self:set_out()
    end
  elseif state == "arrived" and self.load then
    self:come_home()
  elseif state == "arrived" then
    self:gather()
  elseif state == "failed" then
    self.pause = RETRY
  end
end

core.register_entity("village:villager", Villager)

--- Puts two villagers in each home, and returns them.
function villagers.settle(homes, bounds, owner)
  local all = {}
  for i, home in ipairs(homes) do
    for k, trade in ipairs(HOUSEHOLDS[i]) do
      local object = core.add_entity(vector.offset(home.hearth, 0, 0.4, 2 * k - 3), "village:villager")
      local villager = object:get_luaentity()
      villager.trade, villager.home, villager.bounds, villager.owner = trade, home, bounds, owner
      local options = { owner = owner, place = "default:wood", close_doors = true }
      villager.driver, villager.pause = voxelpath.driver(object, TRADES[trade].agent, options), 0
      object:set_nametag_attributes({ text = trade })
      all[#all + 1] = villager
    end
  end
  return all
end

return villagers
