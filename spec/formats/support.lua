local assert = require("luassert")
local program = require("spec.program")

local support = { read = program.read }

function support.write(name, bytes)
  program.write(name, bytes)
  return name
end

local made = {}

-- The name of a file that `support.clean` removes.
function support.temporary(extension, bytes)
  local stem = os.tmpname()
  made[#made + 1], made[#made + 2] = stem, stem .. extension
  return bytes and support.write(stem .. extension, bytes) or stem .. extension
end

function support.clean()
  while #made > 0 do
    os.remove(table.remove(made))
  end
end

-- The call gave `nil, message`, and the message has this text.
function support.refused(text, result, message)
  assert.is_nil(result)
  assert.matches(text, message, 1, true)
end

-- The call raises this text, and blames its caller.
function support.raises(text, call, ...)
  local ok, message = pcall(function(...)
    call(...)
  end, ...)
  assert.is_false(ok)
  assert.matches("^[^:]*support.lua:%d+: ", message)
  assert.matches(text, message, 1, true)
end

local function wide(text, before, after)
  return (text:gsub(".", function(char)
    return before .. char .. after
  end))
end

-- An ASCII text as different editors would save it.
function support.variants(text)
  local windows = text:gsub("\n", "\r\n")
  return {
    ["a byte-order mark"] = "\239\187\191" .. text,
    ["CRLF"] = windows,
    ["CR"] = text:gsub("\n", "\r"),
    ["blank lines and spaces"] = "\n" .. text:gsub("\n", " \t\n\n"),
    ["no last line end"] = text:gsub("\n$", ""),
    ["Ctrl-Z"] = windows .. "\26",
    ["UTF-16LE"] = "\255\254" .. wide(windows, "", "\0"),
    ["UTF-16BE"] = "\254\255" .. wide(text, "\0", ""),
    ["UTF-16LE without a mark"] = wide(text, "", "\0"),
    ["UTF-16BE without a mark"] = wide(text, "\0", ""),
    ["UTF-32LE"] = "\255\254\0\0" .. wide(text, "", "\0\0\0"),
    ["UTF-32BE"] = "\0\0\254\255" .. wide(text, "\0\0\0", ""),
  }
end

support.PACK = [[
{
  "materials": {
    "ice": { "solid": true, "dig": 0.5, "tags": ["cold"] },
    "slab": { "solid": true, "boxes": [ [-0.5, -0.5, -0.5, 0.5, 0, 0.5] ] }
  },
  "region_types": {
    "skate": {
      "where": { "body": "open", "floor": "cold" },
      "moves": [
        { "by": [1, 0, 0], "turns": true, "cost": 0.25 },
        { "by": [2, 0, 0], "cost": 3, "action": "hop", "when": { "all": [{ "body": "open", "at": [1, 0, 0] }] } }
      ]
    }
  },
  "agents": {
    "skater": { "can": ["walk", "skate"], "height": 1.75, "materials": { "ice": { "dig": false } } }
  }
}
]]

support.MAP = "type octile\nheight 3\nwidth 5\nmap\n.G@..\n.TO.W\nS....\n"
support.VOXELS = "voxel 4 3 2\n1 0 0\n1 1 0\n1 2 0\n1 0 1\n1 1 1\n"

support.SCENE = [[
voxelpath scene 1
-- A comment.
min 4 -1 7
size 5 3 2
background void
key m "thick mud" {"solid": true, "cost": 5}
material crate {"solid": true}
region_type hop {"moves": [{"by": [2, 0, 0], "cost": 9, "from": "walk", "into": "walk", "when": {}}]}
zone {"min": [5, 0, 7], "max": [5, 0, 8], "cost": 2, "name": "toll"}
link {"from": [4, 0, 8], "to": [8, 0, 8], "cost": 50, "requires": ["hop"], "both_ways": true}
obstacle {"min": [7, 0, 8], "max": [7, 1, 8], "material": "crate"}
agent {"can": ["walk", "swim"], "height": 1}
start 4 0 7
goal 8 0 7
layer -1
##m##
##~d#
layer 0
.....
.....
layer 1
..?..
.....
]]

return support
