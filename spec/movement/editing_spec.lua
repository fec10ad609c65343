local scene = require("spec.reference.stage").scenes(it)
local DIGGER, BUILDER = "walk fall dig", "walk fall build"

describe("digging", function()
  scene("costs the walking move plus each cell's time, and goes top down", function(s)
    s:side("..do.. S.dd.G ######")
    s:fails({})
    local path = s:finds(DIGGER, 5 + 3 + 3.5)
    assert.are.equal("3 dig 2,2,0; 3 dig 2,1,0; 4 dig 3,2,0; 4 dig 3,1,0", s:edits(path))
    s:finds({ can = DIGGER, height = 1, jump = 0 }, 7)
    s:finds({ can = DIGGER, materials = { diggable = { dig = 0.25 } } }, 6)
    s:fails({ can = DIGGER, materials = { ore = { dig = false } } })
  end)

  scene("prices every move among few kinds of rock and among many", function(s)
    for _, kinds in ipairs({ 3, 12 }) do
      s:reset()
      for i = 1, kinds do
        s.twin:material("seam" .. i, { solid = true, dig = i / 4 })
      end
      for i = 0, 9 * 6 * 9 - 1 do
        s:set(i % 9, math.floor(i / 9) % 6, math.floor(i / 54), "seam" .. (i * i + math.floor(i / 7)) % kinds + 1)
      end
      local function time(x, y, z)
        return tonumber(s.world:get(s:at(x, y, z)):match("%d+")) / 4
      end
      local agent, checked = s:agent(DIGGER), 0
      for i = 0, 7 * 3 * 7 - 1 do
        local x, y, z = 1 + i % 7, 1 + math.floor(i / 7) % 3, 1 + math.floor(i / 21)
        for _, move in ipairs(agent:moves(s:at(x, y, z))) do
          if s:text(move) == ("%d,%d,%d"):format(x + 1, y, z) then
            assert.are.equal(1 + time(x + 1, y, z) + time(x + 1, y + 1, z), move.cost)
            checked = checked + 1
          end
        end
      end
      assert.are.equal(7 * 3 * 7, checked)
    end
  end)

  scene("takes only what the body passes through", function(s)
    s:side("ddd .d. S.G ###")
    assert.are.equal("2 dig 1,2,0", s:edits(s:finds(DIGGER, 3)))
    s:side("d. .G S# ##")
    assert.are.equal("2 dig 0,3,0", s:edits(s:finds(DIGGER, 2.5)))
  end)

  scene("cuts stairs up and down, and a shaft straight down", function(s)
    s:side("#d. ddG .d# S## ###")
    s:finds(DIGGER, 1.5 + 3 + 1.5 + 1)
    s:turn_around()
    s:finds(DIGGER, 1.25 + 3 + 1.25 + 1)
    s:side(". S d d d #")
    s.goal = s:at(0, 1)
    s:finds(DIGGER, 3 * 2.25)
  end)

  scene("goes through a thin wall only when that is cheaper than going around", function(s)
    s:fill(0, 0, 0, 40, 0, 40, "rock")
    s:fill(0, 1, 0, 40, 2, 40, "air")
    s:fill(20, 1, 0, 20, 2, 38, "dirt")
    s.start, s.goal = s:at(2, 1, 2), s:at(38, 1, 2)
    s:finds(DIGGER, 38)
    assert.are.equal(2, #s:agent(DIGGER):find(s.start, s.goal):edits())
    local slow = { can = DIGGER, materials = { dirt = { dig = 100 } } }
    assert.are.equal(0, #s:agent(slow):find(s.start, s.goal):edits())
  end)

  scene("cuts through a wall, or bridges a trench, however long or short the way around it is", function(s)
    for _, length in ipairs({ 14, 20, 40, 90 }) do
      s:reset()
      s:fill(0, 0, 0, 50, 0, length + 2, "rock")
      s:fill(0, 1, 0, 50, 2, length + 2, "air")
      s:fill(25, 1, 0, 25, 2, length, "dirt")
      s.start, s.goal = s:at(2, 1, 0), s:at(48, 1, 0)
      assert.are.equal(2, #s:agent(DIGGER):find(s.start, s.goal):edits())
      s:fill(25, 0, 0, 25, 2, length, "air")
      assert.are.equal(1, #s:agent(BUILDER):find(s.start, s.goal):edits())
      assert.are.equal(0, #s:agent(BUILDER):find(s.start, s.goal, { blocks = 0 }):edits())
    end
  end)

  scene("digs to a link that is a short cut", function(s)
    s:fill(0, 0, 0, 80, 0, 2, "rock")
    s:fill(0, 1, 0, 80, 2, 0, "air")
    s:fill(0, 1, 1, 0, 2, 1, "dirt")
    s:fill(0, 1, 2, 0, 2, 2, "air")
    s.twin:link(s:at(0, 1, 2), s:at(79, 1, 0), { cost = 1 })
    s.start, s.goal = s:at(0, 1, 0), s:at(80, 1, 0)
    s:finds(DIGGER, 6, "dig walk link walk")
  end)

  scene("never opens a way for a liquid, a hazard, a loose block or the unknown", function(s)
    for _, above in ipairs({ "sand", "water", "lava", "fire", "magma", "unloaded" }) do
      s:side("### .d. SdG ###")
      s:set(1, 3, 0, above)
      s:fails(DIGGER, above == "unloaded" and above or nil)
    end
    for _, beside in ipairs({ "water", "lava", "unloaded" }) do
      s:side(".d. SdG ###")
      s:set(1, 1, 1, beside)
      s:fails(DIGGER, beside == "unloaded" and beside or nil)
    end
    s:set(1, 1, 1, "sand")
    s:set(1, 0, 1, "water")
    s:finds(DIGGER, 4)
  end)

  scene("clears a heap of sand from its top", function(s)
    s:side(".s. SsG ###")
    s:finds(DIGGER, 4)
  end)

  scene("never stands on a loose block over nothing", function(s)
    s:side("... S.G #s# #.#")
    s:finds({}, 2)
    s:fails(DIGGER)
    s:fails(BUILDER)
    s:set(1, 0, 0, "rock")
    s:finds(DIGGER, 2)
  end)

  scene("goes on from a tunnel by any move: into a river, off a cliff, through a door", function(s)
    s:side(".d... Sd..G ##~~#")
    s:finds("walk dig swim", nil, "dig swim swim swim")
    s:turn_around()
    s:finds("walk dig swim")
    s:side(".d. Sd. ##. ##. ##G ###")
    s:finds(DIGGER, 3 + 1.75, "dig fall")
    s:side(".dD. SdDG ####")
    s.twin:material("door", { solid = true, door = true })
    s:finds("walk dig door", nil, "dig door walk")
    s:side("#.... .d... Sd..G ##..#")
    s:finds("walk dig leap", nil, "dig leap")
    s:finds("walk dig build")
  end)

  scene("winds a staircase that keeps its own steps", function(s)
    for _, side in ipairs({ 8, 2 }) do
      s:reset()
      s:fill(0, 0, 0, side, 24, side, "dirt")
      s:fill(1, 1, 1, 1, 2, 1, "air")
      s:fill(1, 21, 1, 1, 22, 1, "air")
      s.start, s.goal = s:at(1, 1, 1), s:at(1, 21, 1)
      s:finds(DIGGER)
      s:turn_around()
      s:finds(DIGGER)
    end
  end)

  scene("winds a staircase for a wide or a tall body", function(s)
    for _, body in ipairs({ { width = 2, height = 2 }, { width = 1, height = 3 } }) do
      s:reset()
      s:fill(0, 0, 0, 9, 12, 9, "dirt")
      s:fill(4, 1, 4, 3 + body.width, body.height, 3 + body.width, "air")
      s.start, s.goal = s:at(4, 1, 4), s:at(4, 9, 4)
      body.can = DIGGER
      s:finds(body)
    end
  end)

  scene("says so when its own edits leave no way", function(s)
    s:side(".dd Gdd ddd ddd .dd Sdd ###")
    s:fails(DIGGER, "limit own_edits")
  end)

  scene("makes a tunnel as wide as the body", function(s)
    s:plan("S.ddG. ..dd..")
    assert.are.equal(8, #s:finds({ can = DIGGER, width = 2, jump = 0 }, 12):edits())
  end)

  scene("keeps out of protected cells, even with its head", function(s)
    s:side(".d. SdG ###")
    local remove = s.twin:zone(s:at(1, 2), s:at(1, 2), { forbid = { "dig" } })
    s:fails(DIGGER)
    s:set(1, 2, 0, "air")
    s:finds(DIGGER, 3)
    remove()
    s.twin:zone(s:at(0, 0), s:at(2, 2), { forbid = { "build", "swim" } })
    s:finds(DIGGER, 3)
  end)

  scene("holds its path as the edits are made, and breaks it when they become unsafe", function(s)
    s:side("#### .dd. SddG ####")
    local path = s:finds(DIGGER, 7)
    assert.is_true(path:valid(3))
    s:fill(1, 1, 0, 1, 2, 0, "air")
    assert.is_true(path:valid(2))
    s:set(2, 3, 0, "water")
    assert.are.same({ false, 3 }, { path:valid(2) })
  end)
end)

describe("building", function()
  scene("bridges with no more blocks than there are", function(s)
    s:side(".... S..G #..#")
    s:fails({})
    assert.are.equal("2 place 1,0,0; 3 place 2,0,0", s:edits(s:finds(BUILDER, nil, nil, { blocks = 2 })))
    s:fails(BUILDER, "limit blocks", { blocks = 1 })
    s:fails(BUILDER, "limit blocks", { blocks = 0 })
  end)

  scene("takes a longer way that needs fewer blocks", function(s)
    s:fill(0, 0, 0, 6, 0, 40, "rock")
    s:fill(0, 1, 0, 6, 2, 40, "air")
    s:fill(2, 0, 0, 4, 0, 39, "air")
    s:fill(2, 0, 20, 3, 0, 20, "rock")
    s.start, s.goal = s:at(1, 1, 0), s:at(5, 1, 0)
    for blocks, placed in pairs({ [0] = 0, 1, 1, 3 }) do
      assert.are.equal(placed, #s:finds(BUILDER, nil, nil, { blocks = blocks }):edits())
    end
  end)

  scene("counts its blocks in a chunk where a link starts", function(s)
    s:fill(0, 0, 2, 60, 0, 12, "rock")
    s:fill(0, 1, 2, 60, 2, 12, "air")
    s:fill(22, 0, 2, 27, 0, 11, "air")
    s:set(24, 0, 12, "air")
    s.twin:link(s:at(20, 1, 3), s:at(19, 1, 5), { cost = 9 })
    s.twin:zone(s:at(0, 1, 9), s:at(60, 1, 12), { cost = 8 })
    s.start, s.goal = s:at(1, 1, 2), s:at(59, 1, 2)
    assert.are.equal(6, #s:finds(BUILDER):edits())
    assert.are.equal(1, #s:finds(BUILDER, nil, nil, { blocks = 1 }):edits())
  end)

  scene("pillars upward, but never from within a liquid", function(s)
    s:side(".. .G .# .# .# S# ##")
    assert.are.equal("2 place 0,1,0; 3 place 0,2,0; 4 place 0,3,0", s:edits(s:finds(BUILDER)))
    s:set(0, 1, 0, "water")
    s:fails("walk wade swim build")
  end)

  scene("places only into open cells", function(s)
    for _, gap in ipairs({ "~", "L", "f", "X" }) do
      s:side("... S.G #" .. gap .. "#")
      s:fails(BUILDER)
    end
    s:side("... ... S.G #L#")
    s:finds(BUILDER)
  end)

  scene("keeps out of protected cells", function(s)
    s:side("... S.G #.#")
    s.twin:zone(s:at(1, 0), s:at(1, 0), { forbid = { "build" } })
    s:fails(BUILDER)
  end)

  scene("goes on from a bridge by any move", function(s)
    s:side(".... S... #... #..G #..#")
    assert.are.equal(2, #s:finds(BUILDER, nil, nil, { blocks = 2 }):edits())
    s:side("..d. S.dG #.##")
    s:finds("walk build dig", nil, "build dig walk")
    s:side("..... S.... #...G #.~~#")
    s:finds("walk fall build swim", nil, nil, { blocks = 1 })
  end)

  scene("bridges for a wide body, either way", function(s)
    s:side(".......... S.......G. ##......##", 2)
    s:finds({ can = BUILDER, width = 2 })
    s:turn_around()
    s:finds({ can = BUILDER, width = 2 })
  end)

  scene("takes no block as placed where the agent has come without one", function(s)
    s:side(".... S... .... .... ...G ####")
    s:finds("walk fall fly build", 3 * math.sqrt(2))
    assert.are.equal("fly", s:agent("walk fall fly build"):moves(s.start)[1].action)
  end)

  scene("reaches an island in the sky", function(s)
    s:fill(0, 0, 0, 24, 0, 8, "rock")
    s:fill(0, 1, 0, 24, 24, 8, "air")
    s:fill(16, 20, 3, 18, 20, 5, "rock")
    s.start, s.goal = s:at(1, 1, 4), s:at(17, 21, 4)
    s:finds(BUILDER)
    s:finds(BUILDER, nil, nil, { blocks = 19 })
    s:fails(BUILDER, "limit blocks", { blocks = 10 })
  end)
end)
