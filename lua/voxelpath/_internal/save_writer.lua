-- Turns a world into the bytes of a save. The core writes them, and is given the chunks that are in the store.
local core = require("voxelpath.core")
local eviction = require("voxelpath._internal.eviction")
local host = require("voxelpath._internal.save_host")
local streaming = require("voxelpath._internal.streaming")

local MAX_BYTES = core.limits.save_bytes
--- A store that yields lets the world change meanwhile, and then some chunks are fetched again.
local FETCH_ROUNDS = 8

local save_writer = {}

--- Appends the bytes of the stored chunks that the core last asked for.
---@param world voxelpath.World
---@param stored string[]
---@return string? failure
local function fetch_wanted(world, stored)
  local wanted = core.wanted(world._handle) --[[@as integer[] ]]
  for i = 1, #wanted, 4 do
    local bytes, message = eviction.fetch(world, eviction.key(wanted[i], wanted[i + 1], wanted[i + 2]))
    if not bytes then
      return message
    end
    stored[#stored + 1] = bytes
  end
end

---@param world voxelpath.World
---@return string? bytes, string? message
function save_writer.serialize(world)
  streaming.begin(world)
  local stored = {}
  for _ = 1, FETCH_ROUNDS do
    local section, failure = host.encode(world)
    if not section then
      return nil, failure
    end
    local bytes, reason, cause = core.serialize(world._handle, section, table.concat(stored))
    if bytes then
      return bytes
    elseif reason == "limit" then
      return nil, ("the save would be past the limit of %d bytes"):format(MAX_BYTES)
    elseif reason ~= "needs_chunks" then
      return nil, cause and "store:get gave wrong bytes: " .. cause or reason
    end
    failure = fetch_wanted(world, stored)
    if failure then
      return nil, failure
    end
  end
  return nil, "store:get does not give what was last put; does another world share the store?"
end

return save_writer
