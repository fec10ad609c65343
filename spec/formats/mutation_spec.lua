-- Damaged input must be read or refused, never raise. MUTATIONS and SEED in the environment make a longer or other run.
local movingai = require("voxelpath.formats.movingai")
local new_random = require("spec.formats.random")
local pack = require("voxelpath.formats.pack")
local scene = require("voxelpath.formats.scene")
local support = require("spec.formats.support")
local vp = require("voxelpath")
local wire = require("voxelpath.formats.wire")

local ROUNDS, SEED = tonumber(os.getenv("MUTATIONS")) or 600, tonumber(os.getenv("SEED")) or 1

local TOKENS = { "\n", " ", "\0", "\255\254", "\r" }
for token in
  ([[0 1 -1 3 0.5 1e308 1e999 99999999999999999999 2147483648 -9223372036854775808 nan null true false
  [] {} [{}] {"a":1} "" "any" "air" "void" "%s%d" "\u0000" " \ , : { } -- % layer side key]]):gmatch("%S+")
do
  TOKENS[#TOKENS + 1] = token
end

local function mutate(text, random)
  local at, kind = random(1, #text + 1), random(1, 10)
  local before, other = text:sub(1, at - 1), random(1, #text + 1)
  if kind == 1 then
    return before .. string.char(random(0, 255)) .. text:sub(at + 1)
  elseif kind == 2 then
    return before .. text:sub(at + random(1, 12))
  elseif kind == 3 then
    return random(1, 3) == 1 and before or before .. text:sub(other, other + random(0, 40)) .. text:sub(at)
  end
  -- Replacing a whole value or line keeps the syntax, and so reaches the checks behind it.
  local patterns = { "%-?[%d.]+", "%-?[%d.]+", '"[%w_]+"', "%b[]", "%b{}", "\n[^\n]*", "%a+" }
  local first, last = text:find(patterns[kind - 3], at)
  local token = kind == 9 and (text:match("\n[^\n]*", other) or "") or TOKENS[random(1, #TOKENS)]
  return first and text:sub(1, first - 1) .. token .. text:sub(last + 1) or before .. token .. text:sub(at)
end

-- Whatever is accepted must also be usable: it is written, and what is written is read again.
local function world_reader(decode, encode)
  return function(bytes)
    local world, info = decode(bytes)
    if world then
      assert(decode(assert(encode(world, { min = info.min, max = info.max })))):close()
      world:close()
    end
    return world, info
  end
end

local function read_pack(bytes)
  local world = vp.world()
  local before = pack.encode(world)
  local agents, problem = pack.decode(world, bytes)
  if agents then
    assert(pack.decode(world, assert(pack.encode(world, { agents = agents }))))
  else
    assert(pack.encode(world) == before, "a refused pack changed the world")
  end
  world:close()
  return agents, problem
end

local function message_reader(unpack, repack)
  return function(bytes)
    local message, problem = unpack(bytes)
    assert(not message or repack(message) == bytes, "the message was misread")
    return message, problem
  end
end

local POINTS = { { 1, 2.5, -3 }, { 1e6, 0.1, 7 } }

local READERS = {
  { "a rule pack", support.PACK, read_pack },
  { "a scene", support.SCENE, world_reader(scene.decode, scene.encode) },
  { "a .map", support.MAP, world_reader(movingai.decode, movingai.encode_map) },
  { "a .3dmap", support.VOXELS, world_reader(movingai.decode, movingai.encode_3dmap) },
  { "a map in UTF-16", support.variants(support.MAP)["UTF-16LE"], world_reader(movingai.decode, movingai.encode_map) },
  { "a JSON message", wire.to_json(POINTS, { id = 5, moving = true }), wire.from_json },
  {
    "a packed path",
    wire.pack(5, POINTS),
    message_reader(wire.unpack, function(message)
      return wire.pack(message.id, message.points)
    end),
  },
  {
    "a late joiner's path",
    wire.pack_rest(POINTS, true),
    message_reader(wire.unpack_rest, function(message)
      return wire.pack_rest(message.points, message.moving)
    end),
  },
}

describe("mutations of", function()
  for _, reader in ipairs(READERS) do
    it(reader[1] .. " are read or refused", function()
      local random, accepted = new_random(SEED), 0
      for _ = 1, ROUNDS do
        local bytes = reader[2]
        for _ = 1, random(1, 2) do
          bytes = mutate(bytes, random)
        end
        local ok, result, problem = pcall(reader[3], bytes)
        -- A message about Lua's own values is a slip of ours that was caught along with the API's complaints.
        if not ok or not (result or type(problem) == "string" and not problem:find("attempt to")) then
          error(("%s\nfor %q"):format(tostring(ok and problem or result), bytes))
        end
        accepted = accepted + (result and 1 or 0)
      end
      assert.is_true(accepted > 0 and accepted < ROUNDS)
    end)
  end
end)
