-- Random region types, which use every part of the form but edits.
local TAGS = { "open", "open", "solid", "solid", "liquid", "climb", "hazard", "shiny", "dirt", "diggable", "void" }
local SETS = { "cell", "body", "part", "footprint", "feet", "floor", "touch" }
local NEIGHBOURS = { "walk", "swim", "any", "first", "second", { "walk", "second" } }
local PLACES = {
  { body = "open", floor = "solid" },
  { body = "open", touch = "solid" },
  { body = { "open", "liquid" } },
  { body = "open" },
  { cell = "solid" },
}

local function offset(random, reach)
  return { random:int(-reach, reach), random:int(-reach, reach), random:int(-reach, reach) }
end

local function test(random)
  if random:chance(0.6) then
    return random:pick(TAGS)
  elseif random:chance(0.5) then
    return { random:pick(TAGS), random:pick(TAGS) }
  end
  return { cell = random:pick(TAGS), none = { { cell = random:pick(TAGS), at = offset(random, 1) } } }
end

local function condition(random, depth)
  local def = { at = random:maybe(0.5, offset(random, 2)) }
  if depth > 0 and random:chance(0.6) then
    def[random:pick({ "all", "any", "any", "none", "none" })] =
      { condition(random, depth - 1), condition(random, depth - 1) }
  else
    def[random:pick(SETS)] = test(random)
  end
  return def
end

local function guard(random)
  return {
    swept = random:maybe(0.5, random:pick({ "open", { "open", "liquid" } })),
    swept_top = random:maybe(0.1, test(random)),
    level = random:maybe(0.1, 0.25),
    carried = random:maybe(0.2, true),
    all = random:maybe(0.3, { condition(random, 1) }),
  }
end

local function move(random)
  local by = offset(random, random:pick({ 1, 1, 1, 2, 3 }))
  if by[1] == 0 and by[3] == 0 and (by[2] == 0 or random:chance(0.5)) or random:chance(0.3) then
    by = { 1, 0, 0 }
  end
  local def = { by = by, turns = random:chance(0.7), cost = random:pick({ 0.25, 0.75, 1, 1.5, 4 }) }
  if by[2] == 0 and random:chance(0.4) then
    local low = random:int(-12, 4) / 4
    def.rise = { low, low + random:int(0, 12) / 4 }
  end
  local to_a_face = not def.rise and math.abs(by[1]) + math.abs(by[2]) + math.abs(by[3]) == 1
  def.when = (not to_a_face or random:chance(0.3)) and guard(random) or nil
  def.finish = random:maybe(0.15, condition(random, 1))
  def.from, def.into = random:maybe(0.3, random:pick(NEIGHBOURS)), random:maybe(0.3, random:pick(NEIGHBOURS))
  def.rise_cost, def.sweep = random:maybe(0.3, 0.5), random:maybe(0.3, "box")
  def.lift, def.action = random:maybe(0.15, random:pick({ 0.5, 1 })), random:maybe(0.3, "stunt")
  def.hurdle = random:maybe(0.25, random:pick({ { 0, 0.5 }, { 0, 1.25 }, { 0, 3 }, { 0.25, 1 }, { 0.7, 1.5 } }))
  return def
end

-- Its moves may name the types "first" and "second", so define both.
return function(random)
  local def = { where = { all = { random:pick(PLACES), random:maybe(0.4, condition(random, 2)) } }, moves = {} }
  for i = 1, random:int(1, 5) do
    def.moves[i] = move(random)
  end
  return def
end
