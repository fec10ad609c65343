-- Reads JSON through lua-cjson, and refuses what that would let pass in silence: null, 1e999, a key given twice.
local fault = require("voxelpath.formats._fault")
local limits = require("voxelpath.formats._limits")
local text = require("voxelpath.formats._text")
local next, pairs = require("voxelpath._internal.keys").next, require("voxelpath._internal.keys").pairs

local json = {}

local HINTS = {
  { "^[%]}]", "remove the comma before it, or add the missing value" },
  { "^[/#]", "JSON has no comments" },
  { "^'", 'use double quotes (")' },
  { "^\226\128", 'use straight double quotes (")' },
  { "^\194\160", "replace the no-break space with a plain one" },
  { "^=", "put ':' between a key and its value" },
  { "^`", "remove the Markdown fence round it" },
  { "^NaN", "give a finite number" },
  { "^%-?Inf", "give a finite number" },
  { "^%a", "put keys and names in double quotes, and write true and false in lower case" },
  { "^$", "the text ends too soon; close every '{' and '['" },
  { "", "look for a missing comma, quote or bracket before it" },
}

local parser

-- Loaded late, since a host may lack it; an instance of our own leaves other mods' settings alone.
local function cjson()
  if not parser then
    local found, module = pcall(require, "cjson")
    if not found then
      fault.misuse("reading JSON needs lua-cjson; install it with 'luarocks install lua-cjson'")
    end
    parser = module.new()
    parser.decode_invalid_numbers(false)
    parser.decode_max_depth(limits.json_depth)
  end
  return parser
end

local function refuse_syntax(source, problem, locate)
  local offset = math.floor(tonumber(problem:match("at character (%d+)")) or 1)
  if problem:find("too many nested") then
    fault.limit(locate(offset), "the nesting", math.huge, "json_depth")
  end
  local rest = source:match("^[^\n]*", offset) or ""
  for _, hint in ipairs(HINTS) do
    if rest:find(hint[1]) then
      fault.refuse(locate(offset), "not JSON at %s: %s", rest == "" and "the end" or fault.quote(rest), hint[2])
    end
  end
end

local function string_end(source, opening)
  local at = source:find('["\\]', opening + 1)
  while source:sub(at, at) == "\\" do
    at = source:find('["\\]', at + 2)
  end
  return at
end

-- The source is known to be well formed.
local function check_keys(source, locate)
  local objects, at = {}, source:find('[{}"]')
  while at do
    local token, last = source:sub(at, at), at
    if token == "{" then
      objects[#objects + 1] = {}
    elseif token == "}" then
      objects[#objects] = nil
    else
      last = string_end(source, at)
      if source:find("^%s*:", last + 1) then
        local key, seen = cjson().decode(source:sub(at, last)), objects[#objects]
        if seen[key] then
          fault.refuse(locate(at), "the key %s is given twice; remove one", fault.quote(key))
        end
        seen[key] = true
      end
    end
    at = source:find('[{}"]', last + 1)
  end
end

--- The path of a key within `path`, such as `moves[2].cost`.
---@param path string
---@param key string|integer
---@return string
function json.path(path, key)
  if type(key) == "number" then
    return ("%s[%d]"):format(path, key)
  end
  return (path == "" and "" or path .. ".") .. (key:find("^[%w_:]+$") and key or fault.quote(key))
end

local function refuse_value(name, keys, depth, problem)
  local path = ""
  for i = 1, depth do
    path = json.path(path, keys[i])
  end
  fault.refuse(depth > 0 and name .. ": " .. path or name, problem)
end

-- Whole numbers become integers on the Luas that have them.
local function tidy(value, name, keys, depth)
  if type(value) == "table" then
    for key, item in pairs(value) do
      keys[depth + 1] = key
      value[key] = tidy(item, name, keys, depth + 1)
    end
  elseif type(value) == "number" then
    if not fault.is_finite(value) then
      refuse_value(name, keys, depth, "this number is too large")
    end
    return value % 1 == 0 and math.abs(value) < 2 ^ 53 and math.floor(value) or value
  elseif value == cjson().null then
    refuse_value(name, keys, depth, "null is no value; give one, or leave it out")
  end
  return value
end

local function parse(source, name, locate)
  local ok, value = pcall(cjson().decode, source)
  if not ok then
    refuse_syntax(source, tostring(value), locate)
  end
  check_keys(source, locate)
  return tidy(value, name, {}, 0)
end

---@param value any
---@return boolean
function json.is_object(value)
  return type(value) == "table" and value[1] == nil
end

---@param value any
---@return boolean
function json.is_list(value)
  return type(value) == "table" and type(next(value) or 1) == "number"
end

--- A whole file or message, which must be an object.
---@param bytes string
---@param name string
---@return table
function json.document(bytes, name)
  local source = text.decode(bytes, name, "json_bytes")
  if not source:find("%S") then
    fault.refuse(name, "it is empty; expected a JSON object, {...}")
  end
  local value = parse(source, name, function(offset)
    return fault.line(name, text.line_at(source, offset))
  end)
  if not source:find("^%s*{") then
    fault.refuse(name, "expected a JSON object, {...}")
  end
  return value
end

--- A value within one line of another format.
---@param source string
---@param place string
---@return any
function json.inline(source, place)
  return parse(source, place, function()
    return place
  end)
end

return json
