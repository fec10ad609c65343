-- Checks one region type and compiles it to the record that the core takes.
local check = require("voxelpath._internal.check")
local condition = require("voxelpath._internal.condition")
local core = require("voxelpath.core")
local mask = require("voxelpath._api.mask")
local next = require("voxelpath._internal.keys").next

---@alias voxelpath.EditAction "dig"|"place"|"open"

---@class voxelpath.Move
---@field by integer[]
---@field cost number
---@field turns boolean? repeats the move in the four horizontal directions
---@field from string|string[]? types, or "any"; default: this type
---@field into string|string[]?
---@field when voxelpath.Condition? holds at the start
---@field finish voxelpath.Condition? holds at the end
---@field action string? default: the type's name
---@field rise number[]? {low, high}
---@field rise_cost number?
---@field sweep "over"|"box"?
---@field lift number?
---@field edit voxelpath.EditAction|false?
---@field hurdle number[]? {low, high}: how far above its start the highest panel is that it goes over
---@field digs boolean? a move that places also digs what is in the body's way
---@field wet boolean? it may place into a liquid, and a liquid fills the cells that it digs

---@class voxelpath.RegionType
---@field requires voxelpath.Capabilities? default: one named after the type
---@field where voxelpath.Condition?
---@field moves voxelpath.Move[]?
---@field edit voxelpath.EditAction?
---@field drains voxelpath.Condition? where moves use up the agent's `breath`
---@field escapes boolean? its moves serve only the option `escape`

--- What a region type written as a function receives, already rounded.
---@class voxelpath.AgentFields
---@field height number
---@field width integer
---@field step number
---@field jump number
---@field fall number
---@field plunge number
---@field can table<string, true>

---@alias voxelpath.RegionTypeDef voxelpath.RegionType|fun(agent: voxelpath.AgentFields): voxelpath.RegionType

local limits = core.limits

local TYPE_FIELDS = check.set("requires where moves edit drains escapes")
local MOVE_FIELDS =
  check.set("by cost turns from into when finish action rise rise_cost sweep lift edit hurdle digs wet")
local POSITIONS = check.set("by at")
local EDITS = check.set("dig place open")
local SWEEPS = check.set("over box")

local region_type = {}

--- A game's vector may carry more than its coordinates: an owner, say, and through that the whole game.
---@param position table
---@return table
local function coordinates(position)
  local kept = {}
  for _, axis in ipairs(rawget(position, 1) ~= nil and { 1, 2, 3 } or { "x", "y", "z" }) do
    kept[axis] = rawget(position, axis)
  end
  return kept
end

---@param value any
---@param positions table<string, true> the keys that hold one
---@param copies table
---@param depth integer
---@return any
local function copy(value, positions, copies, depth)
  if type(value) ~= "table" then
    return value
  elseif getmetatable(value) == mask.class then
    return mask.list(value, "the mask")
  elseif depth > 4 * limits.nesting then
    check.fail("the definition is past the limit of %d on nesting", limits.nesting)
  end
  if not copies[value] then
    copies[value] = {}
    for key, item in next, value do
      local is_position = positions[key] and type(item) == "table"
      copies[value][key] = is_position and coordinates(item) or copy(item, positions, copies, depth + 1)
    end
  end
  return copies[value]
end

--- A deep copy that keeps shared tables shared, and turns masks into lists.
---@generic T
---@param value T
---@return T
function region_type.copy(value)
  return copy(value, {}, {}, 0)
end

--- The same for a region type from a script. Once it has compiled, the copy holds only what the rules read.
---@param def any
---@return any
function region_type.copy_definition(def)
  return copy(def, POSITIONS, {}, 0)
end

---@param value any
---@param what string
---@return string[]
local function type_names(value, what)
  local names = check.names(value, what)
  if not names[1] then
    check.fail('%s must name a region type, or "any"', what)
  end
  return names
end

---@param def table
---@param move table
---@param what string
local function read_reach(def, move, what)
  local by = condition.offset(def.by, what .. ".by")
  local length = math.abs(by[1]) + math.abs(by[2]) + math.abs(by[3])
  if def.rise ~= nil then
    local rise = check.list(def.rise, what .. ".rise", 2)
    move.min_rise = check.number(rise[1], what .. ".rise[1]", -limits.rise, limits.rise)
    move.max_rise = check.number(rise[2], what .. ".rise[2]", move.min_rise, limits.rise)
    if by[2] ~= 0 then
      check.fail("%s has a `rise`, so the dy of its `by` must be 0", what)
    end
  elseif length == 0 then
    check.fail("%s.by must not be {0, 0, 0}", what)
  end
  if def.when == nil and (length ~= 1 or def.rise) then
    check.fail("%s may pass other cells, so it needs a `when`; give `when = {}` to pass through walls", what)
  end
  move.by = by
