-- Paths in network messages, as bytes or JSON.
local bytes = require("voxelpath.formats._bytes")
local fault = require("voxelpath.formats._fault")
local json = require("voxelpath.formats._json")
local limits = require("voxelpath.formats._limits")
local writer = require("voxelpath.formats._json_writer")

---@class voxelpath.WireOptions
---@field axes? "xyz"|"xz"
---@field from? integer the first point to send; or, of points that have a `step`, the first step
---@field position? table a point to put before it
---@field id? integer|string for JSON
---@field moving? boolean for JSON

---@class voxelpath.UnpackOptions
---@field axes? "xyz"|"xz"
---@field max_points? integer

---@class voxelpath.Message
---@field id? integer|string decimal digits from 2^53 up
---@field points { x: number, y?: number, z: number }[]
---@field moving? boolean

local wire = {}

local AXES = { xyz = { "x", "y", "z" }, xz = { "x", "z" } }
local INDEX = { x = 1, y = 2, z = 3 }
local PACK_OPTIONS = { axes = "string", from = "number", position = "table" }
local JSON_OPTIONS =
  { axes = "string", from = "number", position = "table", id = "number or string", moving = "boolean" }
local UNPACK_OPTIONS = { axes = "string", max_points = "number" }
local U64, F32 = 8, 4
local MESSAGE = "message"

local function axes_of(options)
  return AXES[options.axes or "xyz"] or fault.misuse('axes must be "xyz" or "xz", not %s', fault.quote(options.axes))
end

-- Nil unless the id is exactly one u64. A float from 2^53 up may have lost digits already; an integer prints them all.
local function id_bytes(id)
  if type(id) == "number" then
    id = id % 1 == 0 and id < 2 ^ 53 and ("%.0f"):format(id) or tostring(id)
  end
  return type(id) == "string" and id:find("^%d+$") and bytes.u64(id) or nil
end

local ID_RULE = "id must be a whole number from 0 to 2^64 - 1, as a string of digits from 2^53 up; got %s"

---@return string
local function checked_id(id)
  return id_bytes(id) or fault.misuse(ID_RULE, fault.quote(id)) --[[@as string]]
end

local function coordinates(point, axes, name)
  fault.expect(name, point, "table")
  local values = {}
  for i, axis in ipairs(axes) do
    local value = point[axis] or point[INDEX[axis]]
    if not fault.is_finite(value) or math.abs(value) >= bytes.F32_OVERFLOW then
      fault.misuse("%s of %s must be a number that fits an f32, not %s", axis, name, fault.quote(value))
    end
    values[i] = value
  end
  return values
end

local function step_of(point)
  return type(point) == "table" and fault.is_finite(point.step) and point.step or nil
end

