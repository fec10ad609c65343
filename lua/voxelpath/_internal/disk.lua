-- Whole files, replaced so that a process killed at any moment leaves the old contents or the new.
-- `io` and `os` are looked up at each call, since a host may replace them, or have none.
local check = require("voxelpath._internal.check")

local TEMPORARY, REPLACED = ".saving", ".replaced"

local disk = {}

--- Calls a function of `io` or `os`. A sandbox raises where plain Lua returns nil.
---@param action function
---@param ... any
---@return any result, string? problem
local function try(action, ...)
  local ran, result, problem = pcall(action, ...)
  if ran and result then
    return result
  end
  return nil, tostring(ran and problem or result)
end
-- When a write fails in compiled code, LuaJIT makes it again, and reports only how the second one went.
if jit and jit.off then
  jit.off(try)
end

---@param handle file*
---@param most integer
---@param magic string?
---@return string? bytes, string? problem
local function read_from(handle, most, magic)
  local head, problem = handle:read(magic and #magic or 1)
  if not head or (magic and head ~= magic) then
    return not problem and (head or "") or nil, problem
  end
  local size, seek_problem = handle:seek("end")
  if not (size and handle:seek("set")) then
    return nil, seek_problem or "it cannot be rewound"
  elseif size > most then
    return nil, ("it is past the limit of %d bytes"):format(most)
  end
  local bytes, read_problem = handle:read(size)
  return not read_problem and (bytes or "") or nil, read_problem
end

--- Of a file that does not start with `magic` only the start is read, however long it is.
---@param name string
---@param most integer
---@param magic string?
---@return string? bytes, string? message
function disk.read(name, most, magic)
  local handle, problem = try(io.open, name, "rb")
  -- A process killed between the two renames of swap_in leaves only this.
  handle = handle or try(io.open, name .. REPLACED, "rb")
  if not handle then
    return nil, problem
  end
  local bytes, read_problem = read_from(handle, most, magic)
  handle:close()
  return bytes, not bytes and ("%s: %s"):format(name, read_problem) or nil
end

---@param name string
---@return boolean
local function is_file(name)
  local handle = try(io.open, name, "rb")
  if not handle then
    return false
  end
  local _, problem = handle:read(1)
  handle:close()
  return not problem
end

--- On Windows a rename cannot replace a file, so there the old one steps aside first.
---@param temporary string
---@param name string
---@return true? done, string? problem
local function swap_in(temporary, name)
  local done, problem = try(os.rename, temporary, name)
  local aside = name .. REPLACED
  if not done and is_file(name) then
    try(os.remove, aside)
    if try(os.rename, name, aside) then
      done, problem = try(os.rename, temporary, name)
      if not done then
        try(os.rename, aside, name)
      end
    end
  end
  if done then
    try(os.remove, aside)
  end
  return done, problem
end

---@param name string
---@param bytes string
---@return true? done, string? message
function disk.replace(name, bytes)
  local temporary = name .. TEMPORARY
  local handle, problem = try(io.open, temporary, "wb")
  if handle then
    local written, write_problem = try(handle.write, handle, bytes)
    local closed, close_problem = try(handle.close, handle)
    problem = write_problem or close_problem
    if written and closed then
      problem = select(2, swap_in(temporary, name))
    end
    if not problem then
      return true
    end
    try(os.remove, temporary)
  end
  return nil, ("cannot write %s: %s"):format(name, problem)
end

--- Whether a file of this name can be made. None is left.
---@param name string
---@return true? writable, string? problem
function disk.probe(name)
  local handle, problem = try(io.open, name .. TEMPORARY, "wb")
  if not handle then
    return nil, problem
  end
  handle:close()
  try(os.remove, name .. TEMPORARY)
  return true
end

--- Raises unless this can name a file. C would cut a name short at a zero byte.
---@param name any
---@param what string
function disk.check_name(name, what)
  if type(name) ~= "string" or name == "" or name:find("\0", 1, true) then
    check.fail("%s must be a path, with no zero byte, got %s", what, check.show(name))
  end
end

return disk
