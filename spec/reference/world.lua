-- The reference's world: a plain table of cells, with the same editing calls as the engine's.
local Agent = require("spec.reference.agent")
local grid = require("spec.reference.grid")
local standard_types = require("voxelpath.movement")

local World = {}
World.__index = World

-- `options.generate(x, y, z)` may name the cells that were never set, as a loader would.
function World.new(options)
  local world = setmetatable({ cells = {}, types = {}, zones = {}, links = {}, obstacles = {}, version = 0 }, World)
  world.materials = { air = {}, void = {}, unloaded = {} }
  world.background, world.generate = options.background or "air", options.generate
  for name, def in pairs(options.materials or {}) do
    world:material(name, def)
  end
  for _, entry in ipairs(standard_types) do
    world:region_type(entry.name, entry.def)
  end
  return world
end

function World:changed()
  self.version = self.version + 1
end

function World:material(name, def)
  self.materials[name] = def
  self:changed()
end

function World:region_type(name, def)
  local index = #self.types + 1
  for i, entry in ipairs(self.types) do
    index = entry.name == name and i or index
  end
  self.types[index] = { name = name, def = def }
  self:changed()
end

function World:get(pos)
  local x, y, z = grid.xyz(pos)
  return grid.get(self.cells, x, y, z) or self.generate and self.generate(x, y, z) or self.background
end

-- The material that an agent finds in a cell: the newest obstacle's, or else the cell's own.
function World:seen(x, y, z)
  for i = #self.obstacles, 1, -1 do
    if grid.inside(self.obstacles[i].box, x, y, z) then
      return self.obstacles[i].material
    end
  end
  local name = self:get({ x, y, z })
  return name == "unloaded" and self.guess or name
end

-- Shows agents this material in place of every unloaded cell; nil undoes it.
function World:suppose(name)
  self.guess = name
  self:changed()
end

function World:fill(min, max, name)
  grid.each(grid.box(min, max), function(x, y, z)
    grid.put(self.cells, x, y, z, name)
  end)
  self:changed()
end

function World:set(pos, name)
  self:fill(pos, pos, name)
end

function World:set_area(min, max, data, palette)
  local index = 0
  grid.each(grid.box(min, max), function(x, y, z)
    index = index + 1
    grid.put(self.cells, x, y, z, palette[type(data) == "string" and data:byte(index) or data[index]])
  end)
  self:changed()
end

function World:add_to(list, item)
  function item.remove()
    for i = #list, 1, -1 do
      if list[i] == item then
        table.remove(list, i)
      end
    end
    self:changed()
  end
  list[#list + 1] = item
  self:changed()
  return item
end

function World:zone(min, max, options)
  return self:add_to(self.zones, { box = grid.box(min, max), options = options or {} })
end

function World:link(from, to, options)
  return self:add_to(self.links, { from = from, to = to, options = options or {} })
end

function World:obstacle(min, max, name)
  return self:add_to(self.obstacles, { box = grid.box(min, max), material = name })
end

function World:agent(def)
  return Agent.new(self, def or {})
end

return World
