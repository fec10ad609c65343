-- The part of lua-cjson that voxelpath.formats uses, so that the mod needs no second C library.
--
-- The engine's parse_json will not do: it takes comments, logs its errors, and does not say where they are.
local json = {}

local ESCAPES = { ['"'] = '"', ["\\"] = "\\", ["/"] = "/", b = "\b", f = "\f", n = "\n", r = "\r", t = "\t" }
local NULL = {}
local WORDS = { ["true"] = true, ["false"] = false, null = NULL }

local function refuse(at, problem)
  error(("%s at character %d"):format(problem or "invalid token", at), 0)
end

local function skip_space(text, at)
  return text:find("[^ \t\r\n]", at) or #text + 1
end

local function utf8(code)
  if code < 0x80 then
    return string.char(code)
  end
  local tail, room = "", 0x40
  while code >= room do
    tail, code, room = string.char(0x80 + code % 0x40) .. tail, math.floor(code / 0x40), room / 2
  end
  return string.char(0x100 - 2 * room + code) .. tail
end

local function code_unit(text, at)
  return tonumber(text:match("^\\u(%x%x%x%x)", at) or "", 16)
end

local function read_escape(text, at)
  local plain, high = ESCAPES[text:sub(at + 1, at + 1)], code_unit(text, at)
  if plain then
    return plain, at + 2
  elseif high and (high < 0xD800 or high > 0xDFFF) then
    return utf8(high), at + 6
  end
  local low = code_unit(text, at + 6)
  if not (high and high < 0xDC00 and low and low >= 0xDC00 and low <= 0xDFFF) then
    refuse(at)
  end
  return utf8(0x10000 + (high - 0xD800) * 0x400 + low - 0xDC00), at + 12
end

local function read_string(text, at)
  local parts = {}
  at = at + 1
  while true do
    local stop = text:find('["\\]', at) or refuse(#text + 1)
    parts[#parts + 1] = text:sub(at, stop - 1)
    if text:sub(stop, stop) == '"' then
      return table.concat(parts), stop + 1
    end
    parts[#parts + 1], at = read_escape(text, stop)
  end
end

local function read_number(text, at)
  local whole = text:match("^%-?%d+%.?%d*", at)
  if not whole or whole:find("^%-?0%d") then
    refuse(at)
  end
  local number = whole .. (text:match("^[eE][+-]?%d+", at + #whole) or "")
  return tonumber(number), at + #number
end

local read_value

local function read_member(text, at, depth, into)
  if text:sub(at, at) ~= '"' then
    refuse(at)
  end
  local key, after = read_string(text, at)
  after = skip_space(text, after)
  if text:sub(after, after) ~= ":" then
    refuse(after)
  end
  into[key], after = read_value(text, after + 1, depth)
  return after
end

local function read_element(text, at, depth, into)
  into[#into + 1], at = read_value(text, at, depth)
  return at
end

local function read_items(text, at, depth, read_item, closer)
  if depth == 0 then
    refuse(at, "too many nested data structures")
  end
  local items = {}
  at = skip_space(text, at + 1)
  if text:sub(at, at) == closer then
    return items, at + 1
  end
  while true do
    at = skip_space(text, read_item(text, at, depth - 1, items))
    if text:sub(at, at) == closer then
      return items, at + 1
    elseif text:sub(at, at) ~= "," then
      refuse(at)
    end
    at = skip_space(text, at + 1)
  end
end

-- Returns the value, and the place after it. `depth` is how many more may nest.
function read_value(text, at, depth)
  at = skip_space(text, at)
  local first = text:sub(at, at)
  if first == "{" then
    return read_items(text, at, depth, read_member, "}")
  elseif first == "[" then
    return read_items(text, at, depth, read_element, "]")
  elseif first == '"' then
    return read_string(text, at)
  end
  for word, value in pairs(WORDS) do
    if text:sub(at, at + #word - 1) == word then
      return value, at + #word
    end
  end
  return read_number(text, at)
end

--- A parser with its own settings. It never takes NaN, Infinity or hexadecimal numbers.
---@return table
function json.new()
  local parser, max_depth = { null = NULL }, 1000
  function parser.decode_invalid_numbers(allowed)
    assert(not allowed, "this parser takes only the numbers of JSON")
  end
  function parser.decode_max_depth(depth)
    max_depth = depth
  end
  function parser.decode(text)
    local value, after = read_value(text, 1, max_depth)
    after = skip_space(text, after)
    return after <= #text and refuse(after) or value
  end
  return parser
end

return json
