-- Goals in both forms: { engine = what `find` takes, name, met = function(view, node) }.
local grid = require("spec.reference.grid")
local vp = require("voxelpath")

local goals = {}

local function goal(name, engine, met)
  return { name = name, engine = engine, met = met }
end

local function touches(view, node, x, y, z)
  for _, face in ipairs(grid.FACES) do
    if view:in_body(node.x, node.y, node.z, x + face[1], y + face[2], z + face[3]) then
      return true
    end
  end
  return false
end

function goals.cell(pos)
  local cell = goal(grid.text(pos), pos, function(_, node)
    return grid.distance(node, pos) == 0
  end)
  cell.pos = pos
  return cell
end

function goals.near(pos, radius)
  return goal(("near(%s, %s)"):format(grid.text(pos), radius), vp.goal.near(pos, radius), function(_, node)
    return grid.distance(node, pos) <= radius
  end)
end

function goals.away(pos, distance)
  return goal(("away(%s, %s)"):format(grid.text(pos), distance), vp.goal.away(pos, distance), function(_, node)
    return grid.distance(node, pos) >= distance
  end)
end

function goals.touch(pos)
  return goal(("touch(%s)"):format(grid.text(pos)), vp.goal.touch(pos), function(view, node)
    return touches(view, node, grid.xyz(pos))
  end)
end

function goals.column(x, z)
  return goal(("column(%d, %d)"):format(x, z), vp.goal.column(x, z), function(_, node)
    return node.x == x and node.z == z
  end)
end

function goals.level(y)
  return goal(("level(%d)"):format(y), vp.goal.level(y), function(_, node)
    return node.y == y
  end)
end

function goals.material(tag, radius, start)
  return goal(("material(%s, %s)"):format(tag, radius), vp.goal.material(tag, radius), function(view, node)
    return view:each_body_cell(node.x, node.y, node.z, function(_, x, y, z)
      for _, face in ipairs(grid.FACES) do
        local block = { x + face[1], y + face[2], z + face[3] }
        if view:cell(grid.xyz(block)).tags[tag] and grid.distance(block, start) <= radius then
          return true
        end
      end
    end)
  end)
end

function goals.any(list)
  local engines, names = {}, {}
  for i, one in ipairs(list) do
    engines[i], names[i] = one.engine, one.name
  end
  local any = goal("any(" .. table.concat(names, "; ") .. ")", vp.goal.any(engines), function(view, node)
    for _, one in ipairs(list) do
      if one.met(view, node) then
        return true
      end
    end
    return false
  end)
  any.list = list
  return any
end

return goals
