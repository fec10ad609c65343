-- A small world for one scene. Scenes speak in their own coordinates and the stage shifts them, so that each is played
-- across chunk borders and far from the origin. Every path found is also replayed in the reference.
local Twin = require("spec.reference.twin")
local check = require("spec.reference.check")
local condition = require("spec.reference.condition")
local grid = require("spec.reference.grid")
local materials = require("spec.reference.materials")
local merged = require("voxelpath._internal.merged")

local ORIGINS = { { 14, 14, 15 }, { -1000001, 31, 2000003 } }

local Stage = {}
Stage.__index = Stage

local function scenes(it, turns_of_each)
  return function(name, play)
    it(name, function()
      for i, turns in ipairs(turns_of_each) do
        local stage = setmetatable({ origin = ORIGINS[(i - 1) % #ORIGINS + 1], turns = turns }, Stage):reset()
        play(stage)
        stage.world:close()
      end
    end)
  end
end

-- Gives scene(name, play), which is busted's `it` with a stage at each origin.
function Stage.scenes(it)
  return scenes(it, { 0, 0 })
end

-- The same, but each scene is played facing all four ways, with its materials turned too. Not for even widths.
function Stage.turned_scenes(it)
  return scenes(it, { 0, 1, 2, 3 })
end

-- A player's body, with the capabilities in a string and any other fields.
function Stage.person(can, fields)
  return merged({ can = can, height = 1.8, width = 0.6 }, fields)
end

function Stage:reset(options)
  self.twin = Twin.new(merged({ materials = materials.turned(self.turns) }, options or { background = "void" }))
  self.world = self.twin.engine
  return self
end

function Stage:at(x, y, z)
  x, y, z = condition.turned({ x, y, z or 0 }, self.turns)
  return { self.origin[1] + x, self.origin[2] + y, self.origin[3] + z }
end

-- A position in the scene's own coordinates, as text.
function Stage:text(pos)
  local x, y, z = grid.xyz(pos)
  local own = { x - self.origin[1], y - self.origin[2], z - self.origin[3] }
  return ("%g,%g,%g"):format(condition.turned(own, (4 - self.turns) % 4))
end

function Stage:set(x, y, z, name)
  self.twin:set(self:at(x, y, z), name)
end

function Stage:fill(x1, y1, z1, x2, y2, z2, name)
  self.twin:fill(self:at(x1, y1, z1), self:at(x2, y2, z2), name)
end

-- `def` is an agent's definition, in which `can` may be words in a string; or just that string.
function Stage:pair(def)
  local own = {}
  for key, value in pairs(type(def) == "string" and { can = def } or def or {}) do
    own[key] = value
  end
  if type(own.can) == "string" then
    local words = own.can
    own.can = {}
    for word in words:gmatch("%S+") do
      own.can[#own.can + 1] = word
    end
  end
  local pair = self.twin:agent(own)
  pair.custom = self.custom
  return pair
end

function Stage:agent(def)
  return self:pair(def).engine
end

function Stage:region_type(name, def)
  self.twin:region_type(name, def)
  self.custom = true
end

-- A picture is rows of letters (see spec.reference.materials) with spaces between them. S and G are air, and mark the
-- start and the goal. Calls put(column, row, rows, material) for each letter.
function Stage:draw(picture, put)
  local rows = {}
  for row in picture:gmatch("%S+") do
    rows[#rows + 1] = row
  end
  self:reset()
  for r, row in ipairs(rows) do
    for c = 1, #row do
      local letter = row:sub(c, c)
      local marks = letter == "S" and "start" or letter == "G" and "goal"
      local pos = put(c - 1, r - 1, #rows, marks and "air" or assert(materials.by_letter[letter], letter))
      if marks then
        self[marks] = pos
      end
    end
  end
end

-- A side view, `depth` cells thick from z = 0. The last row is y = 0.
function Stage:side(picture, depth)
  self:draw(picture, function(x, row, rows, name)
    self:fill(x, rows - row - 1, 0, x, rows - row - 1, (depth or 1) - 1, name)
    return self:at(x, rows - row - 1)
  end)
end

local SPANS = { rock = { 1, 4 }, unloaded = { 0, 4 }, void = { 0, 4 } }
for name in ("dirt ore door pane leaf_x leaf_z leaf_back_x"):gmatch("%S+") do
  SPANS[name] = { 1, 2 }
end
for name in ("ice mud road magma"):gmatch("%S+") do
  SPANS[name] = { 0, 0 }
end

-- A view from above of a rock floor at y = 0 under four cells of air; the first row is z = 0. See SPANS for what is
-- not one cell on that floor.
function Stage:plan(picture)
  self:draw(picture, function(x, z, _, name)
    local span = SPANS[name] or { 1, 1 }
    self:set(x, 0, z, "rock")
    self:fill(x, 1, z, x, 4, z, "air")
    self:fill(x, span[1], z, x, span[2], z, name)
    return self:at(x, 1, z)
  end)
end

function Stage:turn_around()
  self.start, self.goal = self.goal, self.start
end

local function with_exact(options, exact)
  local own = { exact = exact }
  for key, value in pairs(options or {}) do
    own[key] = value
  end
  return own
end

function Stage.actions(path)
  local list = {}
  for i = 2, #path do
    list[i - 1] = select(4, path:step(i))
  end
  return table.concat(list, " ")
end

-- Both searches must find a path. Gives the cheapest, which must have that cost and those actions, where given.
function Stage:finds(def, cost, actions, options)
  local pair, quick, path = self:pair(def), nil, nil
  for _, exact in ipairs({ false, true }) do
    local found, why, detail = pair.engine:find(self.start, self.goal, with_exact(options, exact))
    if not found then
      error(("no path with exact=%s: %s, %s"):format(tostring(exact), why, check.show(detail)), 2)
    end
    check.path(pair, found, options)
    quick, path = quick or found, found
  end
  if quick.cost > path.cost * 1.15 then
    error(("the cheapest costs %.4f, and the default is %s"):format(path.cost, check.path_text(quick)), 2)
  end
  if cost and math.abs(path.cost - cost) > 0.005 or actions and Stage.actions(path) ~= actions then
    error(("want %s at %s, got %s"):format(actions or "a path", cost or "any cost", check.path_text(path)), 2)
  elseif not options and not pair.engine:reachable(self.start, self.goal) then
    error("find says yes, and reachable no", 2)
  end
  return path
end

-- Both searches must fail for that reason, by default "unreachable"; a limit is named as in "limit blocks".
function Stage:fails(def, reason, options)
  local agent = self:agent(def)
  reason = reason or "unreachable"
  for _, exact in ipairs({ false, true }) do
    local path, why, detail = agent:find(self.start, self.goal, with_exact(options, exact))
    local got = path and check.path_text(path) or why == "limit" and "limit " .. detail or why
    if got ~= reason then
      error(("want %s with exact=%s, got %s"):format(reason, tostring(exact), got), 2)
    end
  end
  if reason == "unreachable" and not options and agent:reachable(self.start, self.goal) ~= false then
    error("find says unreachable, and reachable does not", 2)
  end
end

function Stage:first(path)
  return self:text({ path:step(1) })
end

function Stage:last(path)
  return self:text({ path:step(#path) })
end

-- The path's edits, as "step action x,y,z; ...".
function Stage:edits(path)
  local texts = {}
  for i, edit in ipairs(path:edits()) do
    texts[i] = ("%d %s %s"):format(edit.step, edit.action, self:text(edit))
  end
  return table.concat(texts, "; ")
end

return Stage
