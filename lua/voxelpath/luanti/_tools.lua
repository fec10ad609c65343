-- How long a node takes to dig, from its groups and the game's tools.
local tools = {}

--- Costs are in walked cells, and a player walks four a second.
tools.CELLS_A_SECOND = 4

local function time_with(groups, item)
  local def = core.registered_items[item]
  local params = core.get_dig_params(groups, def and def.tool_capabilities or {})
  return params.diggable and params.time or nil
end

--- Seconds to dig with this tool or the bare hand, whichever is quicker; nil if neither can.
---@param groups table<string, integer>
---@param tool string
---@return number?
function tools.seconds_with(groups, tool)
  local by_hand, by_tool = time_with(groups, ""), time_with(groups, tool)
  return by_hand and by_tool and math.min(by_hand, by_tool) or by_hand or by_tool
end

--- Makes a function from a node's groups to the seconds that it takes by hand, or else with the slowest tool that can
--- dig it. It knows the tools that are registered now.
---@return fun(groups: table<string, integer>): number?
function tools.timer()
  local items, matters, known = {}, { level = true, dig_immediate = true }, {}
  for name, def in pairs(core.registered_items) do
    for group in pairs(def.tool_capabilities and def.tool_capabilities.groupcaps or {}) do
      items[name], matters[group] = true, true
    end
  end

  local function slowest(groups)
    local longest
    for item in pairs(items) do
      local time = time_with(groups, item)
      longest = time and math.max(time, longest or 0) or longest
    end
    return longest
  end

  -- Thousands of nodes share a few dozen sets of ratings.
  return function(groups)
    local ratings = {}
    for group, rating in pairs(groups) do
      ratings[#ratings + 1] = matters[group] and group .. "=" .. tostring(rating) or nil
    end
    table.sort(ratings)
    local key = table.concat(ratings, ",")
    if known[key] == nil then
      known[key] = time_with(groups, "") or slowest(groups) or false
    end
    return known[key] or nil
  end
end

return tools
