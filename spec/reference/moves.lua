-- Where an agent can be and how it can move, read straight from docs/region-types.md.
-- A state is a cell and the edit that lets the agent be in it: "dig", "place", "open" or "none".
local Sweep = require("spec.reference.sweep")
local condition = require("spec.reference.condition")
local factor = require("spec.reference.factor")
local grid = require("spec.reference.grid")

grid.interpreted()

local NO, MAYBE, YES = condition.NO, condition.MAYBE, condition.YES
local CLEARED_BY = { dig = "solid", open = "door" }
local IN_THE_WORLD = condition.compile({ none = { { part = "void" } } }, 0)
local moves = { STATES = { "none", "open", "dig", "place" } }

-- A table from each type to whether it holds in this cell, and from each edit to whether some type with it does.
function moves.kinds(view, x, y, z)
  local kinds = grid.get(view.kinds, x, y, z)
  if not kinds then
    kinds = { none = NO, dig = NO, place = NO, open = NO }
    local possible = IN_THE_WORLD(view, x, y, z)
    for _, kind in ipairs(view.agent.types) do
      kinds[kind] = kind.where and possible ~= NO and math.min(possible, kind.where(view, x, y, z)) or NO
      kinds[kind.edit or "none"] = math.max(kinds[kind.edit or "none"], kinds[kind])
    end
    grid.put(view.kinds, x, y, z, kinds)
  end
  return kinds
end

function moves.can_be(view, pos, state)
  return moves.kinds(view, grid.xyz(pos))[state] == YES
end

-- The first state in which the agent can be at `pos`, or nil.
function moves.state_at(view, pos)
  for _, state in ipairs(moves.STATES) do
    if moves.can_be(view, pos, state) then
      return state
    end
  end
end

local function forbids(zone, requires)
  local forbid = zone.options.forbid
  if type(forbid) ~= "table" then
    return forbid
  end
  local barred = grid.set_of(forbid)
  for _, name in ipairs(requires) do
    if barred[name] then
      return true
    end
  end
end

local function forbidden(view, cell, requires)
  for _, zone in ipairs(view.agent.world.zones) do
    if grid.inside(zone.box, cell.x, cell.y, cell.z) and forbids(zone, requires) then
      return true
    end
  end
end

local function takes_block(cell, move)
  return cell.tags.open or move.wet and cell.tags.liquid and not cell.tags.solid
end

