core.register_entity("trip_checks:npc", {
  initial_properties = { collisionbox = { -0.3, 0, -0.3, 0.3, 1.75, 0.3 }, collide_with_objects = false },
  on_step = function(self, dtime, moveresult)
    self.state, self.detail = self.driver:step(dtime, moveresult)
  end,
})

checks.it("the driver takes 40 entities across generated terrain", function()
  checks.activate(vector.new(-112, -16, -112), vector.new(111, 47, 111))
  local agent = voxelpath.agent({ can = { "walk", "fall", "wade", "swim", "leap" }, height = 1.75, active = true })
  local npcs = {}
  while #npcs < 40 do
    local from, to = trips.pick(32)
    if agent:find(from, to, { max_cost = 80, snap = false }) then
      local npc = core.add_entity(from:offset(0, -0.45, 0), "trip_checks:npc"):get_luaentity()
      npc.driver, npc.to = voxelpath.driver(npc.object, agent), to
      npc.driver:go(to)
      npcs[#npcs + 1] = npc
    end
  end
  for _, npc in ipairs(npcs) do
    checks.within(60, function()
      return npc.state == "arrived" or npc.state == "failed"
    end)
    assert(npc.state == "arrived", ("%s on the way to %s"):format(npc.detail, tostring(npc.to)))
    assert(vector.distance(npc.object:get_pos(), npc.to) < 1.2)
  end
end)
