-- The one place where bytes become text: whatever an editor saved comes out as UTF-8 with "\n" between lines.
local fault = require("voxelpath.formats._fault")

local text = {}

local floor, char = math.floor, string.char

-- Without a mark, the zeros around a first ASCII character tell the encoding. The wider come first: they start alike.
local ENCODINGS = {
  { mark = "\255\254\0\0", zeros = "x000", width = 4 },
  { mark = "\0\0\254\255", zeros = "000x", width = 4, big = true },
  { mark = "\255\254", zeros = "x0x0", width = 2 },
  { mark = "\254\255", zeros = "0x0x", width = 2, big = true },
}

local UTF8_SEQUENCES = {
  "^[\194-\223][\128-\191]()",
  "^\224[\160-\191][\128-\191]()",
  "^[\225-\236\238\239][\128-\191][\128-\191]()",
  "^\237[\128-\159][\128-\191]()",
  "^\240[\144-\191][\128-\191][\128-\191]()",
  "^[\241-\243][\128-\191][\128-\191][\128-\191]()",
  "^\244[\128-\143][\128-\191][\128-\191]()",
}

local UTF8_MARK = "\239\187\191"
local NOT_UTF8 = "\255"

local function utf8_of(code)
  local function tail(shift)
    return 0x80 + floor(code / shift) % 64
  end
  if code < 0x80 then
    return char(code)
  elseif code < 0x800 then
    return char(0xC0 + floor(code / 64), tail(1))
  elseif code < 0x10000 then
    return char(0xE0 + floor(code / 4096), tail(64), tail(1))
  end
  return code < 0x110000 and char(0xF0 + floor(code / 262144), tail(4096), tail(64), tail(1)) or NOT_UTF8
end

local function join_surrogates(high, low)
  local function ten_bits(half)
    return half:byte(1) % 16 * 64 + half:byte(2) % 64
  end
  return utf8_of(0x10000 + ten_bits(high) * 1024 + ten_bits(low))
end

local function transcode(bytes, encoding, name)
  if #bytes % encoding.width ~= 0 then
    fault.refuse(name, "this UTF-%d text ends within a character; it is cut or damaged", 8 * encoding.width)
  end
  local function convert(known, unit)
    local code = 0
    for i = 1, #unit do
      code = code * 256 + unit:byte(encoding.big and i or -i)
    end
    known[unit] = utf8_of(code)
    return known[unit]
  end
  local units = bytes:gsub(("."):rep(encoding.width), setmetatable({}, { __index = convert }))
  return (units:gsub("\237([\160-\175].)\237([\176-\191].)", join_surrogates))
end

local function encoding_of(bytes)
  local zeros = bytes:sub(1, 4):gsub(".", function(byte)
    return byte == "\0" and "0" or "x"
  end)
  for _, encoding in ipairs(ENCODINGS) do
    if bytes:sub(1, #encoding.mark) == encoding.mark or zeros == encoding.zeros then
      return encoding
    end
  end
end

--- Where the first byte is that is not UTF-8.
---@param bytes string
---@return integer|nil
function text.malformed_at(bytes)
  local at = bytes:find("[\128-\255]")
  while at do
    local after
    for _, sequence in ipairs(UTF8_SEQUENCES) do
      after = after or bytes:match(sequence, at)
    end
    if not after then
      return at
    end
    at = bytes:find("[\128-\255]", after)
  end
end

---@param decoded string
---@param offset integer
---@return integer line
function text.line_at(decoded, offset)
  return 1 + select(2, decoded:sub(1, offset - 1):gsub("\n", ""))
end

---@param bytes string
---@param name string
---@param limit string the key of the limit on its size
---@return string
function text.decode(bytes, name, limit)
  fault.expect("the text", bytes, "string")
  fault.limit(name, "its size in bytes", #bytes, limit)
  local encoding = encoding_of(bytes)
  local decoded = encoding and transcode(bytes, encoding, name) or bytes
  local first = 1
  while decoded:sub(first, first + 2) == UTF8_MARK do
    first = first + 3
  end
  -- DOS programs end a file with Ctrl-Z.
  decoded = decoded:sub(first, decoded:byte(-1) == 26 and -2 or -1):gsub("\r\r?\n", "\n"):gsub("\r", "\n")
  if decoded:find("\0", 1, true) then
    fault.refuse(name, "this is not text: it holds zero bytes. Unpack it if it is compressed, or save it as UTF-8")
  end
  local malformed = text.malformed_at(decoded)
  if malformed then
    fault.refuse(fault.line(name, text.line_at(decoded, malformed)), "this line is not Unicode; save the file as UTF-8")
  end
  return decoded
end

--- The first word in lower case, judged from the first bytes of text in any encoding.
---@param head string
---@return string
function text.first_word(head)
  return head:gsub("[^\t\n\r -~]", ""):match("^%s*(%S*)"):lower()
end

--- Iterates over the lines that are not blank, as number and trimmed text.
---@param decoded string
---@return fun(): integer|nil, string
function text.lines(decoded)
  local number, at = 0, 1
  return function()
    while at <= #decoded do
      local stop = decoded:find("\n", at, true) or #decoded + 1
      local line = decoded:sub(at, stop - 1)
      number, at = number + 1, stop + 1
      local first = line:find("%S")
      if first then
        return number, line:match("^.*%S", first)
      end
    end
    return nil, ""
  end
end

--- The numbers of a line that is three whole numbers and nothing else.
---@param line string
---@return integer|nil x, integer y, integer z
function text.three_integers(line)
  local x, y, z = line:match("^(%-?%d+)%s+(%-?%d+)%s+(%-?%d+)$")
  if not x or math.max(#x, #y, #z) > 15 then
    return nil, 0, 0
  end
  return floor(x + 0), floor(y + 0), floor(z + 0)
end

return text
