-- What docs/movement.md promises of the standard types' paths, judged by the materials' real boxes and by no region
-- type. Each function gives the broken promise, or nil.
local grid = require("spec.reference.grid")

local CUBE = { { -0.5, -0.5, -0.5, 0.5, 0.5, 0.5 } }
local safety = {}

local NEAR = 1e-6

-- A body that is not narrow is as wide as its cells, so a thin box against a side of one is no collision.
local function leaves_room(box)
  return box[1] >= 0.25 or box[4] <= -0.25 or box[3] >= 0.25 or box[6] <= -0.25
end

-- `x`, `y` and `z` are the middle of the feet, from the middle of the box's cell.
local function overlaps(agent, box, x, y, z)
  if box[2] >= y + agent.height / 16 or box[5] <= y then
    return false
  elseif not agent.narrow then
    return not leaves_room(box)
  end
  local half = agent.def.width / 2 - NEAR
  return box[1] < x + half and box[4] > x - half and box[3] < z + half and box[6] > z - half
end

local function collides(agent, cell, x, y, z)
  for _, box in ipairs(cell.tags.solid and (cell.boxes or CUBE) or {}) do
    if overlaps(agent, box, x, y, z) then
      return true
    end
  end
end

-- The body with its position at `step` and the middle of its feet at `feet`.
function safety.body(view, step, feet)
  local agent, head, fault = view.agent, feet[2] + view.agent.height / 16, nil
  local aside = math.max(math.abs(feet[1] - step.x), math.abs(feet[3] - step.z))
  if agent.narrow and aside + agent.def.width / 2 > 0.5 + NEAR then
    return "the body sticks out of its column"
  end
  local min = { step.x + agent.first, step.y - 1, step.z + agent.first }
  grid.each({ min, { step.x + agent.last, math.ceil(head - 0.5), step.z + agent.last } }, function(x, y, z)
    local cell = view:cell(x, y, z)
    local deadly = cell.tags.void or cell.tags.unloaded or cell.tags.hazard and not cell.tags.solid
    if collides(agent, cell, feet[1] - x, feet[2] - y, feet[3] - z) or deadly and y >= step.y then
      fault = "the body is in " .. cell.name
    end
  end)
  return fault
end

local function flows_in(view, edit)
  for face = 1, 5 do
    local offset = grid.FACES[face]
    local tags = view:cell(edit.x + offset[1], edit.y + offset[2], edit.z + offset[3]).tags
    if tags.liquid and not view.agent:has("dig_wet") or tags.hazard or tags.unloaded then
      return true
    end
  end
end

-- One edit, made by an agent at `from` in the world as the edits before it have left it.
function safety.edit(view, edit, from)
  local tags = view:cell(edit.x, edit.y, edit.z).tags
  if edit.action == "open" then
    return not tags.door and "opens what is not a door" or nil
  elseif edit.action == "place" then
    local wet, start = view.agent:has("build_wet"), view:met(from.x, from.y, from.z, from.x, from.y, from.z).tags
    return not (tags.open or wet and tags.liquid and not tags.solid) and "places into a cell that is not free"
      or not wet and start.liquid and not start.open and "places from within a liquid"
      or nil
  end
  return not (tags.solid and tags.diggable) and "digs what cannot be dug"
    or view:cell(edit.x, edit.y + 1, edit.z).tags.loose and "digs under a loose block"
    or flows_in(view, edit) and "digs next to a liquid, a hazard or an unloaded cell"
    or nil
end

return safety
