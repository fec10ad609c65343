-- One agent's regions in the box, and the links between them. A link is the moves from one region into another.
local core = require("voxelpath.core")
local fault = require("voxelpath.formats._fault")
local runs = require("voxelpath.viewer._runs")

---@class voxelpath.viewer.RegionScan
---@field box voxelpath.viewer.Box
---@field agent voxelpath.Agent
---@field regions table[] type, size and centre of each
---@field numbers table<string, integer> places in `regions`, by id
---@field crossings table[] a move for each link
local RegionScan = {}
RegionScan.__index = RegionScan

local function expect(result, reason)
  if not result then
    fault.refuse(nil, "the regions could not be found: %s", reason or "the world changed meanwhile")
  end
  return result, reason
end

--- Lists the region of one of a chunk's cells, which count from 0.
function RegionScan:add_region(chunk, cell)
  local min, width, height = chunk.min, chunk.size[1], chunk.size[2]
  local x, y, z = cell % width, math.floor(cell / width) % height, math.floor(cell / (width * height))
  local region = expect(self.agent:region_at(self.box:position(min[1] + x, min[2] + y, min[3] + z)))
  table.insert(self.regions, { region.type, region.size, self.box:cell(region.center) })
  self.numbers[region.id] = #self.regions
  return #self.regions
end

--- Returns how many regions came before, and the cells' regions as runs, numbered on from there.
function RegionScan:add_chunk(chunk)
  local before, numbers = #self.regions, { [0] = 0 }
  if chunk.unloaded then
    return { before, "" }
  end
  local cells, crossings = expect(self.agent:_call(core.survey, self.box:corners(chunk)))
  for _, move in ipairs(crossings) do
    move.source, move.target = expect(self.agent:region_at(move.from)).id, expect(self.agent:region_at(move)).id
    table.insert(self.crossings, move)
  end
  local text = runs.encode(cells, function(value, _, first)
    numbers[value] = numbers[value] or self:add_region(chunk, first - 1) - before
    return numbers[value]
  end)
  return { before, text }
end

--- Each is two regions, whether it is one-way, and a move's action and ends. A link both ways is listed once.
function RegionScan:links()
  local joined, links = {}, {}
  for _, move in ipairs(self.crossings) do
    joined[move.source .. ">" .. move.target] = true
  end
  for _, move in ipairs(self.crossings) do
    local from, to = self.numbers[move.source], self.numbers[move.target]
    local one_way = not joined[move.target .. ">" .. move.source]
    if from and to and (one_way or from < to) then
      local x, y, z = self.box:cell(move.from)
      links[#links + 1] = { from, to, one_way, move.action, x, y, z, self.box:cell(move) }
    end
  end
  return links
end

---@param box voxelpath.viewer.Box
---@param chunks table[]
---@param agent voxelpath.Agent
---@param chunk_done fun()
---@return table
return function(box, chunks, agent, chunk_done)
  local scan = setmetatable({ box = box, agent = agent, regions = {}, numbers = {}, crossings = {} }, RegionScan)
  local packed = {}
  for index, chunk in ipairs(chunks) do
    packed[index] = scan:add_chunk(chunk)
    chunk_done()
  end
  return { regions = scan.regions, chunks = packed, links = scan:links() }
end
