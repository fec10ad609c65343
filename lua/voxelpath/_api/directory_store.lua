-- A store that keeps each chunk in a file of its own.
local check = require("voxelpath._internal.check")
local disk = require("voxelpath._internal.disk")

---@class voxelpath.DirectoryStore: voxelpath.Store
---@field package _path string
local DirectoryStore = check.class("store")

local MAX_BYTES = 2 ^ 20

---@param self voxelpath.DirectoryStore
---@param key any
---@return string
local function file_of(self, key)
  check.self(self, DirectoryStore)
  if type(key) ~= "string" or not key:find("^[0-9A-Za-z_-]+$") then
    check.fail("a key must be made of letters, digits, '_' and '-', got %s", check.show(key))
  end
  return self._path .. "/" .. key .. ".chunk"
end

---@param key string
---@return string? bytes, string? message
function DirectoryStore:get(key)
  return disk.read(file_of(self, key), MAX_BYTES)
end

---@param key string
---@param bytes string
---@return true? done, string? message
function DirectoryStore:put(key, bytes)
  return disk.replace(file_of(self, key), check.type(bytes, "string", "bytes"))
end

--- A store in a directory that exists, and that no other open world uses.
---@param path string
---@return voxelpath.DirectoryStore
local function directory_store(path)
  disk.check_name(path, "the store's directory")
  local writable, problem = disk.probe(path .. "/probe")
  if not writable then
    check.fail("cannot write in the store's directory; make it first (%s)", problem)
  end
  return setmetatable({ _path = path }, DirectoryStore)
end

return directory_store
