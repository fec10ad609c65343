local it, equal, nodes = checks.it, checks.equal, walkers.nodes

local function digger(def)
  def.can, def.height, def.width = { "walk", "dig" }, 1.9, 0.6
  return voxelpath.agent(def)
end

-- The game has yet to work out its dig times.
local early_miner = digger({ tool = nodes.pick })

local function tunnel(name, plot)
  local at, fill = (plot or checks.plot)(6, 0)
  fill(3, 1, 0, 3, 5, 0, name)
  return at, function(agent)
    local path = agent:find(at(0, 1, 0), at(6, 1, 0))
    return path and path.cost
  end
end

it("keeps off what hurts without a damage_per_second", function()
  local at, fill = checks.plot(6, 0)
  local walker = walkers.agent()
  for _, name in ipairs(nodes.hazards) do
    local y = core.registered_nodes[name].walkable and 0 or 1
    fill(3, y, 0, 3, y, 0, name)
    assert(not walker:find(at(0, 1, 0), at(6, 1, 0)), name)
    fill(3, 0, 0, 3, 0, 0, nodes.stone)
    fill(3, 1, 0, 3, 1, 0, "air")
    equal(6, walker:find(at(0, 1, 0), at(6, 1, 0)).cost)
  end
end)

it("takes cobwebs and bushes for slow, and not for liquid", function()
  local at, fill = checks.plot(6, 0)
  for _, name in ipairs(nodes.slow) do
    fill(3, 1, 0, 3, 1, 0, name)
    assert(assert(walkers.agent():find(at(0, 1, 0), at(6, 1, 0)), name).cost > 7, name)
  end
end)

if nodes.slope then
  it("walks up a sloped rail from its low side only", function()
    local at, fill = checks.plot(6, 0)
    local stepper = voxelpath.agent({ jump = 0 })
    fill(4, 1, 0, 6, 1, 0, nodes.stone)
    for param2 = 0, 3 do
      fill(3, 1, 0, 3, 1, 0, nodes.slope, param2)
      equal(param2 == 1, stepper:find(at(0, 1, 0), at(6, 2, 0)) ~= nil)
    end
  end)
end

it("digs with the survival hand, and faster with a pick, but never bedrock", function()
  local bare, miner = digger({}), digger({ tool = nodes.pick })
  local _, dirt = tunnel(nodes.dirt)
  assert(dirt(bare) > 9, "that is the creative hand")
  equal(dirt(bare), dirt(miner))
  local _, stone = tunnel(nodes.stone)
  assert(stone(miner) < stone(bare))
  equal(stone(miner), stone(early_miner))
  equal(8, stone(digger({ tool = nodes.pick, materials = { solid = { dig = 1 } } })))
  equal(10, stone(digger({ tool = nodes.pick, materials = { [nodes.stone] = { dig = 2 } } })))
  local _, bedrock = tunnel(nodes.bedrock)
  equal(nil, bedrock(bare) or bedrock(miner) or bedrock(early_miner))
end)

for _, name in ipairs({ nodes.bedrock, core.get_modpath("plain") and "plain:safe" or nil }) do
  it("the driver leaves " .. name .. " alone, though its path goes through", function()
    local at, cost = tunnel(name, walkers.course)
    local cheat = digger({ materials = { [name] = { dig = 0.1 } } })
    assert(cost(cheat))
    equal("protected", walkers.trip(walkers.add(at(0, 1, 0), cheat), at(6, 1, 0)))
    equal(5, #core.find_nodes_in_area(at(3, 1, 0), at(3, 5, 0), name))
  end)
end

it("the driver digs what a player can, and not the bedrock that takes its place meanwhile", function()
  local at = tunnel(nodes.dirt, walkers.course)
  local cheat = digger({ tool = nodes.pick, materials = { [nodes.bedrock] = { dig = 0.1 } } })
  local npc = walkers.add(at(0, 1, 0), cheat, {
    on_dig = function(pos)
      checks.fill(pos:offset(0, -1, 0), pos:offset(0, -1, 0), nodes.bedrock)
      checks.fill(at(3, 3, 0), at(3, 5, 0), nodes.bedrock)
    end,
  })
  equal("protected", walkers.trip(npc, at(6, 1, 0)))
  equal("air", core.get_node(at(3, 2, 0)).name)
  equal(4, #core.find_nodes_in_area(at(3, 1, 0), at(3, 5, 0), nodes.bedrock))
end)
