-- Holds the engine to the reference. `pair` is what Twin:agent gives; every check raises at a disagreement.
local dijkstra = require("spec.reference.dijkstra")
local goals = require("spec.reference.goals")
local grid = require("spec.reference.grid")
local moves = require("spec.reference.moves")
local replay = require("spec.reference.replay")

grid.interpreted()

local check = {}

-- Plain data as Lua source.
function check.show(value)
  if type(value) ~= "table" then
    return type(value) == "string" and ("%q"):format(value) or tostring(value)
  end
  local items, fields = {}, {}
  for i, item in ipairs(value) do
    items[i] = check.show(item)
  end
  for key, item in pairs(value) do
    fields[#fields + 1] = type(key) == "string" and key .. "=" .. check.show(item) or nil
  end
  table.sort(fields)
  return "{" .. table.concat(items, ",") .. (items[1] and fields[1] and "," or "") .. table.concat(fields, ",") .. "}"
end

function check.path_text(path)
  local texts = {}
  for i, step in ipairs(path:points()) do
    texts[i] = step.action .. " " .. grid.text(step)
  end
  return table.concat(texts, " > ") .. (" (%.4f)"):format(path.cost)
end

-- The engine counts in ten-thousandths, and rounds every move.
function check.close(a, b)
  return math.abs(a - b) <= 0.001 + 0.0005 * math.max(a, b)
end

local function fail(pair, pos, message, ...)
  local picture = pair.twin:picture(pos, math.min(4, pair.model.last + 2))
  error(("%s\nagent %s\n%s"):format(message:format(...), check.show(pair.def), picture), 0)
end

local function cheapest_by_cell(list)
  local by_cell = {}
  for _, move in ipairs(list) do
    local key = grid.text(move)
    if not by_cell[key] or move.cost < by_cell[key].cost - 1e-6 then
      by_cell[key] = move
    end
  end
  return by_cell
end

local function move_text(move)
  return move and ("%s at %.4f"):format(move.action, move.cost) or "nothing"
end

-- Compares two lists of moves from `pos`, either of which may be nil; `names` says whose they are.
function check.same_moves(pair, pos, got, want, names)
  if (got == nil) ~= (want == nil) then
    fail(pair, pos, "only %s lets the agent be at %s", names[got and 1 or 2], grid.text(pos))
  end
  got, want = cheapest_by_cell(got or {}), cheapest_by_cell(want or {})
  for _, list in ipairs({ got, want }) do
    for key, move in pairs(list) do
      local a, b = got[key], want[key]
      if not (a and b and check.close(a.cost, b.cost) and a.action == b.action) then
        local x, y, z = grid.xyz(pos)
        local by = grid.text({ move.x - x, move.y - y, move.z - z })
        fail(pair, pos, "by %s, %s has %s and %s has %s", by, names[1], move_text(a), names[2], move_text(b))
      end
    end
  end
end

-- The reference's moves from a cell, in every state in which the agent can be there; nil if there is none.
function check.model_moves(pair, pos)
  local view, list, x, y, z = pair.model:view(), nil, grid.xyz(pos)
  for _, state in ipairs(moves.STATES) do
    if moves.can_be(view, pos, state) and (state == "none" or not moves.can_be(view, pos, "none")) then
      list = list or {}
      for _, move in ipairs(moves.from_state(view, { x = x, y = y, z = z }, state)) do
        list[#list + 1] = move
      end
    end
  end
  return list
end

-- Gives how many moves were compared.
function check.moves(pair, pos)
  local want = check.model_moves(pair, pos)
  check.same_moves(pair, pos, pair.engine:moves(pos), want, { "the engine", "the reference" })
  return want and #want or 0
end

-- The cells of the box where the agent can stay without an edit.
function check.places(pair, box)
  local view, list = pair.model:view(), {}
  grid.each(box, function(x, y, z)
    list[#list + 1] = moves.state_at(view, { x, y, z }) == "none" and { x, y, z } or nil
  end)
  return list
end

-- A random place in the twin's box, or nil if none turns up. Half of the tries sink to the ground first.
function check.random_place(random, pair)
  local view = pair.model:view()
  for _ = 1, 300 do
    local x, y, z = grid.xyz(random:cell(pair.twin.box))
    local sinks = random:chance(0.5)
    while sinks and view:cell(x, y - 1, z).tags.open do
      y = y - 1
    end
    if moves.can_be(view, { x, y, z }, "none") then
      return { x, y, z }
    end
  end
end

-- All that the agent can reach from a place, in a world that must be finite for it. See spec.reference.dijkstra.
-- `allowed(move)` may rule moves out.
function check.flood(pair, from, allowed)
  local view, x, y, z = pair.model:view(), grid.xyz(from)
  view.lists = view.lists or { none = {}, dig = {}, place = {}, open = {} }
  return dijkstra({ x = x, y = y, z = z, state = moves.state_at(view, from) }, function(node)
    local known = view.lists[node.state]
    local all = grid.get(known, node.x, node.y, node.z)
      or grid.put(known, node.x, node.y, node.z, moves.from_state(view, node, node.state))
    local list = { uncertain = all.uncertain }
    for _, move in ipairs(all) do
      list[#list + 1] = (not allowed or allowed(move)) and move or nil
    end
    return list
  end)
end

-- The path must be legal move by move, and cost their sum. Unless `pair.custom`, it must keep the safety rules too.
-- `options` are those that it was found with.
function check.path(pair, path, options)
  local how = { safety = not pair.custom, escape = options and options.escape }
  local cost, broken, why = replay.path(pair.model, path, how)
  if not cost then
    fail(pair, { path:step(math.max(1, broken - 1)) }, "step %d: %s\n%s", broken, why, check.path_text(path))
  elseif not check.close(cost, path.cost) then
    fail(pair, { path:step(1) }, "the moves add up to %.4f: %s", cost, check.path_text(path))
  elseif not path:valid() then
    fail(pair, { path:step(1) }, "a new path is not valid: %s", check.path_text(path))
  end
end

local function first_meeting(pair, flood, goal)
  local view = pair.model:view()
  for _, node in ipairs(flood) do
    if goal.met(view, node) then
      return node
    end
  end
end

local function edits_on_the_way(node)
  return node.parent ~= nil and (node.move.edits and node.move.edits[1] ~= nil or edits_on_the_way(node.parent))
end

local function unedited(move)
  return not move.edits[1]
end

local Trip = {}
Trip.__index = Trip

function Trip:expect(holds, message, ...)
  if not holds then
    local asked = ("from %s to %s with %s: "):format(grid.text(self.from), self.goal.name, check.show(self.options))
    fail(self.pair, self.from, "%s", asked .. message:format(...))
  end
end

function Trip:find(exact)
  self.options.exact = exact
  return self.pair.engine:find(self.from, self.goal.engine, self.options)
end

function Trip:check_ends(path)
  local steps, view = path:points(), self.pair.model:view()
  self:expect(grid.distance(steps[1], self.from) == 0 and steps[1].action == "start", "starts elsewhere")
  for i, step in ipairs(steps) do
    self:expect(self.goal.met(view, step) == (i == #steps), "step %d and the goal: %s", i, check.path_text(path))
  end
  self:expect(not self.goal.list or self.goal.list[path.goal].met(view, steps[#steps]), "path.goal is wrong")
  self:expect(path.partial == false, "a whole path is marked partial")
end

function Trip:check_cost(path, exact)
  local best, text = self.best, check.path_text(path)
  if path:edits()[1] or edits_on_the_way(best) then
    local plain = exact and first_meeting(self.pair, check.flood(self.pair, self.from, unedited), self.goal)
    local costs_more = plain and path.cost > plain.cost and not check.close(path.cost, plain.cost)
    return self:expect(not costs_more, "more expensive than a way without edits: %s", text)
  end
  local agrees = check.close(path.cost, best.cost) or not exact and path.cost > best.cost
  self:expect(agrees, "the cheapest costs %.4f: %s", best.cost, text)
end

function Trip:check_found(exact)
  local path, why, detail = self:find(exact)
  if not path then
    local excused = detail == "own_edits"
      and not first_meeting(self.pair, check.flood(self.pair, self.from, unedited), self.goal)
    excused = excused and not replay.holds(self.pair.model, self.best)
    return self:expect(excused, "%s (%s), but a way costs %.4f", why, check.show(detail), self.best.cost)
  end
  self:check_ends(path)
  check.path(self.pair, path)
  self:check_cost(path, exact)
  return path
end

function Trip:check_reason(why, what)
  local pos = self.goal.pos
  if pos and moves.state_at(self.pair.model:view(), pos) == nil then
    return self:expect(why == "bad_goal" or why == "unloaded" and self.pair.twin.unloaded, "%s says %s", what, why)
  end
  local allowed = why == "unreachable" or why == "unloaded" and self.flood.uncertain or why == "bad_goal" and not pos
  self:expect(allowed, "%s says %s, and there is no way", what, why)
end

function Trip:check_missing()
  for _, exact in ipairs({ false, true }) do
    local path, why = self:find(exact)
    self:expect(not path, "there is no way, but: %s", path and check.path_text(path))
    self:check_reason(why, "find")
    self.reason = why
  end
  if self.reason == "unreachable" and self.flood.uncertain and self.pair.twin.unloaded then
    self:check_proof()
  end
end

-- A proof must stand whatever the unloaded cells turn out to be. Only for worlds that the void bounds.
function Trip:check_proof()
  local pair = self.pair
  for _, guess in ipairs({ "air", "rock", "water", "ladder" }) do
    pair.twin.model:suppose(guess)
    local way = first_meeting(pair, check.flood(pair, self.from), self.goal)
    pair.twin.model:suppose(nil)
    self:expect(not way, "unreachable, but there is a way if what is unloaded is %s", guess)
  end
end

-- Asks for the default path, the exact one and `reachable`, from a place to a position or one of spec.reference.goals.
-- `flood` saves flooding again from the same place. Gives { path, exact, best (the reference's node), reason }.
function check.trip(pair, from, goal, flood)
  local trip = { pair = pair, from = from, goal = goal.met and goal or goals.cell(goal), options = { snap = false } }
  trip.flood = flood or check.flood(pair, from)
  trip.best = first_meeting(pair, trip.flood, trip.goal)
  setmetatable(trip, Trip)
  if trip.best then
    trip.path, trip.exact = trip:check_found(false), trip:check_found(true)
  else
    trip:check_missing()
  end
  if not trip.goal.list and (not trip.goal.pos or moves.state_at(pair.model:view(), trip.goal.pos) == "none") then
    local reachable, why = pair.engine:reachable(from, trip.goal.engine)
    trip:expect(not reachable == not trip.best, "reachable says %s, %s", tostring(reachable), tostring(why))
    if not reachable then
      trip:expect((reachable == nil) == (why == "unloaded"), "reachable says %s, %s", tostring(reachable), why)
      trip:check_reason(why, "reachable")
    end
  end
  return trip
end

-- A world in which nothing was asked before must give the same path.
function check.fresh(pair, trips)
  local world = pair.twin:fresh()
  local agent = world:agent(pair.def)
  for i = #trips, 1, -1 do
    local trip = trips[i]
    local path = agent:find(trip.from, trip.goal.engine, { snap = false })
    local got, want = path and check.path_text(path) or "none", trip.path and check.path_text(trip.path) or "none"
    trip:expect(got == want, "a fresh world gives %s\nand this one %s", got, want)
  end
  world:close()
end

-- `path:valid()` must agree with a replay in the world as it is now. Gives whether the path is whole.
function check.held(pair, path)
  local cost, broken = replay.path(pair.model, path, { lenient = true })
  local valid, step = path:valid()
  if valid ~= (cost ~= nil) or step ~= broken then
    local at = { path:step(step or broken) }
    fail(pair, at, "valid says step %s, the replay %s: %s", tostring(step), tostring(broken), check.path_text(path))
  end
  return valid
end

return check
