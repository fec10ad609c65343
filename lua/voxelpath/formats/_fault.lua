-- The two ways to fail. Bad data is refused, and the caller gets `nil, message`; misuse raises at the caller's line.
-- Both are thrown from any depth and sorted out by `guard`, at the edge of each public module.
local limits = require("voxelpath.formats._limits")

local fault = {}

local Refusal, Misuse = {}, {}
local LONGEST_QUOTE = 40

---@param place string|nil the file, with the line or key
---@param format string
function fault.refuse(place, format, ...)
  error(setmetatable({ message = (place and place .. ": " or "") .. format:format(...) }, Refusal))
end

---@param format string
function fault.misuse(format, ...)
  error(setmetatable({ message = format:format(...) }, Misuse))
end

---@param name string
---@param number integer
---@return string place
function fault.line(name, number)
  return ("%s:%d"):format(name, number)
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

local function cause(problem)
  return (tostring(problem):gsub("^[^\n]-%.lua:%d+: ", ""))
end

--- Calls the API with values from a file, so that what it raises is the file's mistake.
---@param place string
---@param call function
---@return any
function fault.with_data(place, call, ...)
  local ok, result = pcall(call, ...)
  if not ok then
    fault.refuse(place, "%s", cause(result))
  end
  return result
end

--- Calls the API with the caller's values, so that what it raises is the caller's mistake.
---@param name string of the argument
---@param call function
---@return any, any, any
function fault.with_argument(name, call, ...)
  local ok, first, second, third = pcall(call, ...)
  if not ok then
    fault.misuse("%s: %s", name, cause(first))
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

---@param map table
---@return any[]
function fault.sorted_keys(map)
  local keys = {}
  for key in pairs(map) do
    keys[#keys + 1] = key
  end
  table.sort(keys)
  return keys
end

---@param options table|nil
---@param types table<string, string> the types of each option
---@return table
function fault.options(options, types)
  options = options == nil and {} or options
  fault.expect("options", options, "table")
  ---@cast options table
  for key, value in pairs(options) do
    if not types[key] then
      fault.misuse("unknown option %s; use one of: %s", fault.quote(key), table.concat(fault.sorted_keys(types), ", "))
    end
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
    elseif getmetatable(first) == Misuse then
      error(first.message, 2)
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
