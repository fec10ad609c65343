-- Plain Lua data as bytes and back. Nothing is run, numbers are exact, and no locale or Lua version changes a byte.
-- docs/save-format.md gives the grammar.
local check = require("voxelpath._internal.check")
local core = require("voxelpath.core")
local next = require("voxelpath._internal.keys").next

local MAX_DEPTH = 4 * core.limits.nesting + 8
local MIN_EXPONENT = -1074

local values = {}

---@param number number finite
---@return string
local function number_text(number)
  local exponent = 0
  while number % 1 ~= 0 do
    number, exponent = number * 2, exponent - 1
  end
  return ("n%.0fp%d;"):format(number == 0 and 0 or number, exponent)
end

---@param value any
---@param parts string[]
local function write(value, parts)
  if type(value) == "string" then
    parts[#parts + 1] = ("s%d:"):format(#value) .. value
  elseif type(value) == "number" then
    parts[#parts + 1] = number_text(value)
  elseif type(value) == "boolean" then
    parts[#parts + 1] = value and "t" or "f"
  else
    local named = {}
    parts[#parts + 1] = "{"
    for _, item in ipairs(value) do
      write(item, parts)
    end
    for key in next, value do
      named[key] = type(key) == "string" or nil
    end
    for _, key in ipairs(check.sorted_keys(named)) do
      parts[#parts + 1] = ("k%d:"):format(#key) .. key
      write(value[key], parts)
    end
    parts[#parts + 1] = "}"
  end
end

---@param value table of strings, finite numbers, booleans and such tables, with no cycle
---@return string
function values.encode(value)
  local parts = {}
  write(value, parts)
  return table.concat(parts)
end

---@param holds any
---@param at integer
local function expect(holds, at)
  if not holds then
    error(("its rules cannot be read at byte %d"):format(at), 0)
  end
end

---@param text string
---@param at integer where its length starts
---@return string value, integer after
local function read_string(text, at)
  local length, start = text:match("^(%d%d?%d?%d?%d?%d?%d?%d?%d?):()", at)
  expect(length, at)
  local after = start + tonumber(length)
  expect(after <= #text + 1, at)
  return text:sub(start, after - 1), after
end

---@param text string
---@param at integer
---@return number value, integer after
local function read_number(text, at)
  local digits, power, after = text:match("^(%-?%d+)p(%-?%d+);()", at)
  local whole, exponent = tonumber(digits or ""), tonumber(power or "")
  expect(whole and exponent and exponent <= 0 and exponent >= MIN_EXPONENT, at)
  -- In two halves, since some C libraries give 0 for the smallest powers.
  local half = math.floor(exponent / 2)
  return exponent == 0 and whole or whole * 2 ^ half * 2 ^ (exponent - half), after
end

---@param text string
---@param at integer
---@param depth integer
---@return any value, integer after
local function read(text, at, depth)
  local mark = text:sub(at, at)
  if mark == "s" then
    return read_string(text, at + 1)
  elseif mark == "n" then
    return read_number(text, at + 1)
  elseif mark == "t" or mark == "f" then
    return mark == "t", at + 1
  end
  expect(mark == "{" and depth < MAX_DEPTH, at)
  local result, count = {}, 0
  at = at + 1
  while text:sub(at, at) ~= "}" do
    local key
    if text:sub(at, at) == "k" then
      key, at = read_string(text, at + 1)
    else
      count = count + 1
    end
    result[key or count], at = read(text, at, depth + 1)
  end
  return result, at + 1
end

--- Raises if the text is not one whole table.
---@param text string
---@param at integer where the table starts
---@return table
function values.decode(text, at)
  local value, after = read(text, at, 0)
  expect(type(value) == "table" and after == #text + 1, after)
  return value
end

return values
