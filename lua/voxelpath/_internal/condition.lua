-- Checks a condition in the region-type form and compiles it to the tree that the core takes.
local check = require("voxelpath._internal.check")
local core = require("voxelpath.core")
local material = require("voxelpath._internal.material")
local next, pairs = require("voxelpath._internal.keys").next, require("voxelpath._internal.keys").pairs

--- A tag, a list of tests of which any must pass, or a condition on one cell.
---@alias voxelpath.Test string|voxelpath.Condition|(string|table)[]

---@class voxelpath.Condition
---@field cell voxelpath.Test? the cell itself passes
---@field body voxelpath.Test? every cell of the body passes
---@field part voxelpath.Test? some cell of the body passes
---@field footprint voxelpath.Test? every cell of the body's lowest layer passes
---@field feet voxelpath.Test? some cell of the body's lowest layer passes
---@field floor voxelpath.Test? some cell right under the feet passes
---@field touch voxelpath.Test? some cell that shares a face with the body passes
---@field swept voxelpath.Test? every cell that a move passes through passes
---@field swept_top voxelpath.Test? the highest cell that a move touches in each column passes
---@field level number? the floors of a move's rectangle are this close
---@field carried true? the floors at a move's ends leave no gap that the body would fall through
---@field all voxelpath.Condition[]?
---@field any voxelpath.Condition[]?
---@field none voxelpath.Condition[]?
---@field at integer[]? shifts the whole table

--- What the conditions of one definition share. The count bounds the work on a table that is used many times.
---@class voxelpath.Compilation
---@field tags table<string, true>
---@field count integer
---@field compiled table<table, voxelpath.Compiled>? by the table that was compiled

--- A table's node, and where that may stand again without a new check.
---@class voxelpath.Compiled
---@field node table
---@field count integer of the nodes in its tree
---@field depth integer
---@field scope voxelpath.Scope

--- Where a condition stands.
---@class voxelpath.Scope
---@field shared voxelpath.Compilation
---@field shift integer[] the sum of the `at`s above
---@field in_move boolean whether keys that describe a move may stand here
---@field in_test boolean

-- This runs briefly and branches at every step, so LuaJIT would spend longer on its traces than they save.
if jit and jit.off then
  jit.off(true, true)
end

local limits = core.limits

local SETS = { "body", "part", "footprint", "feet", "floor", "touch", "swept", "swept_top" }
local KEYS = check.set("cell all any none at level carried " .. table.concat(SETS, " "))
local TEST_KEYS = check.set("cell all any none at")
local MOVE_KEYS = check.set("swept swept_top level carried")
local MAX_NAMED = 2048
local NO_SHIFT = { 0, 0, 0 }
local CONNECTIVES = { "all", "any", "none" }

local condition = {}

---@param value any
---@param what string
---@return integer[]
function condition.offset(value, what)
  local offset = check.position(value, what)
  for axis = 1, 3 do
    offset[axis] = check.integer(offset[axis], "each number of " .. what, -limits.offset, limits.offset)
  end
  return offset
end

---@param depth integer
---@param what string
local function check_depth(depth, what)
  if depth > limits.nesting then
    check.fail("%s... is past the limit of %d on nesting; does it contain itself?", what:sub(1, 80), limits.nesting)
  end
end

---@param scope voxelpath.Scope
---@param fields table
---@param what string
---@return table node
local function node(scope, fields, what)
  scope.shared.count = scope.shared.count + 1
  if scope.shared.count > limits.conditions then
    check.fail("%s... is past the limit of %d conditions", what:sub(1, 80), limits.conditions)
  end
  fields.height = 1
  for _, operand in ipairs(fields.operands or {}) do
    fields.height = math.max(fields.height, operand.height + 1)
  end
  check_depth(fields.height, what)
  return fields
end

---@param scope voxelpath.Scope
---@param at integer[]
---@param what string
---@return voxelpath.Scope
local function shifted(scope, at, what)
  local shift = {}
  for axis = 1, 3 do
    shift[axis] = scope.shift[axis] + at[axis]
    if math.abs(shift[axis]) > limits.offset then
      check.fail("%s.at, with the shifts above it, is past the limit of %d cells", what, limits.offset)
    end
  end
  return { shared = scope.shared, shift = shift, in_move = false, in_test = scope.in_test }
end

--- The name of a list's item, for errors. Lua 5.1 hashes long strings badly, so a huge definition gets vaguer names.
---@param scope voxelpath.Scope
---@param what string
---@param index integer
---@return string
local function item_name(scope, what, index)
  return scope.shared.count > MAX_NAMED and "a condition" or what .. "[" .. index .. "]"
end

local compile

