-- Looking about: ray casts, body sweeps, spots and explanations.
local check = require("voxelpath._internal.check")
local condition = require("voxelpath._internal.condition")
local core = require("voxelpath.core")
local material = require("voxelpath._internal.material")
local streaming = require("voxelpath._internal.streaming")

---@class voxelpath.Agent
local Agent = require("voxelpath._api.agent")
---@class voxelpath.World
local World = require("voxelpath._api.world")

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

---@param world voxelpath.World
---@param hit table?
---@param reason string?
---@return voxelpath.Hit?
local function named(world, hit, reason)
  -- Running out of memory must not pass for a clear way.
  check.made(hit or reason == "not_found", reason)
  if hit then
    hit.material = world._names[hit.material]
  end
  return hit
end

--- The first solid, or whatever has one of `tags`, on a straight line. Void and unloaded cells stop it too.
---@param from voxelpath.Position
---@param to voxelpath.Position
---@param options { tags: string|string[]? }?
---@return voxelpath.Hit?
function World:raycast(from, to, options)
  check.self(self, World)
  local tags = options ~= nil
    and check.optional(check.names, check.fields(options, RAY_OPTIONS, "the options").tags, "tags")
  if tags and not tags[1] then
    check.fail("tags must name a tag; leave it out to stop at solids")
  end
  for i = 1, tags and #tags or 0 do
    ---@cast tags string[]
    material.check_tag(self._tags, tags[i], "tags")
  end
  return named(self, streaming.call(self, core.raycast, self._handle, from, to, tags and { tags = tags } or nil))
end

--- Whether the body can go in a straight line between two positions of the middle of its feet.
---@param from voxelpath.Position
---@param to voxelpath.Position
---@return boolean clear, voxelpath.Hit? hit
function Agent:sweep(from, to)
  check.self(self, Agent)
  local hit = named(self._world, self:_call(core.sweep, from, to, self._def))
  if hit then
    return false, hit
  end
  return true
end

--- The nearest places where it can stay and a condition holds, nearest first.
---@param pos voxelpath.Position
---@param radius number
---@param where voxelpath.Condition?
---@param options voxelpath.SpotOptions?
---@return voxelpath.Point[]? spots, voxelpath.Reason? reason
function Agent:spots(pos, radius, where, options)
  check.self(self, Agent)
  options = check.fields(options, SPOT_OPTIONS, "the options")
  local spots, reason = self:_call(core.spots, pos, radius, {
    where = check.optional(condition.compile, where, "the condition", { tags = self._world._tags, count = 0 }),
    count = check.optional(check.integer, options.count, "count", 1, core.limits.spots) or 1,
    hidden_from = check.optional(check.position, options.hidden_from, "hidden_from"),
    reachable = check.flag(options.reachable, "reachable"),
  })
  if spots then
    return spots
  end
  return nil, reason
end

--- Whether it can be at `from` or, with `to`, make one move from there; and why, in words.
---@param from voxelpath.Position
---@param to voxelpath.Position?
---@return boolean? allowed, string text or "no_memory"
function Agent:explain(from, to)
  local allowed, text = Agent._call(self, core.explain, from, to)
  return allowed, text
end
