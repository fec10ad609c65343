-- A sparse map from cells to values, at any coordinates.
local grid = {}

-- LuaJIT spends longer compiling the reference's branches and closures than running them, so its modules opt out.
function grid.interpreted()
  if jit then
    jit.off(debug.getinfo(2, "f").func, true)
  end
end

grid.interpreted()

function grid.get(map, x, y, z)
  local plane = map[x]
  local column = plane and plane[z]
  return column and column[y]
end

function grid.put(map, x, y, z, value)
  local plane = map[x] or {}
  local column = plane[z] or {}
  map[x], plane[z], column[y] = plane, column, value
  return value
end

function grid.xyz(pos)
  return pos.x or pos[1], pos.y or pos[2], pos.z or pos[3]
end

function grid.text(pos)
  return ("%d,%d,%d"):format(grid.xyz(pos))
end

function grid.distance(a, b)
  local ax, ay, az = grid.xyz(a)
  local bx, by, bz = grid.xyz(b)
  return math.sqrt((ax - bx) ^ 2 + (ay - by) ^ 2 + (az - bz) ^ 2)
end

-- The box with these two corners, in any order.
function grid.box(a, b)
  local ax, ay, az = grid.xyz(a)
  local bx, by, bz = grid.xyz(b)
  return {
    { math.min(ax, bx), math.min(ay, by), math.min(az, bz) },
    { math.max(ax, bx), math.max(ay, by), math.max(az, bz) },
  }
end

function grid.inside(box, x, y, z)
  local min, max = box[1], box[2]
  return x >= min[1] and x <= max[1] and y >= min[2] and y <= max[2] and z >= min[3] and z <= max[3]
end

-- Calls visit(x, y, z) for each cell: x fastest, then y, then z.
function grid.each(box, visit)
  for z = box[1][3], box[2][3] do
    for y = box[1][2], box[2][2] do
      for x = box[1][1], box[2][1] do
        visit(x, y, z)
      end
    end
  end
end

function grid.set_of(list)
  local set = {}
  for _, item in ipairs(list) do
    set[item] = true
  end
  return set
end

-- The index in grid.SIDES of the way from `a` to `b`; nil unless that is straight along x or z.
function grid.side_towards(a, b)
  local dx, dz = b.x - a.x, b.z - a.z
  if dz == 0 and dx ~= 0 then
    return dx > 0 and 1 or 2
  elseif dx == 0 and dz ~= 0 then
    return dz > 0 and 3 or 4
  end
end

grid.FACES = { { 1, 0, 0 }, { -1, 0, 0 }, { 0, 0, 1 }, { 0, 0, -1 }, { 0, 1, 0 }, { 0, -1, 0 } }
grid.SIDES = { { 1, 0, 0 }, { -1, 0, 0 }, { 0, 0, 1 }, { 0, 0, -1 } }

return grid
