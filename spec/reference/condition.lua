-- Conditions, in three-valued logic: NO < MAYBE < YES, where MAYBE depends on an unloaded cell.
-- A compiled condition is function(view, x, y, z, extra): `extra` is the sweep in a `when`, and in a test it is the
-- material as the body meets it.
local gaps = require("spec.reference.gaps")
local grid = require("spec.reference.grid")

grid.interpreted()

local NO, MAYBE, YES = 0, 1, 2
local condition = { NO = NO, MAYBE = MAYBE, YES = YES }

local function turned(offset, turns)
  local x, z = offset[1] or offset.x, offset[3] or offset.z
  for _ = 1, turns do
    x, z = 0 - z, x
  end
  return x, offset[2] or offset.y, z
end
condition.turned = turned

local function joined(parts, decisive, pick)
  if #parts == 1 then
    return parts[1]
  end
  return function(view, x, y, z, extra)
    local result = YES - decisive
    for i = 1, #parts do
      result = pick(result, parts[i](view, x, y, z, extra))
      if result == decisive then
        break
      end
    end
    return result
  end
end

local function all_of(parts)
  return joined(parts, NO, math.min)
end

local function any_of(parts)
  return joined(parts, YES, math.max)
end

local function negated(part)
  return function(view, x, y, z, extra)
    return YES - part(view, x, y, z, extra)
  end
end

local function compile_each(list, compile, turns)
  local parts = {}
  for i, item in ipairs(list) do
    parts[i] = compile(item, turns)
  end
  return parts
end

local function compile_test(test, turns)
  if type(test) == "string" then
    return function(view, x, y, z, met)
      local tags = (met or view:cell(x, y, z)).tags
      return tags[test] and YES or tags.unloaded and MAYBE or NO
    end
  elseif test[1] then
    return any_of(compile_each(test, compile_test, turns))
  end
  return condition.compile(test, turns, true)
end

local function some_of_body(test, lowest_only)
  return function(view, x, y, z)
    local result, agent = NO, view.agent
    local foot_layer = view:foot_layer(x, y, z)
    for cy = y, lowest_only and y or view:head_layer(x, y, z) do
      for cx = x + agent.first, x + agent.last do
        for cz = z + agent.first, z + agent.last do
          local met = view:met(x, y, z, cx, cy, cz)
          local counts = lowest_only or cy >= foot_layer or met.shape
          result = math.max(result, counts and test(view, cx, cy, cz, met) or NO)
          if result == YES then
            return YES
          end
        end
      end
    end
    return result
  end
end

local function all_of_sweep(test, counts)
  return function(view, _, _, _, sweep)
    local result = YES
    for _, cell in ipairs(sweep:cells()) do
      if counts(cell) then
        result = math.min(result, test(view, cell.x, cell.y, cell.z, cell.met))
      end
    end
    return result
  end
end

local KEYS = { "part", "feet", "floor", "footprint", "body", "touch", "swept", "swept_top" }
local over = { part = some_of_body }

function over.feet(test)
  return some_of_body(test, true)
end

function over.body(test)
  return negated(some_of_body(negated(test)))
end

function over.footprint(test)
  return negated(some_of_body(negated(test), true))
end

function over.floor(test)
  return function(view, x, y, z)
    local result, agent = NO, view.agent
    for cx = x + agent.first, x + agent.last do
      for cz = z + agent.first, z + agent.last do
        local carrier, cy = view:carrier(x, y, z, cx, cz)
        result = math.max(result, carrier and test(view, cx, cy, cz, carrier) or NO)
      end
    end
    return result
  end
end

function over.touch(test)
  local floor = over.floor(test)
  return function(view, x, y, z)
    local result, agent, head = floor(view, x, y, z), view.agent, view:head_layer(x, y, z)
    local min, max = { x + agent.first, y, z + agent.first }, { x + agent.last, head, z + agent.last }
    local body = { min, max }
    grid.each(body, function(cx, cy, cz)
      for face = 1, result == YES and 0 or 5 do
        local nx, ny, nz = cx + grid.FACES[face][1], cy + grid.FACES[face][2], cz + grid.FACES[face][3]
        result = math.max(result, grid.inside(body, nx, ny, nz) and NO or test(view, nx, ny, nz))
      end
    end)
    return result
  end
end

function over.swept(test)
  return all_of_sweep(test, function(cell)
    return not cell.at_end
  end)
end

function over.swept_top(test)
  return all_of_sweep(test, function(cell)
    return cell.highest
  end)
end

local function level(tolerance)
  return function(_, _, _, _, sweep)
    return sweep:unevenness() <= tolerance * 16 and YES or NO
  end
end

local function carried(view, _, _, _, sweep)
  return gaps.carried(view, sweep.a, sweep.b) and YES or NO
end

local function shifted(inner, dx, dy, dz)
  if dx == 0 and dy == 0 and dz == 0 then
    return inner
  end
  return function(view, x, y, z)
    return inner(view, x + dx, y + dy, z + dz)
  end
end

-- What stands in for the `when` of a move that has none.
function condition.clear_of_shapes(_, _, _, _, sweep)
  for _, cell in ipairs(sweep:cells()) do
    if cell.met.shape then
      return NO
    end
  end
  return YES
end

-- `turns` is in quarter turns around the y axis.
function condition.compile(def, turns, in_test)
  local function nested(item)
    return condition.compile(item, turns, in_test)
  end
  local parts = {}
  if def.cell then
    local test = compile_test(def.cell, turns)
    parts[1] = in_test and test or function(view, x, y, z)
      return test(view, x, y, z)
    end
  end
  for _, key in ipairs(KEYS) do
    parts[#parts + 1] = def[key] and over[key](compile_test(def[key], turns)) or nil
  end
  parts[#parts + 1] = def.level and level(def.level) or nil
  parts[#parts + 1] = def.carried and carried or nil
  parts[#parts + 1] = def.any and any_of(compile_each(def.any, nested)) or nil
  parts[#parts + 1] = def.all and all_of(compile_each(def.all, nested)) or nil
  parts[#parts + 1] = def.none and negated(any_of(compile_each(def.none, nested))) or nil
  return shifted(all_of(parts), turned(def.at or { 0, 0, 0 }, turns))
end

return condition
