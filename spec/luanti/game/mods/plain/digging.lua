-- The item "" digs nothing. Nodes get their groups only when all mods have loaded.
local function digger(name, groupcaps)
  core.register_tool("plain:" .. name, { tool_capabilities = { groupcaps = groupcaps } })
end

digger("hand_survival", { by_hand = { times = { 0.5 } } })
digger("hand_creative", { by_hand = { times = { 0 } }, by_pick = { times = { 0, 0 } } })
digger("pick", { by_pick = { times = { 0.3, 0.6 } } })
digger("blunt_pick", { by_pick = { times = { 2, 4 } } })

core.register_on_mods_loaded(function()
  for name, def in pairs(core.registered_nodes) do
    if def._tool then
      core.override_item(name, { groups = { ["by_" .. def._tool] = math.abs(def._hardness) } })
    end
  end
end)