-- The move's edits and the time that they take; nil if they cannot be made.
local function edits_of(view, move, sweep)
  local edits, time, b, clears = {}, 0, sweep.b, move.digs and "dig" or move.edit == "open" and "open"
  for _, cell in ipairs(clears and sweep:cells() or {}) do
    if cell.met.tags[CLEARED_BY[clears]] then
      if move.digs and not cell.met.dig then
        return nil
      end
      time = time + (move.digs and cell.met.dig or 0)
      edits[#edits + 1] = { action = clears, x = cell.x, y = cell.y, z = cell.z }
    end
  end
  if move.edit == "place" then
    if not takes_block(view:cell(b.x, b.y - 1, b.z), move) then
      return nil
    end
    edits[#edits + 1] = { action = "place", x = b.x, y = b.y - 1, z = b.z }
  end
  for _, edit in ipairs(edits) do
    if forbidden(view, edit, move.requires) then
      return nil
    end
  end
  return edits, time
end

local function blocks_opening(met)
  local tags = met.tags
  return tags.hazard or not (tags.open or tags.door or tags.liquid and not tags.solid)
end

-- Whether a position keeps its types that open, on a path that has opened these cells.
function moves.keeps_open(view, pos, opened)
  for _, cell in ipairs(opened) do
    if view:in_body(pos.x, pos.y, pos.z, cell.x, cell.y, cell.z) then
      return not view:each_body_cell(pos.x, pos.y, pos.z, blocks_opening)
    end
  end
  return false
end

local function enters(view, move, b, keeps_open)
  local kinds, truth, state = moves.kinds(view, b.x, b.y, b.z), NO, nil
  for _, kind in ipairs(move.into) do
    local holds = keeps_open and kind.edit == "open" and YES or kinds[kind]
    if holds > truth and (not kind.edit or kind.edit == move.edit) then
      truth, state = holds, kind.edit or "none"
    end
  end
  return truth, state
end

local function try(view, move, a, b, found)
  local step = found.step and grid.distance(found.step, b) == 0 and found.step or {}
  local open_already = move.edit == "open" and step.opens
  local truth, state = enters(view, move, b, step.keeps_open)
  if found.escaping then
    truth, state = IN_THE_WORLD(view, b.x, b.y, b.z), "none"
  end
  if truth == NO then
    return
  end
  local sweep = Sweep.new(view, move, a, b)
  local rise, barred = sweep.rise, not found.escaping and forbidden(view, b, move.requires)
  if move.rise and (rise < move.rise[1] or rise > move.rise[2]) or barred or not sweep:meets_hurdle() then
    return
  end
  truth = math.min(truth, move.finish(view, b.x, b.y, b.z))
  truth = truth == NO and NO or math.min(truth, move.when(view, a.x, a.y, a.z, sweep))
  found.uncertain = found.uncertain or truth == MAYBE
  if truth == YES then
    b.edits, b.cost = edits_of(view, move, sweep)
    if b.edits and (b.edits[1] or not move.edit or open_already) then
      b.cost = b.cost + (move.cost + move.rise_cost * math.abs(rise) / 16) * factor(view, b)
      b.state, b.action = state, move.action
      found[#found + 1] = b
    end
  end
end

local function stops_descent(cell, move)
  return not (move.digs or move.edit == "open") and (cell.tags.void or cell.tags.solid and not cell.shape)
end

local function try_landings(view, move, a, found)
  local x, z = a.x + move.by[1], a.z + move.by[3]
  if not move.rise then
    return try(view, move, a, { x = x, y = a.y + move.by[2], z = z }, found)
  end
  -- The feet are from 0 to 16 above their cell's bottom at the end, and no higher than their own height at the start.
  local lowest = a.y + math.ceil(move.rise[1] / 16) - 1
  local highest = a.y + math.floor((move.rise[2] + view:feet(a.x, a.y, a.z)) / 16)
  for y = math.max(a.y, highest), lowest, -1 do
    if y < a.y and stops_descent(view:cell(x, y, z), move) then
      break
    elseif y <= highest and (x ~= a.x or y ~= a.y or z ~= a.z) then
      try(view, move, a, { x = x, y = y, z = z }, found)
    end
  end
end

local function add_link(view, link, a, from, to, found)
  local x, y, z = grid.xyz(to)
  local b, options = { x = x, y = y, z = z, state = "none", edits = {} }, link.options
  if grid.distance(a, from) == 0 and view.agent:has(options.requires) and not forbidden(view, b, {}) then
    local truth = moves.kinds(view, x, y, z).none
    b.cost, b.action, b.is_link = options.cost or 1, options.action or "link", true
    found[#found + 1] = truth == YES and b or nil
    found.uncertain = found.uncertain or truth == MAYBE
  end
end

-- Every move from the cell `a`, in order of definition: { x, y, z, state, action, cost, edits }. The list is marked
-- `uncertain` if an unloaded cell kept one out. `also` holds types that count as holding in that cell, and
-- `step` may be that of a path which is being followed: a position, whether it `opens` a door that may be open
-- already, and whether it `keeps_open` its types.
function moves.from(view, a, also, step)
  local found, kinds = { step = step }, moves.kinds(view, a.x, a.y, a.z)
  for _, move in ipairs(view.agent.moves) do
    local truth = NO
    for _, kind in ipairs(move.from) do
      truth = math.max(truth, also and also[kind] and YES or not kind.edit and kinds[kind] or NO)
    end
    if truth == YES then
      try_landings(view, move, a, found)
    end
    found.uncertain = found.uncertain or truth == MAYBE
  end
  for _, link in ipairs(view.agent.world.links) do
    add_link(view, link, a, link.from, link.to, found)
    if link.options.both_ways then
      add_link(view, link, a, link.to, link.from, found)
    end
  end
  return found
end

-- Every move of the types that escape, from any cell.
function moves.escaping(view, a)
  local found = { escaping = true }
  for _, move in ipairs(view.agent.escapes) do
    try_landings(view, move, a, found)
  end
  return found
end

-- The edits that a body at `a` stands for in that state.
function moves.implied_edits(view, a, state)
  local edits, clears = {}, state == "place" and view.agent.digs_to_place and "dig" or state
  if CLEARED_BY[clears] then
    view:each_body_cell(a.x, a.y, a.z, function(met, x, y, z)
      edits[#edits + 1] = met.tags[CLEARED_BY[clears]] and { action = clears, x = x, y = y, z = z, implied = true }
        or nil
    end)
  end
  if state == "place" then
    edits[#edits + 1] = { action = state, x = a.x, y = a.y - 1, z = a.z }
  end
  return edits
end

-- The types with that edit which hold at `a`.
function moves.edit_types(view, a, state)
  local kinds, set = moves.kinds(view, a.x, a.y, a.z), {}
  for _, kind in ipairs(view.agent.types) do
    set[kind] = kind.edit == state and kinds[kind] == YES or nil
  end
  return set
end

-- The moves from a state, which remembers no edit but its own cell's.
function moves.from_state(view, a, state)
  local stays = moves.kinds(view, a.x, a.y, a.z).none
  if stays ~= NO then
    return stays == YES and moves.from(view, a) or { uncertain = true }
  end
  local edited = view:after(moves.implied_edits(view, a, state))
  local all, kept = moves.from(edited, a, moves.edit_types(view, a, state)), {}
  for _, move in ipairs(all) do
    if not moves.can_be(view, move, move.state) then
      move.state = moves.state_at(view, move)
    end
    local placed = move.edits[1] and move.edits[#move.edits].action == "place"
    -- A link starts only where the agent can stay without an edit.
    kept[#kept + 1] = move.state and (move.state ~= "place" or placed) and not move.is_link and move or nil
  end
  kept.uncertain = all.uncertain
  return kept
end

return moves
