local pairs = require("voxelpath._internal.keys").pairs

--- A new table with the fields of one table, and over them those of another.
---@param below table?
---@param above table?
---@return table
local function merged(below, above)
  local result = {}
  for _, fields in ipairs({ below or {}, above or {} }) do
    for key, value in pairs(fields) do
      result[key] = value
    end
  end
  return result
end

return merged
