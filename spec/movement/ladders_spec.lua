-- Hatches, letting go and catching, and digging upward.
local Stage = require("spec.reference.stage")
local check = require("spec.reference.check")
local person, scene = Stage.person, Stage.turned_scenes(it)
local unturned = Stage.scenes(it)

-- Each kind of hatch with each height of body. The pairs are shared out among the four directions.
local function each_hatch(s, picture, play)
  for i, hatch in ipairs({ "T", "B", "D" }) do
    for k, height in ipairs({ 1, 1.8, 2 }) do
      if (3 * i + k) % 4 == s.turns then
        s:side((picture:gsub("T", hatch)))
        play(person("walk fall climb door", { height = height, width = height == 2 and 1 or 0.6 }))
      end
    end
  end
end

-- Whether the shut hatch is the floor of some step.
local function stands_on(s, path, x, y)
  for i = 1, path:edits()[1].step - 1 do
    local cell = s:text({ path:step(i) })
    if cell == ("%d,%d,0"):format(x, y + 1) or cell == ("%d,%d,0"):format(x, y) then
      return true
    end
  end
  return false
end

-- The path opens the hatch and nothing else. It still holds once that is open, but for a step on top of it.
local function passes(s, def, x, y)
  local pair, path, shut = s:pair(def), s:finds(def), s.world:get(s:at(x, y))
  assert.matches(("^%%d+ open %d,%d,0$"):format(x, y), s:edits(path))
  for _, state in ipairs({ "air", "trapdoor", shut }) do
    s:set(x, y, 0, state)
    check.held(pair, path)
    for i = state ~= shut and stands_on(s, path, x, y) and path:edits()[1].step or 1, #path do
      assert.is_true(path:valid(i), ("%s from step %d of %s"):format(state, i, check.path_text(path)))
    end
  end
  s:set(x, y, 0, "rock")
  assert.is_false(check.held(pair, path))
  s:set(x, y, 0, shut)
end

describe("a hatch", function()
  local LOFT = "... ... G.. #T# #H# #H# #H. #HS ###"

  scene("in a floor is opened from below and from above", function(s)
    each_hatch(s, LOFT, function(def)
      for _ = 1, 2 do
        passes(s, def, 1, 5)
        s:turn_around()
      end
    end)
  end)

  scene("between two ladders is opened from below and from above", function(s)
    each_hatch(s, ".. HG H# H# T# H# H# H. HS ##", function(def)
      for _ = 1, 2 do
        passes(s, def, 0, 5)
        s:turn_around()
      end
    end)
  end)

  unturned("needs both `door` and `climb`, and a zone may forbid it", function(s)
    s:side(LOFT)
    s:fails(person("walk fall climb"))
    s:fails(person("walk fall door"))
    s.twin:zone(s:at(1, 5), s:at(1, 5), { forbid = { "door" } })
    s:fails(person("walk fall climb door"))
  end)

  unturned("is walked over unopened", function(s)
    s:side("... S.G #T# #H# ###")
    assert.are.equal("", s:edits(s:finds(person("walk climb door"), 2)))
  end)

  scene("is opened by a mod's own type", function(s)
    local passable = { "open", "door" }
    s:side(LOFT)
    s:region_type("heave", {
      edit = "open",
      where = { part = "door", body = passable },
      moves = {
        { by = { 0, 1, 0 }, from = "climb", cost = 2, when = { swept = passable } },
        {
          by = { 1, 0, 0 },
          turns = true,
          rise = { 0.5, 2 },
          into = "walk",
          edit = false,
          cost = 3,
          when = { swept = "open" },
        },
      },
    })
    for _, height in ipairs({ 1, 2 }) do
      passes(s, person("walk climb heave", { height = height }), 1, 5)
    end
  end)
end)

