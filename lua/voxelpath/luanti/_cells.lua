-- The loops over a block's 4,096 cells. This is the only module of the mod that LuaJIT compiles.
local cells = {}

local COUNT = 4096

-- Indexed by value plus 1 and kept between calls, so that it stays an array: 0 for a value not met in this block.
local numbers = {}

local function number_anew(value, material, materials, met)
  local number = met[material] or #materials + 1
  for i = #numbers + 1, value do
    numbers[i] = 0
  end
  numbers[value + 1], materials[number], met[material], met[#met + 1] = number, material, number, value
  return number
end

--- Renumbers a block's values from 1, in place, with one number for each material.
---@param data integer[]
---@param palette table<integer, string> the material of each old value
---@return string[] materials of each new value
function cells.renumber(data, palette)
  local materials, met = {}, {}
  for i = 1, COUNT do
    local number = numbers[data[i] + 1]
    data[i] = number ~= 0 and number or number_anew(data[i], palette[data[i]], materials, met)
  end
  for i = 1, #met do
    numbers[met[i] + 1] = 0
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
