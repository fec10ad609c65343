-- Follows an engine's path in the reference's world, making its edits as it goes.
local breath = require("spec.reference.breath")
local escape = require("spec.reference.escape")
local grid = require("spec.reference.grid")
local moves = require("spec.reference.moves")
local safety = require("spec.reference.safety")

grid.interpreted()

local replay = {}

local function signature(edits)
  local texts = {}
  for i, edit in ipairs(edits) do
    texts[i] = edit.action .. " " .. grid.text(edit)
  end
  table.sort(texts)
  return table.concat(texts, "; ")
end

local function edits_by_step(path)
  local by_step, previous = {}, 1
  for i = 1, #path do
    by_step[i] = {}
  end
  for _, edit in ipairs(path:edits()) do
    assert(edit.step >= previous and edit.step <= #path, "the edits are out of order")
    previous = edit.step
    table.insert(by_step[edit.step], edit)
  end
  return by_step
end

local function without(edits, made)
  local done, left = {}, {}
  for _, edit in ipairs(made) do
    done[signature({ edit })] = true
  end
  for _, edit in ipairs(edits) do
    left[#left + 1] = not done[signature({ edit })] and edit or nil
  end
  return left
end

-- The cheapest move that ends at `step` with its action and just these edits; or, if `lenient`, with some of them.
local function matching(list, step, edits, lenient)
  local best
  for _, move in ipairs(list) do
    local fits = grid.distance(move, step) == 0 and not without(move.edits, edits)[1]
    local same = lenient or move.action == step.action and #move.edits == #edits
    best = fits and same and (not best or move.cost < best.cost) and move or best
  end
  return best
end

-- Whether the world has changed so that there is nothing for an edit to do.
local function is_moot(view, edit)
  local tags = view:cell(edit.x, edit.y, edit.z).tags
  if edit.action == "place" then
    return not (tags.open or tags.liquid and not tags.solid)
  end
  return not tags[edit.action == "dig" and "solid" or "door"]
end

local function carried_out(view, edits)
  for _, edit in ipairs(edits) do
    view = is_moot(view, edit) and view or view:after({ edit })
  end
  return view
end

local function add_opened(opened, edits)
  for _, edit in ipairs(edits) do
    opened[#opened + 1] = edit.action == "open" and edit or nil
  end
end

-- Adds the types that a position keeps because the path has opened a cell of its body.
local function keeping_open(also, view, pos, opened)
  for _, kind in ipairs(moves.keeps_open(view, pos, opened) and view.agent.types or {}) do
    also[kind] = also[kind] or kind.edit == "open"
  end
  return also
end

local function fault_in_edits(view, edits, from)
  for _, edit in ipairs(edits) do
    local fault = safety.edit(view, edit, from)
    if fault then
      return fault .. " at " .. grid.text(edit)
    end
    view = view:after({ edit })
  end
end

local function fault_in_position(view, path, i, step)
  local x, y, z = path:position(i)
  local agent = view.agent
  local aside, feet = (agent.first + agent.last) / 2, step.y - 0.5 + view:feet(step.x, step.y, step.z) / 16
  local shift = view:shift(step.x, step.y, step.z)
  local want_x, want_z = step.x + aside + shift[1] / 16, step.z + aside + shift[2] / 16
  if x ~= want_x or y ~= feet or z ~= want_z then
    return ("position is %s, %s, %s; the feet are at %s, %s, %s"):format(x, y, z, want_x, feet, want_z)
  end
end

-- Gives the path's cost; or nil, its first broken step, and why.
-- With `options.safety`, it also holds the path to the standard types' promises. With `options.lenient`, for a path
-- that has outlived edits, any move will do that has the same ends and needs no other edit. With
-- `options.escape`, it may begin with an escape.
function replay.path(agent, path, options)
  local view, steps, edits, first, cost = agent:view(), path:points(), edits_by_step(path), 1, 0
  if options.escape and moves.state_at(view, steps[1]) ~= "open" then
    first, cost = escape.replay(agent, steps)
    if not cost then
      return nil, first, "no such move escapes"
    end
  end
  local state = moves.state_at(view, steps[first])
  local also, at_start = moves.edit_types(view, steps[first], state), moves.implied_edits(view, steps[first], state)
  local door = state == "open" and (#steps == 1 or not without(at_start, edits[2])[1])
  if state ~= "none" and not door then
    return nil, 1, "the agent cannot be at the start"
  end
  local opened, spent = {}, 0
  add_opened(opened, at_start)
  view = carried_out(view, at_start)
  for i = first + 1, #steps do
    local own, known = i == 2 and without(edits[i], at_start) or edits[i], #opened
    add_opened(opened, own)
    steps[i].opens, steps[i].keeps_open = #opened > known, moves.keeps_open(view, steps[i], opened)
    local move = matching(moves.from(view, steps[i - 1], also, steps[i]), steps[i], own, options.lenient)
    if not move then
      return nil, i, ("no move '%s' with edits [%s]"):format(steps[i].action, signature(own))
    end
    local fault = options.safety and fault_in_edits(view, own, steps[i - 1])
    local start_drains = agent.def.breath and breath.drains(view, steps[i - 1])
    also, cost = moves.edit_types(view, steps[i], move.state), cost + move.cost
    view = carried_out(view, own)
    also = keeping_open(also, view, steps[i], opened)
    if agent.def.breath then
      spent = breath.after(agent, spent, move.cost, start_drains, breath.drains(view, steps[i]))
    end
    fault = fault or not spent and "it is out of breath"
    fault = fault or not options.lenient and fault_in_position(view, path, i, steps[i])
    fault = fault or options.safety and safety.body(view, steps[i], { path:position(i) })
    if fault then
      return nil, i, fault
    end
  end
  return cost
end

-- Whether the reference's own way to `node` survives its edits unchanged.
function replay.holds(agent, node)
  local chain, view, also = {}, agent:view(), nil
  while node.parent do
    table.insert(chain, 1, node)
    node = node.parent
  end
  for _, link in ipairs(chain) do
    local move = matching(moves.from(view, link.parent, also), link.move, link.move.edits)
    if not move then
      return false
    end
    also = moves.edit_types(view, link, move.state)
    view = carried_out(view, move.edits)
  end
  return true
end

return replay
