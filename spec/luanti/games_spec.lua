local mod = require("voxelpath.luanti.mod")
local stand_in = require("spec.luanti.stand_in")

-- The real games are checked by `make test-luanti GAME=folder`.
describe("what the Luanti mod knows of games", function()
  local engine

  local function materials_with(mods, register)
    engine = stand_in.new()
    for _, name in ipairs(mods) do
      engine.mods[name] = true
    end
    local api = mod.start()
    engine.register({ name = "mcl_core:cactus" })
    engine.register({ name = "mcl_core:bedrock", _mcl_hardness = -1 })
    engine.register({ name = "mcl_core:cobweb", walkable = false, liquidtype = "source", groups = { fake_liquid = 1 } })
    engine.register({ name = "mcl_powder_snow:powder_snow", walkable = false })
    engine.register({ name = "mcl_nether:magma", _voxelpath = { hazard = false } })
    if register then
      api.register_game(register)
    end
    engine.run()
    local all = api.map:materials()
    return {
      cactus = all["mcl_core:cactus"].hazard,
      magma = all["mcl_nether:magma"].hazard,
      snow = all["mcl_powder_snow:powder_snow"].hazard,
      dug = all["mcl_core:bedrock"].dig ~= nil or nil,
      liquid = all["mcl_core:cobweb"].liquid,
    },
      api
  end

  after_each(function()
    engine.remove()
  end)

  it("holds only where that game's mods are, and gives way to a node's own fields", function()
    assert.same({ dug = true, liquid = true }, (materials_with({ "mcl_core" })))
    assert.same({ cactus = true }, (materials_with({ "mcl_core", "mcl_playerplus" })))
    assert.same({ cactus = true, snow = true, liquid = true }, (materials_with({ "mcl_core", "mcl_trees" })))
  end)

  it("is added to by a game, while mods load", function()
    local game = { nodes = { ["mcl_core:cactus"] = { hazard = false }, ["no:such_node"] = { hazard = true } } }
    local materials, api = materials_with({ "mcl_core", "mcl_playerplus" }, game)
    assert.same({}, materials)
    assert.error_matches(function()
      api.register_game(game)
    end, "while mods load")
  end)

  for problem, game in pairs({
    ["hardnes"] = { hardnes = "_hardness" },
    ["hand is no Lua pattern"] = { hand = "[a" },
    ["doors[1].kind"] = { doors = { { kind = "hatch", group = "hatch" } } },
    ["doors[1] needs a group"] = { doors = { { kind = "trapdoor" } } },
    ["doors[1] needs open"] = { doors = { { kind = "gate", group = "gate" } } },
    ["nodes.a:b: "] = { nodes = { ["a:b"] = { hazzard = true } } },
  }) do
    it("refuses a game with: " .. problem, function()
      assert.error_matches(function()
        materials_with({}, game)
      end, problem, 1, true)
    end)
  end
end)