end

---@param def any
---@param what string
---@param shared voxelpath.Compilation
---@return table
local function compile_move(def, what, shared)
  check.fields(def, MOVE_FIELDS, what, "field")
  local move = {
    cost = check.positive(def.cost, what .. ".cost", limits.cost),
    turns = check.flag(def.turns, what .. ".turns"),
    from = check.optional(type_names, def.from, what .. ".from"),
    into = check.optional(type_names, def.into, what .. ".into"),
    when = check.optional(condition.compile, def.when, what .. ".when", shared, true),
    finish = check.optional(condition.compile, def.finish, what .. ".finish", shared),
    action = check.optional(check.name, def.action, what .. ".action"),
    rise_cost = check.optional(check.number, def.rise_cost, what .. ".rise_cost", 0, limits.cost),
    sweeps_box = check.optional(check.choice, def.sweep, what .. ".sweep", SWEEPS) == "box",
    lift = check.optional(check.number, def.lift, what .. ".lift", 0, limits.body),
    edit = def.edit == false and "none" or check.optional(check.choice, def.edit, what .. ".edit", EDITS),
    digs = check.flag(def.digs, what .. ".digs"),
    wet = check.flag(def.wet, what .. ".wet"),
  }
  if def.hurdle ~= nil then
    local hurdle = check.list(def.hurdle, what .. ".hurdle", 2)
    move.min_hurdle = check.number(hurdle[1], what .. ".hurdle[1]", 0, limits.rise)
    move.max_hurdle = check.number(hurdle[2], what .. ".hurdle[2]", move.min_hurdle, limits.rise)
  end
  read_reach(def, move, what)
  return move
end

---@param name string
---@param def any a table, or a function of the agent's fields
---@param fields voxelpath.AgentFields
---@param tags table<string, true> those that the world knows
---@param compiled table? conditions that earlier types share with this one, and that cannot have changed since
---@return table record
function region_type.compile(name, def, fields, tags, compiled)
  local what, shared = "region_types." .. name, { tags = tags, count = 0, compiled = compiled }
  if type(def) == "function" then
    def = check.type(def(region_type.copy(fields)), "table", "the result of " .. what)
  elseif type(def) ~= "table" then
    check.fail("%s must be a table, or a function of the agent's fields, got %s", what, check.show(def))
  end
  check.fields(def, TYPE_FIELDS, what, "field")
  local record = {
    name = name,
    requires = check.optional(mask.list, def.requires, what .. ".requires") or { name },
    where = check.optional(condition.compile, def.where, what .. ".where", shared),
    edit = check.optional(check.choice, def.edit, what .. ".edit", EDITS),
    drains = check.optional(condition.compile, def.drains, what .. ".drains", shared),
    escapes = check.flag(def.escapes, what .. ".escapes"),
    moves = check.optional(check.list, def.moves, what .. ".moves", limits.moves) or {},
  }
  for i, move in ipairs(record.moves) do
    record.moves[i] = compile_move(move, what .. ".moves[" .. i .. "]", shared)
    if record.escapes and (record.moves[i].edit or record.edit or "none") ~= "none" then
      check.fail("%s.moves[%d] has an edit, which no move of a type that escapes may", what, i)
    end
  end
  return record
end

---@param move table
---@param own table the record of its type
---@param edits table<string, string> by the name of each of the agent's types
---@return string?
local function default_edit(move, own, edits)
  local named
  for _, name in ipairs(move.into or { own.name }) do
    if own.edit and (name == own.name or name == "any") then
      return own.edit
    end
    named = named or edits[name]
  end
  return named
end

--- Gives each move of an agent's types the edit of the type that it ends in, unless it has its own.
---@param records table[]
function region_type.inherit_edits(records)
  local edits = {}
  for _, record in ipairs(records) do
    edits[record.name] = record.edit
  end
  for _, record in ipairs(records) do
    for _, move in ipairs(record.moves) do
      move.edit = move.edit or default_edit(move, record, edits)
    end
  end
end

--- Raises if a move names a type that does not exist.
---@param records table[]
---@param known table<string, any>
function region_type.check_names(records, known)
  for _, record in ipairs(records) do
    for i, move in ipairs(record.moves) do
      for _, key in ipairs({ "from", "into" }) do
        for _, name in ipairs(move[key] or {}) do
          if name ~= "any" and not known[name] then
            local what = ("region_types.%s.moves[%d].%s"):format(record.name, i, key)
            check.unknown("region type", name, known, what, "define it with world:region_type")
          end
        end
      end
    end
  end
end

return region_type
