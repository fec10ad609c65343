-- Writes saves from docs/save-format.md alone, sharing nothing with the library.
local by_hand = {}

local function xor(a, b)
  local result, bit = 0, 1
  while a > 0 or b > 0 do
    result = result + (a % 2 ~= b % 2 and bit or 0)
    a, b, bit = math.floor(a / 2), math.floor(b / 2), bit * 2
  end
  return result
end

local REMAINDERS = {}
for byte = 0, 255 do
  local remainder = byte
  for _ = 1, 8 do
    remainder = xor(math.floor(remainder / 2), remainder % 2 * 0xEDB88320)
  end
  REMAINDERS[byte] = remainder
end

local function crc32(bytes)
  local crc = 0xFFFFFFFF
  for i = 1, #bytes do
    crc = xor(math.floor(crc / 256), REMAINDERS[xor(crc % 256, bytes:byte(i))])
  end
  return 0xFFFFFFFF - crc
end

function by_hand.number(value, size)
  local bytes = ""
  for _ = 1, size do
    bytes, value = bytes .. string.char(value % 256), math.floor(value / 256)
  end
  return bytes
end
local number = by_hand.number

by_hand.ZERO, by_hand.TWO = number(0, 8), number(0, 7) .. "\64"

function by_hand.pos(x, y, z)
  return number(x, 4) .. number(y, 4) .. number(z, 4)
end

function by_hand.section(name, contents, claimed)
  return name .. number(claimed or #contents, 8) .. contents
end

function by_hand.material(id, name, flags)
  return number(id, 2) .. name .. "\0" .. number(flags, 4) .. by_hand.ZERO .. by_hand.TWO .. number(0, 4)
end

function by_hand.chunk(x, palette, planes)
  local bytes = by_hand.pos(x, 0, 0) .. number(1, 2) .. number(#palette, 2)
  for _, material in ipairs(palette) do
    bytes = bytes .. number(material, 2)
  end
  return bytes .. (planes or "")
end

-- Appends the checksum.
function by_hand.seal(bytes)
  return bytes .. number(crc32(bytes), 4)
end

function by_hand.save(sections, version)
  return by_hand.seal("\137VXP\r\n\26\n" .. number(version or 1, 4) .. number(#sections + 24, 8) .. sections)
end

return by_hand
