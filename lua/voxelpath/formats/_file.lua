-- Files for the text formats. `io` is looked up at each call, since a host may replace it.
local disk = require("voxelpath._internal.disk")
local fault = require("voxelpath.formats._fault")
local limits = require("voxelpath.formats._limits")

local file = {}

local function open(name)
  disk.check_name(name, "the file's name")
  -- A sandbox raises where plain Lua returns nil.
  local ok, handle, problem = pcall(io.open, name, "rb")
  if not (ok and handle) then
    fault.refuse(name, "cannot be opened: %s", tostring(ok and problem or handle):match("([^:]*)$"):match("%S.*") or "")
  end
  return handle
end

local function read_from(handle, name, count)
  local bytes, problem = handle:read(count)
  handle:close()
  return problem and fault.refuse(name, "cannot be read: %s", problem) or bytes or ""
end

---@param name string
---@param count integer
---@return string
function file.head(name, count)
  return read_from(open(name), name, count)
end

--- Reads at most one byte past the limit, so that even an endless file is refused.
---@param name string
---@param limit string a key of the limits
---@return string
function file.read(name, limit)
  local bytes = read_from(open(name), name, limits[limit] + 1)
  fault.limit(name, "its size in bytes", #bytes, limit)
  return bytes
end

---@param name string
---@param bytes string
---@return true
function file.write(name, bytes)
  disk.check_name(name, "the file's name")
  local written, problem = disk.replace(name, bytes)
  if not written then
    fault.refuse(nil, "%s", problem)
  end
  return true
end

return file
