-- Goals in both forms: { engine = what `find` takes, name, met = function(view, node) }.
local grid = require("spec.reference.grid")
local vp = require("voxelpath")

grid.interpreted()

local goals = {}

local function goal(name, engine, met)
  return { name = name, engine = engine, met = met }
end

-- Whether `wanted` holds for some cell that shares a face with the body, as that is on a full cube.
local function touches(view, node, wanted)
  local agent, found = view.agent, false
  local body = {
    { node.x + agent.first, node.y, node.z + agent.first },
    { node.x + agent.last, node.y + math.ceil(agent.height / 16) - 1, node.z + agent.last },
  }
  grid.each(body, function(x, y, z)
    for _, face in ipairs(grid.FACES) do
      local block = { x + face[1], y + face[2], z + face[3] }
      found = found or not grid.inside(body, grid.xyz(block)) and wanted(block)
    end
  end)
  return found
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
    return grid.distance(node, pos) < 32
      and touches(view, node, function(block)
        return grid.distance(block, pos) == 0
      end)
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
    return touches(view, node, function(block)
      return view:cell(grid.xyz(block)).tags[tag] ~= nil and grid.distance(block, start) <= radius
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
