-- What is known of games beyond what the engine's fields say. Each game is a table, as docs/luanti.md describes it.
local check = require("voxelpath._internal.check")
local merged = require("voxelpath._internal.merged")
local overrides = require("voxelpath.luanti._overrides")

local BUILT_IN = {
  (require("voxelpath.luanti._games.minetest_game")),
  (require("voxelpath.luanti._games.voxelibre")),
  (require("voxelpath.luanti._games.mineclonia")),
}
local FIELDS = check.set("mods hand creative hardness doors nodes")
local DOOR_FIELDS = check.set("kind group has name open top above lock")
local KINDS = check.set("door gate trapdoor")

---@class voxelpath.luanti.DoorRule
---@field kind "door"|"gate"|"trapdoor"
---@field group string? that the node is in
---@field has string? a field of its definition
---@field name string? a pattern for its name
---@field open string? a pattern for the names of open ones
---@field top string? a pattern for the names of upper halves
---@field above string? a node that stands in for the upper half
---@field lock string? the field that is set in one that only its owner may open

---@class voxelpath.luanti.Games
---@field above table<string, true> the nodes that stand in for the upper halves of doors
---@field package list table[]
---@field package doors voxelpath.luanti.DoorRule[] the latest first
local Games = {}
Games.__index = Games

local function check_pattern(pattern, what)
  check.name(pattern, what)
  local valid, problem = pcall(string.find, pattern, pattern)
  return valid and pattern or check.fail("%s is no Lua pattern: %s", what, problem)
end

local function read_door(given, what)
  local rule = merged(check.fields(check.type(given, "table", what), DOOR_FIELDS, what, "field"))
  check.choice(rule.kind, what .. ".kind", KINDS)
  for _, key in ipairs({ "group", "has", "above", "lock" }) do
    check.optional(check.name, rule[key], what .. "." .. key)
  end
  for _, key in ipairs({ "name", "open", "top" }) do
    check.optional(check_pattern, rule[key], what .. "." .. key)
  end
  if not (rule.group or rule.has or rule.name) then
    check.fail("%s needs a group, has or name, to say which nodes it is for", what)
  elseif rule.kind ~= "trapdoor" and not rule.open then
    check.fail("%s needs open, a pattern for the names of the open ones", what)
  end
  return rule
end

local function read_game(given)
  check.fields(check.type(given, "table", "the game"), FIELDS, "the game", "field")
  local game = {
    mods = check.optional(check.names, given.mods, "mods") or {},
    hand = check.optional(check_pattern, given.hand, "hand"),
    creative = check.optional(check_pattern, given.creative, "creative"),
    hardness = check.optional(check.name, given.hardness, "hardness"),
    doors = check.optional(check.list, given.doors, "doors", math.huge) or {},
    nodes = {},
  }
  for i, door in ipairs(game.doors) do
    game.doors[i] = read_door(door, ("doors[%d]"):format(i))
  end
  local targets = merged(check.optional(check.type, given.nodes, "table", "nodes"))
  for target in pairs(targets) do
    check.name(target, "a key of nodes")
  end
  -- Groups go first, so that a node's own name wins.
  for _, target in ipairs(check.sorted_keys(targets)) do
    local override = overrides.new(target, targets[target], "nodes." .. target)
    table.insert(game.nodes, override.group and 1 or #game.nodes + 1, override)
  end
  return game
end

---@return voxelpath.luanti.Games
function Games.new()
  local self = setmetatable({ list = {}, doors = {}, above = {} }, Games)
  for _, game in ipairs(BUILT_IN) do
    self:add(game)
  end
  return self
end

--- Adds a game, if all of its `mods` are there. It raises for a bad one.
---@param given any
function Games:add(given)
  local game = read_game(given)
  for _, mod in ipairs(game.mods) do
    if not core.get_modpath(mod) then
      return
    end
  end
  self.list[#self.list + 1] = game
  for i, rule in ipairs(game.doors) do
    table.insert(self.doors, i, rule)
    if rule.above then
      self.above[rule.above] = true
    end
  end
end

--- The rule for a node that is a door, a gate or a trapdoor.
---@param def table
---@return voxelpath.luanti.DoorRule?
function Games:door_rule(def)
  for _, rule in ipairs(self.doors) do
    local in_group = not rule.group or overrides.is_in_group(def, rule.group)
    if in_group and (not rule.has or def[rule.has]) and (not rule.name or def.name:find(rule.name)) then
      return rule
    end
  end
  return nil
end

--- Writes the material fields that the games give a node into `fields`.
---@param def table
---@param fields table
function Games:apply(def, fields)
  for _, game in ipairs(self.list) do
    overrides.apply(game.nodes, def, fields)
  end
end

---@param def table
---@return boolean
function Games:is_unbreakable(def)
  for _, game in ipairs(self.list) do
    if game.hardness and (tonumber(def[game.hardness]) or 0) < 0 then
      return true
    end
  end
  return false
end

--- Whether an item is a hand that a game gives its players, or one that only creative mode has.
---@param kind "hand"|"creative"
---@param item string
---@return boolean
function Games:is_item_of(kind, item)
  for _, game in ipairs(self.list) do
    if game[kind] and item:find(game[kind]) then
      return true
    end
  end
  return false
end

return Games
