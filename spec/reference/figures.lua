-- The fixed figures of docs/movement.md, stated directly for full cubes and whole heights: walk, fall, fly and dig.
-- It reads no region type, so it checks the standard types' own data.
local grid = require("spec.reference.grid")

local Figures = {}
Figures.__index = Figures

function Figures.new(agent)
  local fields = agent.fields
  return setmetatable({ view = agent:view(), agent = agent, fields = fields, can = fields.can, fitting = {} }, Figures)
end

function Figures:tags(x, y, z)
  return self.view:cell(x, y, z).tags
end

-- Whether the footprint at (x, z) is open in every layer from `low` to `high`.
function Figures:clear(x, z, low, high)
  for cx = x + self.agent.first, x + self.agent.last do
    for cz = z + self.agent.first, z + self.agent.last do
      for y = low, high do
        if not self:tags(cx, y, cz).open then
          return false
        end
      end
    end
  end
  return true
end

function Figures:floored(x, y, z)
  local found = false
  for cx = x + self.agent.first, x + self.agent.last do
    for cz = z + self.agent.first, z + self.agent.last do
      local floor, under = self:tags(cx, y - 1, cz), self:tags(cx, y - 2, cz)
      if floor.hazard then
        return false
      end
      found = found or floor.solid and not (self.can.dig and floor.loose and (under.open or under.liquid))
    end
  end
  return found
end

function Figures:fits(x, y, z)
  local fits = grid.get(self.fitting, x, y, z)
  if fits == nil then
    return grid.put(self.fitting, x, y, z, self:clear(x, z, y, y + self.fields.height - 1))
  end
  return fits
end

function Figures:stands(x, y, z)
  return self:fits(x, y, z) and self:floored(x, y, z)
end

function Figures:walk(x, y, z, add)
  local fields, head = self.fields, y + self.fields.height - 1
  for _, side in ipairs(grid.SIDES) do
    local nx, nz = x + side[1], z + side[3]
    for k = 0, math.floor(fields.jump) do
      if self:stands(nx, y + k, nz) and self:clear(x, z, y, head + k) then
        add(nx, y + k, nz, 1 + k / 2, k == 0 and "walk" or "jump")
      end
    end
    for k = 1, math.floor(math.max(fields.jump, self.can.fall and fields.fall or 0)) do
      if self:stands(nx, y - k, nz) and self:clear(nx, nz, y - k, head) then
        add(nx, y - k, nz, 1 + k / 4, k <= fields.jump and "drop" or "fall")
      end
    end
    local dx, dz = side[1] - side[3], side[1] + side[3]
    if self:stands(x + dx, y, z + dz) and self:stands(x + dx, y, z) and self:stands(x, y, z + dz) then
      add(x + dx, y, z + dz, math.sqrt(2), "walk")
    end
  end
end

-- The box around a move is open if the body fits at each of its corners.
function Figures:fly(x, y, z, add)
  local function fits_across(nx, ny, nz)
    return self:fits(nx, ny, nz) and self:fits(x, ny, z) and self:fits(nx, ny, z) and self:fits(x, ny, nz)
  end
  for dx = -1, 1 do
    for dz = -1, 1 do
      local level = fits_across(x + dx, y, z + dz)
      for dy = -1, level and 1 or -2 do
        if dy == 0 or fits_across(x + dx, y + dy, z + dz) then
          add(x + dx, y + dy, z + dz, math.sqrt(dx * dx + dy * dy + dz * dz), "fly")
        end
      end
    end
  end
end

-- The time to dig one column clear, top down; math.huge if that is not safe.
function Figures:digging(x, z, low, high)
  local time = 0
  for y = low, high do
    local cell = self.view:cell(x, y, z)
    if not cell.tags.open then
      local safe = cell.tags.solid and not cell.tags.hazard and not (y == high and self:tags(x, y + 1, z).loose)
      for face = 1, 5 do
        local offset = grid.FACES[face]
        local next_to = self:tags(x + offset[1], y + offset[2], z + offset[3])
        safe = safe and not (next_to.liquid or next_to.hazard or next_to.unloaded)
      end
      time = time + (safe and cell.dig or math.huge)
    end
  end
  return time
end

-- For a body one cell wide that can jump one cell.
function Figures:dig(x, y, z, add)
  local head = y + self.fields.height - 1
  local function offer(nx, ny, nz, walking, time)
    if time > 0 and time < math.huge and self:floored(nx, ny, nz) then
      add(nx, ny, nz, walking + time, "dig")
    end
  end
  for _, side in ipairs(grid.SIDES) do
    local nx, nz = x + side[1], z + side[3]
    offer(nx, y, nz, 1, self:digging(nx, nz, y, head))
    offer(nx, y + 1, nz, 1.5, self:digging(x, z, y, head + 1) + self:digging(nx, nz, y + 1, head + 1))
    offer(nx, y - 1, nz, 1.25, self:digging(nx, nz, y - 1, head))
  end
  offer(x, y - 1, z, 1.25, self:digging(x, z, y - 1, head))
end

-- The moves from a cell, as { x, y, z, cost, action }; nil where the agent cannot be without an edit.
function Figures:moves(pos)
  local x, y, z = grid.xyz(pos)
  local list, standing = {}, self.can.walk and self:stands(x, y, z)
  local flying = self.can.fly and self:fits(x, y, z)
  local function add(nx, ny, nz, cost, action)
    list[#list + 1] = cost > 0 and { x = nx, y = ny, z = nz, cost = cost, action = action } or nil
  end
  for _, way in ipairs({
    standing and "walk" or false,
    flying and "fly" or false,
    standing and self.can.dig and "dig" or false,
  }) do
    if way then
      self[way](self, x, y, z, add)
    end
  end
  return (standing or flying) and list or nil
end

return Figures
