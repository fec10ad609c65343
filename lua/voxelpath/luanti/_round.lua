--- A coordinate's node, as the engine finds it: halves go away from zero.
---@param value number
---@return integer
return function(value)
  return value < 0 and math.ceil(value - 0.5) or math.floor(value + 0.5)
end
