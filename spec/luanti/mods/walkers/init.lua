-- Solid entities with drivers, for checks that run in any of the games.
walkers = {}

local folder = core.get_modpath("walkers")
walkers.nodes = dofile(folder .. "/nodes.lua")
walkers.share = dofile(folder .. "/share.lua")

local timed = walkers.share.timed

core.register_entity("walkers:npc", {
  initial_properties = {
    collisionbox = { -0.3, 0, -0.3, 0.3, 1.9, 0.3 },
    collide_with_objects = true,
    static_save = false,
  },
  on_step = function(self, dtime, moveresult)
    if self.driver then
      self.state, self.detail = timed(self.driver.step, self.driver, dtime, moveresult)
      self.seen[self.detail or self.state] = true
    end
  end,
})

-- It is where the check puts it.
core.register_entity("walkers:dummy", {
  initial_properties = { collisionbox = { -0.3, 0, -0.3, 0.3, 1.8, 0.3 }, static_save = false },
})

function walkers.agent(...)
  return voxelpath.agent({ can = { "walk", "fall", ... }, width = 0.6, height = 1.9 })
end

--- `cell` is where its feet are.
function walkers.add(cell, agent, options)
  local npc = core.add_entity(vector.offset(cell, 0, -0.45, 0), "walkers:npc"):get_luaentity()
  npc.seen, npc.driver = {}, timed(voxelpath.driver, npc.object, agent, options)
  return npc
end

function walkers.describe(npc)
  return ("%s, %s at %s"):format(tostring(npc.state), tostring(npc.detail), core.pos_to_string(npc.object:get_pos(), 2))
end

--- Sends it to a goal, and gives "arrived" or the reason.
function walkers.trip(npc, goal)
  npc.state = nil
  npc.driver:go(goal)
  checks.within(40, function()
    return npc.state == "arrived" or npc.state == "failed"
  end, function()
    return walkers.describe(npc)
  end)
  return npc.detail or npc.state
end

--- Puts a door there, in its state 1 or 2.
function walkers.put_door(pos, kind, state, param2)
  core.set_node(pos, { name = walkers.nodes.lower:format(kind, state), param2 = param2 })
  core.set_node(vector.offset(pos, 0, 1, 0), { name = walkers.nodes.upper:format(kind, state), param2 = param2 })
end

--- A plot whose blocks are active.
function walkers.course(length, width)
  local at, fill = checks.plot(length, width)
  checks.activate(at(-2, -4, -2), at(length + 2, 10, width + 2))
  return at, fill
end

--- The same with a wall round it, since a slow step of the server carries an entity past its target.
function walkers.yard(length, width)
  local at, fill = walkers.course(length, width)
  fill(-1, 1, -1, length + 1, 3, width + 1, walkers.nodes.stone)
  fill(0, 1, 0, length, 3, width, "air")
  return at, fill
end

function walkers.remove_other_entities()
  for _, entity in pairs(core.luaentities) do
    if not entity.name:find("^walkers:") then
      entity.object:remove()
    end
  end
end
