-- The same numbers on every Lua: Park and Miller's generator, whose products stay exact in a double.
return function(seed)
  local state = seed * 7919 % 2147483646 + 1
  return function(low, high)
    state = state * 48271 % 2147483647
    return low + math.floor(state % (high - low + 1))
  end
end
