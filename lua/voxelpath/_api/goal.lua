-- Goals that are more than one cell. They belong to no world, and never change.
local check = require("voxelpath._internal.check")
local core = require("voxelpath.core")

---@class voxelpath.Goal
---@field package kind string
---@field package radius number?
---@field package tag string?
---@field package except number[][]?
---@field package members table[]? of `any`: each goal in it, however deeply, as the core takes it
---@field package owners integer[]? of `any`: the index in its own list that each member came from

---@alias voxelpath.Target voxelpath.Position|voxelpath.Goal

local Goal = check.class("goal")

local FAR = 1e300
local MATERIAL_OPTIONS = check.set("except")

---@class voxelpath.goal
local goal = { _class = Goal }

---@param kind string
---@param at number[]
---@param radius number?
---@param tag string?
---@return voxelpath.Goal
local function new(kind, at, radius, tag)
  return setmetatable({ at[1], at[2], at[3], kind = kind, radius = radius, tag = tag }, Goal)
end

---@param value any
---@param what string
---@param least number
---@return number
local function finite(value, what, least)
  if type(value) ~= "number" or value ~= value or value < least or value > FAR then
    check.fail("%s must be a finite number%s, got %s", what, least == 0 and ", 0 or more" or "", check.show(value))
  end
  return value
end

--- Any place within `radius` of a position.
---@param pos voxelpath.Position
---@param radius number
---@return voxelpath.Goal
function goal.near(pos, radius)
  return new("near", check.position(pos, "pos"), finite(radius, "radius", 0))
end

--- Any place where a cell of the body shares a face with this block.
---@param pos voxelpath.Position
---@return voxelpath.Goal
function goal.touch(pos)
  return new("touch", check.position(pos, "pos"))
end

--- Any place from which the eye sees this block's centre within `range`, with the body neither in it nor on it.
---@param pos voxelpath.Position
---@param range number
---@return voxelpath.Goal
function goal.reach(pos, range)
  return new("reach", check.position(pos, "pos"), finite(range, "range", 0))
end

--- Any place at this x and z.
---@param x number
---@param z number
---@return voxelpath.Goal
function goal.column(x, z)
  return new("column", { finite(x, "x", -FAR), 0, finite(z, "z", -FAR) })
end

--- Any place at this height.
---@param y number
---@return voxelpath.Goal
function goal.level(y)
  return new("level", { 0, finite(y, "y", -FAR), 0 })
end

--- Any place at least `distance` from a position.
---@param pos voxelpath.Position
---@param distance number
---@return voxelpath.Goal
function goal.away(pos, distance)
  return new("away", check.position(pos, "pos"), finite(distance, "distance", 0))
end

--- Touches a block that has this tag or name, within `radius` of the start.
---@param tag string
---@param radius number
---@param options { except: voxelpath.Position[]? }? the blocks to leave out
---@return voxelpath.Goal
function goal.material(tag, radius, options)
  local made = new("material", { 0, 0, 0 }, finite(radius, "radius", 0), check.name(tag, "tag"))
  local except = check.fields(options, MATERIAL_OPTIONS, "the goal").except
  made.except = check.optional(check.list, except, "except", core.limits.listed_cells)
  for i, pos in ipairs(made.except or {}) do
    made.except[i] = check.position(pos, "each of except")
  end
  return made
end

--- A goal or a position as a list that the core takes, and for `any` where each item came from.
---@param target any
---@param what string
---@return table[] members, integer[]? owners
function goal._members(target, what)
  if getmetatable(target) ~= Goal then
    return { check.position(target, what) }
  end
  return target.members or { target }, target.owners
end

--- Whichever of these is nearest by path. `path.goal` is its index.
---@param goals voxelpath.Target[]
---@return voxelpath.Goal
function goal.any(goals)
  local members, owners, most = {}, {}, core.limits.goals
  for i, target in ipairs(check.list(goals, "goals", most)) do
    if getmetatable(target) == Goal then
      for _, member in ipairs(target.members or { target }) do
        members[#members + 1], owners[#members + 1] = member, i
      end
    else
      members[#members + 1], owners[#members + 1] = check.position(target, "each of the goals"), i
    end
    if #members > most then
      check.fail("goals is past the limit of %d items", most)
    end
  end
  if not members[1] then
    check.fail("goals must hold at least one goal")
  end
  return setmetatable({ kind = "any", members = members, owners = owners }, Goal)
end

return goal
