-- A set that hands its members out oldest first.

---@class voxelpath.luanti.Queue
---@field has table<any, true>
---@field count integer
---@field package first integer
---@field package keys any[]
local Queue = {}
Queue.__index = Queue

---@return voxelpath.luanti.Queue
function Queue.new()
  return setmetatable({ first = 1, count = 0, keys = {}, has = {} }, Queue)
end

---@param key any
function Queue:add(key)
  if not self.has[key] then
    self.has[key], self.keys[self.first + self.count], self.count = true, key, self.count + 1
  end
end

--- It must not be empty.
---@return any
function Queue:take()
  local key = self.keys[self.first]
  self.has[key], self.keys[self.first], self.first, self.count = nil, nil, self.first + 1, self.count - 1
  return key
end

return Queue
