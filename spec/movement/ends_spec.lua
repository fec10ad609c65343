local goal = require("voxelpath").goal
local scene = require("spec.reference.stage").scenes(it)

describe("end points", function()
  scene("sink through free cells by up to `fall`, or else rise one cell", function(s)
    s:side("... S.G ... ... ... ###")
    local path = s:finds({}, 2)
    assert.are.same({ "0,1,0", "2,1,0" }, { s:text({ path:step(1) }), s:last(path) })
    s:fails({ fall = 2 }, "bad_start")
    s:fails({}, "bad_start", { snap = false })
    s.start, s.goal = s:at(0, 0), s:at(2, 0)
    s:finds({}, 2)
    s:set(2, 1, 0, "rock")
    s:fails({}, "bad_goal")
  end)

  scene("do not sink through a floor", function(s)
    s:side("..X ..G ..# ... S.. ###")
    s:fails({}, "bad_goal")
  end)

  scene("sink onto water for a swimmer, and stay in the air for a flyer", function(s)
    s:side("... ..G S.. #~~")
    assert.are.equal("2,0,0", s:last(s:finds("walk fall swim")))
    assert.are.equal("2,2,0", s:last(s:finds("fly")))
    s:fails({}, "bad_goal")
  end)

  scene("may be a cell that must be dug, but do not start in one", function(s)
    s:side(".ddd Sddd ####")
    s.goal = s:at(3, 1)
    assert.are.equal("3,1,0", s:last(s:finds("walk dig", 9)))
    s:turn_around()
    s:fails("walk dig", "bad_start")
  end)

  scene("move to the nearest place within `snap`", function(s)
    s:plan("S..###")
    s.goal = s:at(4, 1)
    s:fails({}, "bad_goal", { snap = 1.9 })
    assert.are.equal("2,1,0", s:last(s:finds({}, 2, nil, { snap = 2 })))
  end)

  scene("round to cells, half way up", function(s)
    s:plan("S...")
    s.start, s.goal = s:at(-0.5, 0.5, 0.49), s:at(2.5, 1.49, -0.5)
    assert.are.equal("3,1,0", s:last(s:finds({}, 3)))
  end)

  scene("may be the same cell", function(s)
    s:plan("S.")
    s.goal = s.start
    assert.are.equal("start", select(4, s:finds({}, 0, ""):step(1)))
  end)
end)

describe("reasons", function()
  scene("prove a goal unreachable when either end is enclosed, whatever is unloaded", function(s)
    s:plan("?S.#G#")
    s:fails({})
    s:turn_around()
    s:fails({})
    s:plan("?S.#G?")
    s:fails({}, "unloaded")
    local reachable, why = s:agent():reachable(s.start, s.goal)
    assert.are.same({ "nil", "unloaded" }, { type(reachable), why })
  end)

  scene("leave room for a fall from what is unloaded", function(s)
    s:side("??#.? ??#.? ..#.? ?S#G# ?####")
    s:fails({}, "unloaded")
    s:fails({ can = "walk", jump = 0 })
  end)

  scene("name the chunk of an end that is not loaded", function(s)
    s:plan("S.?")
    local to = s:at(2, 1)
    local _, why, chunks = s:agent():find(s.start, to)
    assert.are.equal("unloaded", why)
    local min, max = chunks[1][1], chunks[1][2]
    assert.are.same({ to[1] - to[1] % 16, 15 }, { min.x or min[1], (max.x or max[1]) % 16 })
    s.start, s.goal = to, s.start
    s:fails({}, "unloaded")
  end)

  scene("name the limit, which outranks what is unloaded", function(s)
    s:plan("S?G ...")
    s:finds({}, 4, nil, { max_cost = 4 })
    s:fails({}, "limit max_cost", { max_cost = 3.9 })
    s:fails({}, "limit within", { within = { s:at(0, 0, 0), s:at(2, 4, 0) } })
    s:finds({}, 4, nil, { within = { s:at(2, 1, 1), s:at(0, 1, 0) } })
  end)

  scene("prove an enclosed goal unreachable under endless sky, and give up on what cannot be proven", function(s)
    s:reset({ background = "air" })
    s:fill(49, 0, -1, 51, 2, 1, "rock")
    s:set(50, 1, 0, "air")
    local bird = s:agent({ can = "fly", height = 1 })
    assert.are.same({ nil, "unreachable" }, { bird:find(s:at(0, 0), s:at(50, 1)) })
    assert.are.same({ false, "unreachable" }, { bird:reachable(s:at(0, 0), s:at(50, 1)) })
    assert.are.same({ nil, "unreachable" }, { bird:find(s:at(50, 1), goal.level(s:at(0, 9)[2])) })
    assert.are.same({ nil, "limit", "max_work" }, { bird:find(s:at(0, 0), s:at(90000, 0), { max_work = 50 }) })
  end)
end)

