-- Where the objects are that drivers chase. The engine is asked once in a step, however many are after one.

local SOLE_LIFT = 0.05 -- the soles are on the border between two cells

---@class voxelpath.luanti.Targets
---@field package step integer
---@field package known table<any, { step: integer?, sole: number, feet: table? }> weak, by ObjectRef
local Targets = {}
Targets.__index = Targets

---@return voxelpath.luanti.Targets
function Targets.new()
  return setmetatable({ step = 0, known = setmetatable({}, { __mode = "k" }) }, Targets)
end

function Targets:begin_step()
  self.step = self.step + 1
end

local function share_cell(a, b)
  local floor = math.floor
  return floor(a.x + 0.5) == floor(b.x + 0.5)
    and floor(a.y + 0.5) == floor(b.y + 0.5)
    and floor(a.z + 0.5) == floor(b.z + 0.5)
end

--- The same table for as long as the feet stay in one cell; nil if the object is gone.
---@param object table an ObjectRef
---@return table?
function Targets:feet_of(object)
  local target = self.known[object]
  if target and target.step == self.step then
    return target.feet
  end
  local pos = object:get_pos()
  if not pos then
    return nil
  end
  target = target or { sole = object:get_properties().collisionbox[2] }
  pos.y = pos.y + target.sole + SOLE_LIFT
  target.step, target.feet = self.step, target.feet and share_cell(target.feet, pos) and target.feet or pos
  self.known[object] = target
  return target.feet
end

return Targets