describe("a door that a path opens", function()
  scene("breaks that path if it is walled up or set on fire", function(s)
    for _, name in ipairs({ "rock", "fire" }) do
      s:plan("S.D")
      s.goal = s:at(2, 1)
      local path = s:finds(person("walk door"))
      s:set(2, 2, 0, name)
      assert.are.same({ false, 3 }, { path:valid() })
    end
  end)
end)

describe("letting go", function()
  unturned("at the end of a ladder falls no more than `fall`", function(s)
    s:side(".. .S H# H# .# .# G# ##")
    s:finds(person("walk fall climb"), 1.25 + 1.5 + 1.75, "fall climb fall")
    s:fails(person("walk fall climb", { fall = 2.9 }))
    s:fails(person("walk climb"))
  end)

  unturned("over water falls as far as `plunge`", function(s)
    s:side(". H . . . . . . ~ ~")
    s.start, s.goal = s:at(0, 8), s:at(0, 1)
    s:finds(person("fall climb swim"), 1 + 7 / 4, "fall")
    s:fails(person("fall climb swim", { plunge = 6 }))
    s:fill(0, 0, 0, 0, 1, 0, "lava")
    s:fails(person("fall climb swim"), "bad_goal")
  end)

  unturned("at the end of a column of water", function(s)
    s:side(". ~ ~ ~ . . G #")
    s.start = s:at(0, 6)
    s:finds(person("walk fall swim dive"), 2 * 2.25 + 1.75, "dive dive fall")
    s:fails(person("walk swim dive"))
  end)
end)

describe("a ladder in a fall", function()
  scene("catches a climber by its top rung, if that is within `fall`", function(s)
    s:side(".. S. #. #. #H #H #H #H ##")
    s.goal = s:at(1, 1)
    s:finds(person("walk fall climb"), 1.75 + 3 * 1.5, "fall climb climb climb")
    s:fails(person("walk fall climb", { fall = 2 }))
    s:fails(person("walk fall"))
  end)

  unturned("catches one who has let go of another", function(s)
    s:side(". H . . H H #")
    s.start, s.goal = s:at(0, 5), s:at(0, 1)
    s:finds(person("fall climb"), 1.75 + 1.5, "fall climb")
  end)
end)

describe("digging straight up", function()
  local SHAFT = ". . d d d . S #"

  unturned("on a ladder clears the cell above the head", function(s)
    s:side("d d H H H #")
    s.start, s.goal = s:at(0, 1), s:at(0, 3)
    assert.are.equal("3 dig 0,4,0", s:edits(s:finds(person("walk climb dig"), 1.5 + 2.5, "climb dig")))
    s:set(0, 5, 0, "sand")
    s:fails(person("walk climb dig"))
  end)

  unturned("while pillaring digs overhead, and then places a block", function(s)
    s:side(SHAFT)
    s.goal = s:at(0, 6)
    local path = s:finds(person("walk dig build"), 5 * 3.5 + 3, "build build build build build")
    assert.matches("^2 dig 0,3,0; 2 place 0,1,0; 3 dig 0,4,0; 3 place 0,2,0; ", s:edits(path))
    s:finds({ can = "walk dig build", height = 1 }, 5 * 3.5 + 3)
    s:fails(person("walk dig build"), "limit blocks", { blocks = 4 })
    s:fails(person("walk dig build", { jump = 0.9 }))
    s:fails(person("walk build"))
  end)

  unturned("stops under what would fall or flow in, and at what cannot be dug", function(s)
    for _, name in ipairs({ "sand", "water", "lava", "rock" }) do
      s:side(SHAFT)
      s.goal = s:at(0, 6)
      s:set(0, 4, 0, name)
      s:fails(person("walk dig build"))
    end
  end)

  unturned("keeps out of a zone that forbids digging or building", function(s)
    for _, forbidden in ipairs({ "dig", "build" }) do
      s:side(SHAFT)
      s.goal = s:at(0, 6)
      s.twin:zone(s:at(0, 4), s:at(0, 4), { forbid = { forbidden } })
      s:fails(person("walk dig build"))
    end
  end)
end)
