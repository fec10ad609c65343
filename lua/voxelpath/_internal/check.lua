-- Checks of what callers pass in. Each raises at the caller's line, and names the field and the remedy.
local core = require("voxelpath.core")
local next, pairs = require("voxelpath._internal.keys").next, require("voxelpath._internal.keys").pairs
require("voxelpath._root")

local check = {}

local MAX_NAME, MAX_NAMES = core.limits.name, core.limits.tags
local MAX_LISTED = 16

--- Raises at the line that called the library.
---@param format string
---@param ... any
function check.fail(format, ...)
  core.raise(format:format(...))
end
local fail = check.fail

--- A value as an error message shows it.
---@param value any
---@return string
function check.show(value)
  if type(value) == "string" then
    return "'" .. (#value > 60 and value:sub(1, 60) .. "..." or value):gsub("%c", "?") .. "'"
  elseif value ~= value then
    return "NaN"
  elseif type(value) == "number" or type(value) == "boolean" then
    return tostring(value)
  end
  return type(value)
end
local show = check.show

--- Compares bytes, as `<` would follow the locale and so make the order of rules differ between machines.
---@param a string
---@param b string
---@return boolean
local function before(a, b)
  for i = 1, math.min(#a, #b) do
    if a:byte(i) ~= b:byte(i) then
      return a:byte(i) < b:byte(i)
    end
  end
  return #a < #b
end

---@param set table<string, any>
---@return string[]
function check.sorted_keys(set)
  local keys = {}
  for key in pairs(set) do
    keys[#keys + 1] = key
  end
  table.sort(keys, before)
  return keys
end

--- The fewest insertions, deletions, changes and swaps of letters that turn one word into another.
---@param a string
---@param b string
---@return integer
local function edit_distance(a, b)
  local older, previous = {}, {}
  for j = 0, #b do
    previous[j] = j
  end
  for i = 1, #a do
    local row = { [0] = i }
    for j = 1, #b do
      row[j] = math.min(previous[j] + 1, row[j - 1] + 1, previous[j - 1] + (a:byte(i) == b:byte(j) and 0 or 1))
      if i > 1 and j > 1 and a:byte(i) == b:byte(j - 1) and a:byte(i - 1) == b:byte(j) then
        row[j] = math.min(row[j], older[j - 2] + 1)
      end
    end
    older, previous = previous, row
  end
  return previous[#b]
end

---@param word any
---@param known table<string, any>
---@return string?
local function closest(word, known)
  if type(word) ~= "string" or #word > 64 then
    return nil
  end
  local best, least = nil, #word <= 4 and 1 or 2
  for name in pairs(known) do
    local distance = math.abs(#name - #word) <= least and edit_distance(word:lower(), name:lower()) or math.huge
    if distance < least or (distance == least and (not best or before(name, best))) then
      best, least = name, distance
    end
  end
  return best
end

--- Raises for a name that is not among the known ones.
---@param noun string such as "material"
---@param name any
---@param known table<string, any>
---@param what string? where it stood
---@param remedy string? for when no known name is close; by default they are listed
function check.unknown(noun, name, known, what, remedy)
  local guess = closest(name, known)
  if guess then
    remedy = ("did you mean '%s'?"):format(guess)
  elseif not remedy then
    local names = check.sorted_keys(known)
    remedy = "use one of " .. table.concat(names, ", ", 1, math.min(#names, MAX_LISTED))
    remedy = #names > MAX_LISTED and remedy .. ", ..." or remedy
  end
  fail("unknown %s %s%s; %s", noun, show(name), what and " in " .. what or "", remedy)
end

---@param names string separated by spaces
---@return table<string, true>
function check.set(names)
  local set = {}
  for name in names:gmatch("%S+") do
    set[name] = true
  end
  return set
end

---@param value any
---@param wanted type
---@param what string
---@return any value
function check.type(value, wanted, what)
  if type(value) ~= wanted then
    fail("%s must be a %s, got %s", what, wanted, show(value))
  end
  return value
end

--- A table whose keys are all known; nil stands for an empty one.
---@param value any
---@param known table<string, any>
---@param what string
---@param noun string? what a key is called; default "option"
---@return table
function check.fields(value, known, what, noun)
  if value == nil then
    return {}
  end
  for key in next, check.type(value, "table", what) do
    if not known[key] then
      check.unknown(noun or "option", key, known, what)
    end
  end
  return value
end

---@param value any
---@param what string
---@return boolean? value
function check.flag(value, what)
  if value ~= nil and type(value) ~= "boolean" then
    fail("%s must be true or false, got %s", what, show(value))
  end
  return value
end

---@param value any
---@param what string
---@param least number
---@param most number
---@return number value
function check.number(value, what, least, most)
  if type(value) ~= "number" or value ~= value or value < least or value > most then
    fail("%s must be a number from %.14g to %.14g, got %s", what, least, most, show(value))
  end
  return value
end

---@param value any
---@param what string
---@param most number
---@return number value
function check.positive(value, what, most)
  if type(value) ~= "number" or value ~= value or value <= 0 or value > most then
    fail("%s must be a number above 0 and at most %.14g, got %s", what, most, show(value))
  end
  return value
end

---@param value any
---@param what string
---@param least number
---@param most number
---@return integer value
function check.integer(value, what, least, most)
  if type(value) ~= "number" or value % 1 ~= 0 or value < least or value > most then
    fail("%s must be a whole number from %.14g to %.14g, got %s", what, least, most, show(value))
  end
  return math.floor(value)
end

--- Applies another check to a value, unless it is nil.
---@generic T
---@param test fun(value: any, what: string, ...): T
---@param value any
---@param what string
---@param ... any
---@return T?
function check.optional(test, value, what, ...)
  if value == nil then
    return nil
  end
  return test(value, what, ...)
end

---@param value any
---@param what string
---@return function value
function check.callback(value, what)
  return check.type(value, "function", what)
end

---@param value any
---@param what string
---@return string value
function check.name(value, what)
  if type(value) ~= "string" or value == "" or #value > MAX_NAME or value:find("\0", 1, true) then
    fail("%s must be a string of 1 to %d bytes, none of them zero, got %s", what, MAX_NAME, show(value))
  end
  return value
end

---@param value any
---@param what string
---@param choices table<string, any>
---@return string value
function check.choice(value, what, choices)
  if not choices[value] then
    check.unknown("value", value, choices, what)
  end
  return value
end

--- A copy of an array that has no holes and no other keys.
---@param value any
---@param what string
---@param most integer
---@return any[]
function check.list(value, what, most)
  if type(value) ~= "table" then
    fail("%s must be a list, got %s", what, show(value))
  end
  local list = {}
  for _ in next, value do
    local count = #list + 1
    if count > most then
      fail("%s is past the limit of %d items", what, most)
    end
    list[count] = rawget(value, count)
    if list[count] == nil then
      fail("%s must be a list, with no holes and no named keys", what)
    end
  end
  return list
end

--- One name or a list of them, as a new list.
---@param value any
---@param what string
---@return string[]
function check.names(value, what)
  local names = type(value) == "string" and { value } or check.list(value, what, MAX_NAMES)
  for _, name in ipairs(names) do
    check.name(name, "each of " .. what)
  end
  return names
end

--- A copy of a position, as a list.
---@param value any
---@param what string
---@return number[]
function check.position(value, what)
  local x, y, z = core.position(value, what)
  return { x, y, z }
end

--- Raises for a position that is no table. Loose x, y and z push the later arguments out of place, so a call that
--- checks those first would blame the wrong one.
---@param value any
---@param what string
function check.not_loose(value, what)
  if type(value) ~= "table" then
    core.position(value, what)
  end
end

--- Makes the metatable of a class.
---@param name string
---@return table
function check.class(name)
  local class = { __name = "voxelpath." .. name }
  class.__index = class
  return class
end

---@param object any
---@param class table
function check.self(object, class)
  if getmetatable(object) ~= class then
    fail("expected a %s, got %s; call methods with a colon", (class.__name:gsub("%.", " ")), show(object))
  end
end

--- Returns the result of a call to the core, or raises its reason. An edit that ran out of memory must not go unseen.
---@generic T
---@param result T?
---@param reason string?
---@return T
function check.succeeded(result, reason)
  if not result then
    fail("%s: the call could not be carried out; the world is still usable", tostring(reason))
  end
  return result
end

return check
