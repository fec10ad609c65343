-- Writes JSON that is the same every time and reads back exactly. lua-cjson keeps 14 digits, orders keys by chance and
-- writes an empty list as an object.
local fault = require("voxelpath.formats._fault")
local limits = require("voxelpath.formats._limits")
local text = require("voxelpath.formats._text")
local next = require("voxelpath._internal.keys").next

local writer = {}

local LINE_WIDTH = 100

-- The fields for which an empty table is a list.
local LISTS = {}
for key in ("all any boxes can forbid moves none points requires tags"):gmatch("%a+") do
  LISTS[key] = true
end

local function number(value)
  local digits
  for precision = 15, 17 do
    digits = ("%." .. precision .. "g"):format(value)
    if tonumber(digits) == value then
      break
    end
  end
  -- A host may have set a locale with a decimal comma.
  return (digits:gsub(",", "."))
end

local function escape(char)
  return (char == '"' or char == "\\") and "\\" .. char or ("\\u%04x"):format(char:byte())
end

local function scalar(value)
  if type(value) == "string" and not text.malformed_at(value) then
    return '"' .. value:gsub('[%c"\\]', escape) .. '"'
  elseif type(value) == "boolean" then
    return tostring(value)
  elseif not fault.is_finite(value) then
    fault.refuse(nil, "%s cannot be written: JSON holds only UTF-8 text, finite numbers and tables", fault.quote(value))
  end
  return number(value)
end

-- With an `indent`, a table that is too long for a line gets a line for each item.
local function encode(value, key, style, indent, depth)
  if type(value) ~= "table" then
    return scalar(value)
  elseif depth > limits.json_depth then
    fault.limit(nil, "the nesting", depth, "json_depth")
  end
  local inner, items = indent and indent .. "  ", {}
  local is_list = value[1] ~= nil or (next(value) == nil and (LISTS[key] or style.lists))
  if is_list then
    for i, item in ipairs(value) do
      items[i] = encode(item, i, style, inner, depth + 1)
    end
  else
    for i, name in ipairs(fault.sorted_keys(value)) do
      items[i] = scalar(name) .. ":" .. style.space .. encode(value[name], name, style, inner, depth + 1)
    end
  end
  local body = table.concat(items, "," .. style.space)
  if indent and #items > 0 and (depth <= 2 or #indent + #body > LINE_WIDTH) then
    body = "\n" .. inner .. table.concat(items, ",\n" .. inner) .. "\n" .. indent
  end
  return is_list and "[" .. body .. "]" or "{" .. body .. "}"
end

---@param value any
---@param lists? boolean every empty table is a list
---@return string
function writer.compact(value, lists)
  return encode(value, nil, { space = "", lists = lists }, nil, 1)
end

---@param value any
---@return string
function writer.line(value)
  return encode(value, nil, { space = " " }, nil, 1)
end

---@param value any
---@return string
function writer.document(value)
  return encode(value, nil, { space = " " }, "", 1) .. "\n"
end

return writer
