-- The three ways in which a follower calls a function of the core that reads cells.
local streaming = require("voxelpath._internal.streaming")

---@alias voxelpath.Access fun(world: voxelpath.World, action: function, ...: any): any, any, any, any

local access = {}

--- For the update of a follower with jobs. It calls neither the loader nor the store, so it may give "needs_chunks".
---@type voxelpath.Access
function access.in_memory(_, action, a, b, c, d)
  return action(a, b, c, d)
end

--- For its tasks. It loads, and leaves the trim to world:update, which has a deadline.
---@type voxelpath.Access
access.in_task = streaming.supply

--- For a follower without jobs. It loads, and trims only if it has.
---@type voxelpath.Access
function access.loading(world, action, a, b, c, d)
  if not world._host_calls[1] then
    local first, second, third, fourth = action(a, b, c, d)
    if second ~= "needs_chunks" then
      return first, second, third, fourth
    end
  end
  return streaming.call(world, action, a, b, c, d)
end

return access
