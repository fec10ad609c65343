-- How long a node takes to dig, from its groups and the tools that are registered.
--
-- Thousands of nodes share a few hundred sets of ratings. Each set is a class, which is timed once.

---@class voxelpath.luanti.DigClass
---@field key string
---@field groups table<string, integer> of one of its nodes
---@field seconds number? by hand, or else with the slowest tool; nil if no player can dig it
---@field by_hand number?
---@field by_tool table<string, number|false>

---@class voxelpath.luanti.Tools
---@field package hands string[]
---@field package items string[]
---@field package matters table<string, true> the groups that some tool digs by
---@field package classes table<string, voxelpath.luanti.DigClass>
local Tools = {}
Tools.__index = Tools

--- Costs are in walked cells, and a player walks four a second.
Tools.CELLS_A_SECOND = 4

local function time_with(groups, item)
  local def = core.registered_items[item]
  local params = core.get_dig_params(groups, def and def.tool_capabilities or {})
  return params.diggable and params.time or nil
end

local function quicker(a, b)
  return a and b and math.min(a, b) or a or b
end

--- Takes in the tools that are registered now.
---@param games voxelpath.luanti.Games
---@return voxelpath.luanti.Tools
function Tools.new(games)
  local items, matters, hand = {}, { level = true, dig_immediate = true }, nil
  for name, def in pairs(core.registered_items) do
    local groupcaps = def.tool_capabilities and def.tool_capabilities.groupcaps
    if groupcaps and next(groupcaps) and not games:is_item_of("creative", name) then
      for group in pairs(groupcaps) do
        matters[group] = true
      end
      -- A game has a hand for each skin, and they all dig alike.
      if not games:is_item_of("hand", name) then
        items[#items + 1] = name
      elseif not hand or name < hand then
        hand = name
      end
    end
  end
  return setmetatable({ hands = { "", hand }, items = items, matters = matters, classes = {} }, Tools)
end

function Tools:_new_class(key, groups)
  local class = { key = key, groups = groups, by_tool = {} }
  for _, hand in ipairs(self.hands) do
    class.by_hand = quicker(class.by_hand, time_with(groups, hand))
  end
  class.seconds = class.by_hand
  for _, item in ipairs(class.by_hand and {} or self.items) do
    local time = time_with(groups, item)
    class.seconds = time and math.max(time, class.seconds or 0) or class.seconds
  end
  return class
end

---@param groups table<string, integer>? a node's
---@return voxelpath.luanti.DigClass
function Tools:class_of(groups)
  local ratings = {}
  for group, rating in pairs(groups or {}) do
    ratings[#ratings + 1] = self.matters[group] and group .. "=" .. tostring(rating) or nil
  end
  table.sort(ratings)
  local key = table.concat(ratings, ",")
  self.classes[key] = self.classes[key] or self:_new_class(key, groups or {})
  return self.classes[key]
end

--- Seconds to dig with this tool or the bare hand, whichever is quicker; nil if neither can.
---@param class voxelpath.luanti.DigClass
---@param tool string
---@return number?
function Tools.seconds_with(class, tool)
  if class.by_tool[tool] == nil then
    class.by_tool[tool] = quicker(class.by_hand, time_with(class.groups, tool)) or false
  end
  return class.by_tool[tool] or nil
end

return Tools
