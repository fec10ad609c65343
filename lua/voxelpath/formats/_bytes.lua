-- Little-endian u64 and f32 by arithmetic alone: Lua 5.1 has no string.pack, and a sandbox has no ffi.
local bytes = {}

local floor, char = math.floor, string.char

local EXACT = 2 ^ 53
local HIDDEN_BIT = 2 ^ 23
local SIGN = 2 ^ 31

--- Numbers from here up round to infinity as an f32.
bytes.F32_OVERFLOW = 2 ^ 128 - 2 ^ 103

--- Nil if the number is too large.
---@param digits string in decimal
---@return string|nil
function bytes.u64(digits)
  local b = { 0, 0, 0, 0, 0, 0, 0, 0 }
  for at = 1, #digits do
    local carry = digits:byte(at) - 48
    for i = 1, 8 do
      carry = carry + b[i] * 10
      b[i], carry = carry % 256, floor(carry / 256)
    end
    if carry > 0 then
      return nil
    end
  end
  return char(b[1], b[2], b[3], b[4], b[5], b[6], b[7], b[8])
end

--- A number if every Lua holds it exactly, or else its decimal digits.
---@param source string
---@param at integer
---@return integer|string
function bytes.read_u64(source, at)
  local b, digits = { source:byte(at, at + 7) }, ""
  repeat
    local remainder, left = 0, 0
    for i = 8, 1, -1 do
      remainder = remainder * 256 + b[i]
      b[i], remainder = floor(remainder / 10), remainder % 10
      left = left + b[i]
    end
    digits = char(48 + remainder) .. digits
  until left == 0
  local value = digits + 0.0
  return value < EXACT and floor(value) or digits
end

local function round_to_even(value)
  local whole = floor(value)
  local rest = value - whole
  return (rest > 0.5 or (rest == 0.5 and whole % 2 == 1)) and whole + 1 or whole
end

local function magnitude_bits(size)
  if size == 0 then
    return 0
  end
  -- The logarithm may be one off at a power of two.
  local exponent = floor(math.log(size) / math.log(2))
  if size < 2 ^ exponent then
    exponent = exponent - 1
  elseif size >= 2 ^ (exponent + 1) then
    exponent = exponent + 1
  end
  exponent = math.max(exponent, -126)
  -- The hidden bit adds the last 1 to the exponent's field, and so does a carry from rounding; subnormals have neither.
  return (exponent + 126) * HIDDEN_BIT + round_to_even(size / 2 ^ (exponent - 23))
end

---@param value number smaller than F32_OVERFLOW
---@return string
function bytes.f32(value)
  local bits = magnitude_bits(math.abs(value + 0.0)) + ((value < 0 or 1 / value < 0) and SIGN or 0)
  return char(floor(bits % 256), floor(bits / 256) % 256, floor(bits / 65536) % 256, floor(bits / 16777216))
end

--- Nil for a NaN or an infinity.
---@param source string
---@param at integer
---@return number|nil
function bytes.read_f32(source, at)
  local b1, b2, b3, b4 = source:byte(at, at + 3)
  local field, fraction = b4 % 128 * 2 + floor(b3 / 128), b3 % 128 * 65536 + b2 * 256 + b1
  if field == 255 then
    return nil
  end
  local size = field == 0 and fraction * 2 ^ -149 or (HIDDEN_BIT + fraction) * 2 ^ (field - 150)
  return b4 >= 128 and -size or size
end

return bytes
