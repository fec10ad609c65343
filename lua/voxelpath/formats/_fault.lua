-- The two ways to fail. Misuse raises at the caller's line, as in the rest of the API. Bad data is refused: that is
-- thrown from any depth, and `guard` turns it into `nil, message` at the edge of each public module.
local check = require("voxelpath._internal.check")
local limits = require("voxelpath.formats._limits")
local pairs = require("voxelpath._internal.keys").pairs

local fault = { misuse = check.fail, sorted_keys = check.sorted_keys }

local Refusal = {}
local LONGEST_QUOTE = 40

---@param place string|nil the file, with the line or key
---@param format string
function fault.refuse(place, format, ...)
  error(setmetatable({ message = (place and place .. ": " or "") .. format:format(...) }, Refusal))
end

---@param name string
---@param number integer|nil
---@return string place
function fault.line(name, number)
  return ("%s:%d"):format(name, number or 1)
end

--- Someone else's text, short and harmless to a terminal.
---@param value any
---@return string
function fault.quote(value)
  local text = tostring(value)
  local shown = text:sub(1, LONGEST_QUOTE):gsub("[^ -~]", function(char)
    return ("\\x%02X"):format(char:byte())
  end)
  return "'" .. shown .. (#text > LONGEST_QUOTE and "...'" or "'")
end

---@param place string|nil
---@param what string
---@param amount number
---@param limit string a key of the limits
function fault.limit(place, what, amount, limit)
  if amount > limits[limit] then
    fault.refuse(place, "%s is over the limit of %d (%s)", what, limits[limit], limit)
  end
end

--- What the API said, without the caller's line before it.
---@param problem any
---@return string
function fault.cause(problem)
  local _, line = pcall(fault.misuse, "")
  problem, line = tostring(problem), tostring(line)
  return problem:sub(1, #line) == line and problem:sub(#line + 1) or problem
end

--- Calls the API with values from a file, so that what it raises is the file's mistake.
---@param place string
---@param call function
---@return any
function fault.with_data(place, call, ...)
  local ok, result = pcall(call, ...)
  if not ok then
    -- The API may name the key that the place ends in, and once is enough.
    local problem, file, key = fault.cause(result), place:match("^(.*): (%a+_?%a*%..*)$")
    fault.refuse(key and problem:find(key, 1, true) and file or place, "%s", problem)
  end
  return result
end

--- Calls the API with one of the caller's arguments, and puts its name before what that raises.
---@param name string
---@param call function
---@return any, any, any
function fault.with_argument(name, call, ...)
  local ok, first, second, third = pcall(call, ...)
  if not ok then
    fault.misuse("%s: %s", name, fault.cause(first))
  end
  return first, second, third
end

---@param name string
---@param value any
---@param types string such as "string" or "table or function"
function fault.expect(name, value, types)
  if not types:find(type(value), 1, true) then
    fault.misuse("%s must be a %s, not %s", name, types, type(value))
  end
end

---@param value any
---@return boolean
function fault.is_finite(value)
  return type(value) == "number" and value - value == 0
end

---@param options table|nil
---@param types table<string, string> the types of each option
---@return table
function fault.options(options, types)
  options = check.fields(options, types, "the options")
  for key, value in pairs(options) do
    fault.expect(key, value, types[key])
  end
  return options
end

local function guarded(call)
  return function(...)
    local ok, first, second = pcall(call, ...)
    if ok and second == nil then
      return first
    elseif ok then
      return first, second
    elseif getmetatable(first) == Refusal then
      return nil, first.message
    end
    error(first, 0)
  end
end

--- Makes every function of a module public.
---@generic T
---@param module T
---@return T
function fault.guard(module)
  for name, value in pairs(module) do
    if type(value) == "function" then
      module[name] = guarded(value)
    end
  end
  return module
end

return fault
