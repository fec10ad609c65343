-- A world as the formats see it: in whole cells, whatever units the game gave it. A cell is `{x, y, z}`.
local fault = require("voxelpath.formats._fault")
local merged = require("voxelpath._internal.merged")
local vp = require("voxelpath")

local grid = {}

local CHUNK = 16

---@param world any
function grid.expect_world(world)
  if (type(world) ~= "table" and type(world) ~= "userdata") or not world.get_area then
    fault.misuse("expected a world from vp.world, not %s", type(world))
  end
end

--- Makes a world from the caller's options laid over a file's, and hands it to `use`. It is closed if that fails.
---@generic T
---@param own table the file's options
---@param given table|nil the caller's
---@param use fun(world: voxelpath.World): T
---@return voxelpath.World, T
function grid.build(own, given, use)
  local options = merged(own, given)
  options.materials = merged(own.materials, given and given.materials)
  local world = vp.world(options)
  local ok, result = pcall(use, world)
  if not ok then
    world:close()
    error(result, 0)
  end
  return world, result
end

--- Runs `use` on a world that is thrown away.
---@generic T
---@param use fun(world: voxelpath.World): T
---@return T
function grid.scratch(use)
  local world, result = grid.build({}, nil, use)
  world:close()
  return result
end

---@param world voxelpath.World
---@param cell integer[]
---@return { x: number, y: number, z: number }
function grid.position(world, cell)
  local x, y, z = world:center(cell[1], cell[2], cell[3])
  return { x = x, y = y, z = z }
end

---@param world voxelpath.World
---@param position table
---@param name? string of the argument
---@return integer[]
function grid.cell(world, position, name)
  return { fault.with_argument(name or "position", world.cell, world, position) }
end

---@param min integer[]
---@param max integer[]
---@return number
function grid.volume(min, max)
  return (max[1] - min[1] + 1.0) * (max[2] - min[2] + 1) * (max[3] - min[3] + 1)
end

--- The cells of a box: x fastest, then y, then z.
---@param world voxelpath.World
---@param min integer[]
---@param max integer[]
---@return integer[] values, table<integer, string> palette
function grid.read(world, min, max)
  return world:get_area(grid.position(world, min), grid.position(world, max))
end

--- Iterates over the pieces of a box that lie in one chunk each, as their two corners.
---@param min integer[]
---@param max integer[]
---@return fun(): integer[]|nil, integer[]
function grid.pieces(min, max)
  local at = { min[1], min[2], min[3] }
  return function()
    if at[3] > max[3] then
      return nil, max
    end
    local low, high = { at[1], at[2], at[3] }, {}
    for axis = 1, 3 do
      high[axis] = math.min(max[axis], low[axis] - low[axis] % CHUNK + CHUNK - 1)
    end
    for axis = 1, 3 do
      at[axis] = high[axis] + 1
      if at[axis] <= max[axis] or axis == 3 then
        break
      end
      at[axis] = min[axis]
    end
    return low, high
  end
end

local function only_holds(world, min, max, name)
  for low, high in grid.pieces(min, max) do
    local values, palette = grid.read(world, low, high)
    for i = 1, #values do
      if palette[values[i]] ~= name then
        return false
      end
    end
  end
  return true
end

-- Moves one face of the box inwards, by less than a chunk, while it holds only background.
local function trim(world, min, max, axis, inwards, background)
  local face = inwards == 1 and min or max
  for _ = 1, math.min(CHUNK - 1, max[axis] - min[axis]) do
    local low, high = merged(min), merged(max)
    low[axis], high[axis] = face[axis], face[axis]
    if not only_holds(world, low, high, background) then
      return
    end
    face[axis] = face[axis] + inwards
  end
end

local function filled_box(world)
  local low, high = world:bounds()
  if not low then
    fault.refuse(nil, "the world is empty; give min and max")
  end
  local min, max, background = grid.cell(world, low), grid.cell(world, high), world:background()
  -- Only the outer chunks are looked at, so a box far too large is refused without being read.
  fault.limit(nil, "without min and max, the world's box", grid.volume(min, max) / CHUNK, "map_cells")
  for _, axis in ipairs({ 2, 1, 3 }) do
    trim(world, min, max, axis, 1, background)
    trim(world, min, max, axis, -1, background)
  end
  return min, max
end

--- The box that the options `min` and `max` give, or else the one around all that is not background.
---@param world voxelpath.World
---@param options table
---@return integer[] min, integer[] max
function grid.box(world, options)
  grid.expect_world(world)
  if not options.min and not options.max then
    return filled_box(world)
  elseif not (options.min and options.max) then
    fault.misuse("give both min and max, or neither")
  end
  return grid.ordered(grid.cell(world, options.min, "min"), grid.cell(world, options.max, "max"))
end

---@param a integer[]
---@param b integer[]
---@return integer[] min, integer[] max
function grid.ordered(a, b)
  local min, max = {}, {}
  for axis = 1, 3 do
    min[axis], max[axis] = math.min(a[axis], b[axis]), math.max(a[axis], b[axis])
  end
  return min, max
end

return grid