-- Collapsed and smoothed points name their steps, and `from` counts those, as a follower does.
local function first_point(path, from)
  local last_step = not path.position and step_of(path[#path]) or nil
  local most = math.floor(last_step or #path) + 1
  if from % 1 ~= 0 or from < 1 or from > most then
    fault.misuse("from must be a whole number from 1 to %.0f", most)
  end
  local first = last_step and 1 or from
  while last_step and first <= #path and (step_of(path[first]) or from) < from do
    first = first + 1
  end
  return first
end

local function points_to_send(path, options)
  fault.expect("path", path, "table or userdata")
  local axes, first, points = axes_of(options), first_point(path, options.from or 1), {}
  points[1] = options.position and coordinates(options.position, axes, "position")
  if #points + #path - first + 1 > limits.wire_points then
    fault.misuse("the path is over the limit of %d points (wire_points)", limits.wire_points)
  end
  for i = first, #path do
    points[#points + 1] = coordinates(path.position and { path:position(i) } or path[i], axes, "point " .. i)
  end
  return points
end

local function packed_points(path, options)
  local points = points_to_send(path, fault.options(options, PACK_OPTIONS))
  local parts = { checked_id(#points) }
  for _, point in ipairs(points) do
    for _, value in ipairs(point) do
      parts[#parts + 1] = bytes.f32(value)
    end
  end
  return table.concat(parts)
end

--- A whole path, for an entity.
---@param id integer|string
---@param path voxelpath.Path|table[]
---@param options? voxelpath.WireOptions
---@return string
function wire.pack(id, path, options)
  return checked_id(id) .. packed_points(path, options)
end

--- What is left of a path, for a player who joins late.
---@param path voxelpath.Path|table[]
---@param moving boolean
---@param options? voxelpath.WireOptions
---@return string
function wire.pack_rest(path, moving, options)
  fault.expect("moving", moving, "boolean")
  return packed_points(path, options) .. (moving and "\1" or "\0")
end

local function check_count(count, options)
  fault.limit(MESSAGE, "its count of points", count, "wire_points")
  if count > (options.max_points or count) then
    fault.refuse(MESSAGE, "its %d points are more than max_points", count)
  end
end

-- `before` and `after` are the bytes around the count and the points.
local function unpacked_points(message, options, before, after)
  fault.expect("the message", message, "string")
  options = fault.options(options, UNPACK_OPTIONS)
  local axes, at = axes_of(options), before + U64 + 1
  if #message < before + U64 + after then
    fault.refuse(MESSAGE, "it is cut: %d bytes, and even an empty one has %d", #message, before + U64 + after)
  end
  local count = tonumber(bytes.read_u64(message, before + 1))
  check_count(count, options)
  local size = before + U64 + count * #axes * F32 + after
  if #message ~= size then
    local problem = #message < size and "it is cut" or "it is too long"
    fault.refuse(MESSAGE, "%s: %d bytes, but %d points of %d axes make %d", problem, #message, count, #axes, size)
  end
  local points = {}
  for i = 1, count do
    points[i] = {}
    for _, axis in ipairs(axes) do
      points[i][axis] = bytes.read_f32(message, at) or fault.refuse(MESSAGE, "%s of point %d is not finite", axis, i)
      at = at + F32
    end
  end
  return points
end

---@param message string from `pack`
---@param options? voxelpath.UnpackOptions
---@return voxelpath.Message|nil message, string|nil problem
function wire.unpack(message, options)
  local points = unpacked_points(message, options, U64, 0)
  return { id = bytes.read_u64(message, 1), points = points }
end

---@param message string from `pack_rest`
---@param options? voxelpath.UnpackOptions
---@return voxelpath.Message|nil message, string|nil problem
function wire.unpack_rest(message, options)
  local points, moving = unpacked_points(message, options, 0, 1), message:byte(-1)
  if moving > 1 then
    fault.refuse(MESSAGE, "its is-moving byte is %d, not 0 or 1", moving)
  end
  return { points = points, moving = moving == 1 }
end

---@param path voxelpath.Path|table[]
---@param options? voxelpath.WireOptions
---@return string
function wire.to_json(path, options)
  options = fault.options(options, JSON_OPTIONS)
  local id = options.id and bytes.read_u64(checked_id(options.id), 1)
  return writer.compact({ id = id, moving = options.moving, points = points_to_send(path, options) })
end

local function named_point(values, axes, number)
  local point = {}
  for i, axis in ipairs(axes) do
    if type(values) ~= "table" or #values ~= #axes or type(values[i]) ~= "number" then
      fault.refuse(MESSAGE, "points[%d] must be [%s], as numbers", number, table.concat(axes, ", "))
    end
    point[axis] = values[i]
  end
  return point
end

--- Keys that it does not know are passed over, so a game can add its own.
---@param text string
---@param options? voxelpath.UnpackOptions
---@return voxelpath.Message|nil message, string|nil problem
function wire.from_json(text, options)
  options = fault.options(options, UNPACK_OPTIONS)
  local axes, data = axes_of(options), json.document(text, MESSAGE)
  if not json.is_list(data.points) then
    fault.refuse(MESSAGE, "points must be a list")
  elseif data.moving ~= nil and type(data.moving) ~= "boolean" then
    fault.refuse(MESSAGE, "moving must be true or false")
  end
  check_count(#data.points, options)
  local message = { points = {}, moving = data.moving }
  if data.id ~= nil then
    local id = id_bytes(data.id)
    message.id = id and bytes.read_u64(id, 1) or fault.refuse(MESSAGE, ID_RULE, fault.quote(data.id))
  end
  for i, values in ipairs(data.points) do
    message.points[i] = named_point(values, axes, i)
  end
  return message
end

return fault.guard(wire)
