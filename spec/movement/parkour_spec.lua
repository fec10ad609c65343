local Stage = require("spec.reference.stage")
local person, scene = Stage.person, Stage.turned_scenes(it)

local RUNNER, LEAPER = person("walk leap parkour"), person("walk fall leap climb")

-- Two pillars in the air. The second is this far from the first.
local function pillars(s, x, y, z)
  s:reset()
  s:fill(-1, -3, -2, 4, 6, 3, "air")
  s:set(0, 0, 0, "rock")
  s:set(x, y, z, "rock")
  s.start, s.goal = s:at(0, 1, 0), s:at(x, y + 1, z)
end

describe("parkour", function()
  scene("leaps diagonally, by a knight's move, a cell down and a cell up, which `leap` alone does not", function(s)
    local level = { { 1, 0, 1 }, { 2, 0, 2 }, { 2, 0, 1 }, { 2, 0, -1 } }
    local sloping = { { 2, -1, 0 }, { 3, -1, 0 }, { 2, -1, 1 }, { 2, -1, 2 }, { 2, 1, 0 }, { 1, 1, 1 } }
    for _, list in ipairs({ level, sloping }) do
      for _, by in ipairs(list) do
        pillars(s, by[1], by[2], by[3])
        s:finds(RUNNER, math.sqrt(by[1] ^ 2 + by[3] ^ 2) + 1 + math.max(by[2] / 2, -by[2] / 4), "leap")
        s:fails(LEAPER)
      end
    end
  end)

  scene("does not leap farther, or gain height over a long gap", function(s)
    for _, by in ipairs({ { 4, 0, 0 }, { 3, 0, 1 }, { 3, 1, 0 }, { 2, 1, 1 }, { 2, 2, 0 }, { 2, -2, 0 } }) do
      pillars(s, by[1], by[2], by[3])
      s:fails(RUNNER)
    end
  end)

  scene("needs `leap`, and keeps within `jump` and `fall`", function(s)
    pillars(s, 2, 1, 0)
    s:fails(person("walk parkour"))
    s:fails(person("walk leap parkour", { jump = 0.9 }))
    s:turn_around()
    s:fails(person("walk leap parkour", { fall = 0.9 }))
  end)

  scene("needs headroom, and cuts no corner", function(s)
    for _, cell in ipairs({ { 1, 3, 0 }, { 1, 1, 1 }, { 0, 2, 1 } }) do
      pillars(s, 2, 0, 1)
      s:set(cell[1], cell[2], cell[3], "fire")
      s:fails(RUNNER)
    end
  end)

  scene("leaps onto a ladder", function(s)
    s:side("...... .....G ....H# ....H# ....H# .S..H# .#....")
    s:finds(person("walk leap parkour climb"), nil, "leap climb climb climb climb")
    s:fails(LEAPER)
  end)
end)