--- Adds the nodes of a test to a list, of which any must pass.
---@param nodes table[]
---@param test any
---@param scope voxelpath.Scope
---@param what string
---@param depth integer
---@return table[] nodes
local function add_test(nodes, test, scope, what, depth)
  check_depth(depth, what)
  if type(test) == "string" then
    material.check_tag(scope.shared.tags, test, what)
    nodes[#nodes + 1] = node(scope, { kind = "cell", tag = test }, what)
  elseif type(test) ~= "table" or next(test) == nil then
    local got = type(test) == "table" and "an empty table" or check.show(test)
    check.fail("%s must be a tag, a list of tags or a condition on one cell, got %s", what, got)
  elseif test[1] ~= nil then
    for i, item in ipairs(check.list(test, what, limits.conditions)) do
      add_test(nodes, item, scope, item_name(scope, what, i), depth + 1)
    end
  else
    local inner = { shared = scope.shared, shift = scope.shift, in_move = false, in_test = true }
    nodes[#nodes + 1] = compile(test, inner, what, depth + 1)
  end
  return nodes
end

---@param def table
---@param scope voxelpath.Scope
---@param what string
local function check_keys_allowed(def, scope, what)
  for key in pairs(def) do
    if scope.in_test and not TEST_KEYS[key] then
      check.fail("%s.%s cannot stand in a test of one cell; use cell, all, any, none and at", what, key)
    elseif MOVE_KEYS[key] and not scope.in_move then
      check.fail("%s.%s describes a move: it stands only in `when`, with no `at` on or above it", what, key)
    end
  end
end

--- The nodes of a table's keys, all of which must hold.
---@param def table
---@param scope voxelpath.Scope
---@param what string
---@param depth integer
---@return table[]
local function compile_keys(def, scope, what, depth)
  local nodes = {}
  if def.cell ~= nil then
    local tests = add_test({}, def.cell, scope, what .. ".cell", depth)
    nodes[1] = #tests == 1 and tests[1] or node(scope, { kind = "any", operands = tests }, what)
  end
  for _, key in ipairs(SETS) do
    if def[key] ~= nil then
      local tests = add_test({}, def[key], scope, what .. "." .. key, depth)
      nodes[#nodes + 1] = node(scope, { kind = key, operands = tests }, what)
    end
  end
  if def.level ~= nil then
    local level = check.number(def.level, what .. ".level", 0, limits.rise)
    nodes[#nodes + 1] = node(scope, { kind = "level", level = level }, what)
  end
  if def.carried ~= nil then
    if def.carried ~= true then
      check.fail("%s.carried must be true, got %s; put it under `none` for the opposite", what, check.show(def.carried))
    end
    nodes[#nodes + 1] = node(scope, { kind = "carried" }, what)
  end
  for _, key in ipairs(CONNECTIVES) do
    if def[key] ~= nil then
      local operands, name = key == "all" and nodes or {}, what .. "." .. key
      for i, item in ipairs(check.list(def[key], name, limits.conditions)) do
        operands[#operands + 1] = compile(item, scope, item_name(scope, name, i), depth + 1)
      end
      nodes[#nodes + 1] = key ~= "all" and node(scope, { kind = key, operands = operands }, what) or nil
    end
  end
  return nodes
end

---@param def any
---@param scope voxelpath.Scope
---@param what string
---@param depth integer
---@return table node
local function compile_anew(def, scope, what, depth)
  check_depth(depth, what)
  check.fields(check.type(def, "table", what), KEYS, what, "key")
  local at = check.optional(condition.offset, def.at, what .. ".at")
  scope = at and shifted(scope, at, what) or scope
  check_keys_allowed(def, scope, what)
  local nodes = compile_keys(def, scope, what, depth)
  return #nodes == 1 and not at and nodes[1] or node(scope, { kind = "all", at = at, operands = nodes }, what)
end

--- Whether a table would pass every check here that it passed before. If not, compiling it anew names the cause.
---@param known voxelpath.Compiled
---@param scope voxelpath.Scope
---@param depth integer
---@return boolean
local function may_reuse(known, scope, depth)
  return depth <= known.depth
    and scope.shift == known.scope.shift
    and (scope.in_move or not known.scope.in_move)
    and (known.scope.in_test or not scope.in_test)
    and scope.shared.count + known.count <= limits.conditions
end

--- Moves share most of their conditions, so a table's node is made once. Nodes never change.
---@param def any
---@param scope voxelpath.Scope
---@param what string
---@param depth integer
---@return table node
function compile(def, scope, what, depth)
  local shared = scope.shared
  shared.compiled = shared.compiled or {}
  local known, count_before = shared.compiled[def], shared.count
  if known and may_reuse(known, scope, depth) then
    shared.count = count_before + known.count
    return known.node
  end
  local made = compile_anew(def, scope, what, depth)
  shared.compiled[def] = { node = made, count = shared.count - count_before, depth = depth, scope = scope }
  return made
end

---@param def any
---@param what string
---@param shared voxelpath.Compilation
---@param in_move boolean? whether it is a move's `when`
---@return table node
function condition.compile(def, what, shared, in_move)
  return compile(def, { shared = shared, shift = NO_SHIFT, in_move = in_move == true, in_test = false }, what, 1)
end

return condition
