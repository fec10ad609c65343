-- One world kept twice: `twin.engine` is a voxelpath world and `twin.model` the reference's.
-- Edit both through the twin, and compare them with spec.reference.check.
local World = require("spec.reference.world")
local grid = require("spec.reference.grid")
local materials = require("spec.reference.materials")
local vp = require("voxelpath")

local Twin = {}
Twin.__index = Twin

-- `options` are those of vp.world; the materials default to spec.reference.materials. With `load`, also give
-- `generate(x, y, z)`, which names the cell that the loader would set.
function Twin.new(options)
  local own = { materials = materials.defs }
  for key, value in pairs(options or {}) do
    own[key] = value
  end
  local model = World.new(own)
  own.generate = nil
  return setmetatable({ engine = vp.world(own), model = model, options = own, calls = {} }, Twin)
end

for _, name in ipairs({ "set", "fill", "set_area", "material", "region_type" }) do
  Twin[name] = function(self, ...)
    local call = { name = name, ... }
    self.engine[name](self.engine, ...)
    self.model[name](self.model, ...)
    self.calls[#self.calls + 1] = call
  end
end

-- Each gives a function that removes the thing again.
for _, name in ipairs({ "zone", "link", "obstacle" }) do
  Twin[name] = function(self, a, b, c)
    local call = { name = name, a, b, c }
    local real, modelled = self.engine[name](self.engine, a, b, c), self.model[name](self.model, a, b, c)
    self.calls[#self.calls + 1] = call
    return function()
      real:remove()
      modelled:remove()
      call.removed = true
    end
  end
end

-- The same agent in both: { engine, model, def, twin }. `def.can` must be a list.
function Twin:agent(def)
  return { engine = self.engine:agent(def), model = self.model:agent(def), def = def, twin = self }
end

-- A new engine world with the same contents, in which nothing has been asked yet.
function Twin:fresh()
  local world = vp.world(self.options)
  for _, call in ipairs(self.calls) do
    if not call.removed then
      world[call.name](world, call[1], call[2], call[3], call[4])
    end
  end
  return world
end

-- The cells around `pos`, for a failure's message: a block for each z, with x across and y up.
function Twin:picture(pos, radius)
  local x, y, z = grid.xyz(pos)
  local lines = { ("cells within %d of %s, z rising to the right:"):format(radius, grid.text(pos)) }
  for dy = radius + 2, -radius - 1, -1 do
    local line = ("%3d "):format(dy)
    for dz = -radius, radius do
      line = line .. "  "
      for dx = -radius, radius do
        line = line .. (materials.letters[self.model:seen(x + dx, y + dy, z + dz)] or "!")
      end
    end
    lines[#lines + 1] = line
  end
  return table.concat(lines, "\n")
end

return Twin
