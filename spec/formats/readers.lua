-- Each reader of the formats, with a valid input for it. Any other input must be read or refused, and never raise.
local movingai = require("voxelpath.formats.movingai")
local pack = require("voxelpath.formats.pack")
local scene = require("voxelpath.formats.scene")
local support = require("spec.formats.support")
local vp = require("voxelpath")
local wire = require("voxelpath.formats.wire")

local readers = {}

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

local function message_reader(unpack, repack, options)
  return function(bytes)
    local message, problem = unpack(bytes, options)
    assert(not message or repack(message, options) == bytes, "the message was misread")
    return message, problem
  end
end

local function pack_whole(message, options)
  return wire.pack(message.id, message.points, options)
end

local function pack_rest(message, options)
  return wire.pack_rest(message.points, message.moving, options)
end

local POINTS, FLAT = { { 1, 2.5, -3 }, { 1e6, 0.1, 7 } }, { axes = "xz" }
local read_map = world_reader(movingai.decode, movingai.encode_map)

-- Each is a name, the valid input and the function.
readers.FILES = {
  { "a rule pack", support.PACK, read_pack },
  { "a scene", support.SCENE, world_reader(scene.decode, scene.encode) },
  { "a .map", support.MAP, read_map },
  { "a .3dmap", support.VOXELS, world_reader(movingai.decode, movingai.encode_3dmap) },
  { "a map in UTF-16", support.variants(support.MAP)["UTF-16LE"], read_map },
}
readers.MESSAGES = {
  { "a JSON message", wire.to_json(POINTS, { id = 5, moving = true }), wire.from_json },
  { "a packed path", wire.pack(5, POINTS), message_reader(wire.unpack, pack_whole) },
  { "a packed path of two axes", wire.pack(5, POINTS, FLAT), message_reader(wire.unpack, pack_whole, FLAT) },
  { "a late joiner's path", wire.pack_rest(POINTS, true), message_reader(wire.unpack_rest, pack_rest) },
}

--- Whether the reader accepts these bytes. Raises unless it does, or refuses them with a message.
function readers.accepts(reader, bytes)
  local ok, result, problem = pcall(reader[3], bytes)
  -- A message about Lua's own values is a slip of ours that was caught along with the API's complaints, unless
  -- it quotes the input.
  local refused = type(problem) == "string" and (not problem:find("attempt to") or bytes:find("ttempt", 1, true))
  if not (ok and (result or refused)) then
    error(("%s\nfor %q"):format(tostring(ok and problem or result), bytes))
  end
  return result ~= nil
end

--- What spec/hardening/fuzz/script.c takes. An input's first byte chooses the reader.
function readers.for_fuzzer(list)
  local samples = {}
  for i, reader in ipairs(list) do
    assert(readers.accepts(reader, reader[2]), reader[1])
    samples[i] = string.char(i - 1) .. reader[2]
  end
  return function(bytes)
    readers.accepts(list[(bytes:byte() or 0) % #list + 1], bytes:sub(2))
  end, samples
end

return readers