describe("goals", function()
  scene("end a path at its first step that meets them", function(s)
    s:plan("S........D")
    for last, wanted in pairs({
      ["8,1,0"] = goal.touch(s:at(9, 2)),
      ["7,1,0"] = goal.touch(s:at(7, 3)),
      ["3,1,0"] = goal.touch(s:at(3, 0)),
      ["5,1,0"] = goal.near(s:at(8, 1), 3),
      ["6,1,0"] = goal.away(s.start, 6),
      ["4,1,0"] = goal.column(s:at(4, 0)[1], s:at(4, 0)[3]),
      ["0,1,0"] = goal.level(s.start[2]),
    }) do
      s.goal = wanted
      assert.are.equal(last, s:last(s:finds({})))
    end
    s.goal = goal.material("door", 9)
    assert.are.equal("8,1,0", s:last(s:finds({})))
  end)

  scene("are nearest by path, and pass over those out of reach", function(s)
    s:plan(".#S....#. .#.....#. .#.....#. .......#.")
    s.goal = goal.any({ s:at(8, 1), s:at(0, 1), s:at(1, 1), s:at(6, 1) })
    assert.are.equal(4, s:finds({}, 4).goal)
  end)

  scene("are not met by the air that a fall passes through", function(s)
    s:side(".. S. #. #. #. ##")
    s.goal = goal.level(s:at(0, 2)[2])
    s:fails({})
  end)

  scene("are touched by any cell of a wide body, and dug to by a digger", function(s)
    s:plan("S..... ......")
    s:set(4, 1, 2, "ore")
    s.goal = goal.material("ore", 10)
    assert.are.equal("3,1,0", s:last(s:finds({ width = 2 }, 3)))
    s:side(".dddd Sdddo #####")
    s.goal = goal.material("ore", 10)
    assert.are.equal("3,1,0", s:last(s:finds("walk dig", 9)))
  end)

  scene("give a partial path to the closest place, with the reason", function(s)
    for picture, reason in pairs({ ["S..#G"] = "unreachable", ["S..##"] = "bad_goal", ["S..??"] = "unloaded" }) do
      s:plan(picture)
      local path, why = s:agent():find(s.start, s:at(4, 1), { partial = true })
      assert.are.same({ "2,1,0", true, reason }, { s:last(path), path.partial, why })
    end
    s:plan("S...G")
    local path, why = s:agent():find(s.start, s.goal, { partial = true, max_cost = 2 })
    assert.are.same({ "2,1,0", true, "limit" }, { s:last(path), path.partial, why })
    assert.is_false(s:agent():find(s.start, s.goal, { partial = true }).partial)
  end)
end)

describe("regions", function()
  scene("are split by a cliff but not by a hill, and a fall has its own", function(s)
    s.origin = { 32, 32, 32 }
    s:side("..... ....G ....# ....# ..#.# S#### #####")
    local agent = s:agent()
    local low = agent:region_at(s.start)
    assert.are.same({ "walk", 4, low.id }, { low.type, low.size, agent:region_at(s:at(2, 3)).id })
    assert.are_not.equal(low.id, agent:region_at(s.goal).id)
    assert.are.equal("fall", agent:region_at(s:at(3, 4)).type)
    assert.is_nil(agent:region_at(s:at(1, 1)))
  end)

  scene("are of one type, and centred on one of their own cells", function(s)
    s.origin = { 32, 32, 32 }
    s:side("....... S.....G ###~~~#")
    local agent = s:agent("walk swim")
    local bank, pool = agent:region_at(s.start), agent:region_at(s:at(3, 0))
    assert.are.same({ "walk", 3, "1,1,0" }, { bank.type, bank.size, s:text(bank.center) })
    assert.are.same({ "swim", 3, "4,0,0" }, { pool.type, pool.size, s:text(pool.center) })
  end)
end)
