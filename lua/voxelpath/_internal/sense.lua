-- Ray casts, body sweeps and searches for spots: checks their options, and translates what the core answers.
local check = require("voxelpath._internal.check")
local condition = require("voxelpath._internal.condition")
local core = require("voxelpath.core")
local material = require("voxelpath._internal.material")
local streaming = require("voxelpath._internal.streaming")

--- The cell that is struck.
---@class voxelpath.Hit: voxelpath.Point
---@field point voxelpath.Point where the ray, or the middle of the feet, has got to
---@field normal voxelpath.Point of the face; all zero for a start inside
---@field distance number
---@field material string

---@class voxelpath.SpotOptions
---@field count integer? at most this many; default 1
---@field hidden_from voxelpath.Position? an eye that must not see the body
---@field reachable boolean? from the centre

local RAY_OPTIONS = check.set("tags")
local SPOT_OPTIONS = check.set("count hidden_from reachable")

local sense = {}

--- The core's answer to a cast or a sweep, with the material's name in place of its number.
---@param world voxelpath.World
---@param hit table?
---@param reason string?
---@return voxelpath.Hit?
function sense.named_hit(world, hit, reason)
  -- Running out of memory must not be mistaken for a clear line.
  check.succeeded(hit or reason == "not_found", reason)
  if hit then
    hit.material = world._names[hit.material]
  end
  return hit
end

---@param world voxelpath.World
---@param from voxelpath.Position
---@param to voxelpath.Position
---@param options { tags: string|string[]? }?
---@return voxelpath.Hit?
function sense.raycast(world, from, to, options)
  local tags = options ~= nil
    and check.optional(check.names, check.fields(options, RAY_OPTIONS, "the options").tags, "tags")
  if tags and not tags[1] then
    check.fail("tags must name a tag; leave it out to stop at solids")
  end
  for i = 1, tags and #tags or 0 do
    ---@cast tags string[]
    material.check_tag(world._tags, tags[i], "tags")
  end
  local record = tags and { tags = tags } or nil
  return sense.named_hit(world, streaming.call(world, core.raycast, world._handle, from, to, record))
end

---@param agent voxelpath.Agent
---@param pos voxelpath.Position
---@param radius number
---@param where voxelpath.Condition?
---@param options voxelpath.SpotOptions?
---@return voxelpath.Point[]? spots, voxelpath.Reason? reason
function sense.spots(agent, pos, radius, where, options)
  options = check.fields(options, SPOT_OPTIONS, "the options")
  local spots, reason = agent:_call(core.spots, pos, radius, {
    where = check.optional(condition.compile, where, "the condition", { tags = agent._world._tags, count = 0 }),
    count = check.optional(check.integer, options.count, "count", 1, core.limits.spots) or 1,
    hidden_from = check.optional(check.position, options.hidden_from, "hidden_from"),
    reachable = check.flag(options.reachable, "reachable"),
  })
  if spots then
    return spots
  end
  return nil, reason
end

return sense
