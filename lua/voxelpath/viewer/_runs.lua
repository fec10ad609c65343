-- Run-length coding in letters, which need no escaping in JSON or HTML. page/data.js reads it.
local runs = {}

local UPPER_A, LOWER_A = 65, 97

-- Base 26, lowest digit first. The last digit is a capital.
local function letters(number)
  if number < 26 then
    return string.char(UPPER_A + number)
  end
  return string.char(LOWER_A + number % 26) .. letters(math.floor(number / 26))
end

--- Gives each run of equal values as the value and the length.
---@param values integer[]
---@param translate fun(value: integer, length: integer, first: integer): integer what to write for a run's value
---@return string
function runs.encode(values, translate)
  local pieces, first = {}, 1
  for index = 1, #values do
    if values[index + 1] ~= values[first] then
      local length = index - first + 1
      pieces[#pieces + 1] = letters(translate(values[first], length, first)) .. letters(length)
      first = index + 1
    end
  end
  return table.concat(pieces)
end

return runs
