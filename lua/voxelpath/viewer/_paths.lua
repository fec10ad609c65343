-- A path as the page shows it.
local function steps_of(box, path)
  local steps = {}
  for index, point in ipairs(path:points()) do
    local x, y, z = box:cell(point)
    steps[index] = { point.action, x, y, z, box:point(path:position(index)) }
  end
  return steps
end

local function edits_of(box, path)
  local edits = {}
  for index, edit in ipairs(path:edits()) do
    edits[index] = { edit.action, edit.step, box:cell(edit) }
  end
  return edits
end

-- The route that the path takes. A new search might choose other regions, or find none after an edit.
local function route_of(box, path)
  local points, agent, current = path:points(), path:agent(), nil
  local route = { { box:cell(points[1]) } }
  for _, point in ipairs(points) do
    local region = agent:region_at(point)
    if region and region.id ~= current then
      route[#route + 1], current = { box:cell(region.center) }, region.id
    end
  end
  route[#route + 1] = { box:cell(points[#points]) }
  return route
end

---@param box voxelpath.viewer.Box
---@param path any
---@param name string
---@param agent_number integer
---@return table
return function(box, path, name, agent_number)
  return {
    name = name,
    agent = agent_number,
    cost = path.cost,
    partial = path.partial,
    steps = steps_of(box, path),
    edits = edits_of(box, path),
    route = route_of(box, path),
  }
end
