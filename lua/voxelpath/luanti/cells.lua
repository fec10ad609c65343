-- The loops over a block's 4,096 cells. This is the only module of the mod that LuaJIT compiles.
local cells = {}

local COUNT = 4096

--- Renumbers a block's values from 1, in place.
---@param data integer[]
---@param palette table<integer, string> the material of each old value
---@return string[] materials of each new value
function cells.renumber(data, palette)
  local materials, numbers = {}, {}
  local value, number
  for i = 1, COUNT do
    if data[i] ~= value then
      value = data[i]
      number = numbers[value]
      if not number then
        number = #materials + 1
        numbers[value], materials[number] = number, palette[value]
      end
    end
    data[i] = number
  end
  return materials
end

--- The first index from `first` on whose value is not marked 1.
---@param data integer[]
---@param marks table<integer, integer>
---@param first integer
---@return integer?
function cells.find_unusual(data, marks, first)
  for i = first, COUNT do
    if marks[data[i]] ~= 1 then
      return i
    end
  end
  return nil
end

--- Whether two blocks hold the same materials.
---@param data integer[]
---@param palette table<integer, string>
---@param other_data integer[]
---@param other_palette table<integer, string>
---@return boolean
function cells.same(data, palette, other_data, other_palette)
  for i = 1, COUNT do
    if palette[data[i]] ~= other_palette[other_data[i]] then
      return false
    end
  end
  return true
end

return cells
