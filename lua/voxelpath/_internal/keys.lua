-- `next` and `pairs`, kept out of compiled code where that is not safe. The LuaJIT of March 2022, which Debian 12
-- ships, has been seen to give a compiled loop a key that was not in its table, and to crash in one.
local keys = { next = next, pairs = pairs }

if jit and jit.off and tostring(jit.version):find("beta", 1, true) then
  local next, pairs = next, pairs

  ---@param t table
  ---@param key any
  ---@return any key, any value
  function keys.next(t, key)
    local following, value = next(t, key)
    return following, value
  end
  jit.off(keys.next)

  ---@param t table
  ---@return function, any, any
  function keys.pairs(t)
    local step, state, first = pairs(t)
    return step == next and keys.next or step, state, first
  end
end

return keys
