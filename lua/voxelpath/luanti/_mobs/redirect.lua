-- Has a method of a mob class get its paths from somewhere else.
--
-- These libraries call core.find_path, which is not told who is asking. So that is replaced for as long as the method
-- runs, by a function that knows the mob.

--- Does nothing if the class lacks the method.
---@param class table
---@param method string
---@param find fun(mob: table, ...: any): table[]? takes the mob, and then the arguments of core.find_path
return function(class, method, find)
  local original = class[method]
  if not original then
    return
  end
  local function finish(before, ran, ...)
    core.find_path = before
    if not ran then
      error((...), 0)
    end
    return ...
  end
  class[method] = function(mob, ...)
    local before, arguments, count = core.find_path, { ... }, select("#", ...)
    core.find_path = function(...)
      return find(mob, ...)
    end
    return finish(
      before,
      xpcall(function()
        return original(mob, (unpack or table.unpack)(arguments, 1, count))
      end, debug.traceback)
    )
  end
end
