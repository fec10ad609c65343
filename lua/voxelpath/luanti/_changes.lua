-- Detects changes to the map and passes them on to its mirrors.
--
-- The engine's own notice, from 5.7, comes a step late, so the functions that write are wrapped on every version.
local Queue = require("voxelpath.luanti._queue")
local blocks = require("voxelpath.luanti._blocks")
local round = require("voxelpath.luanti._round")

local changes = {}

local BLOCK = blocks.SIZE
local LEAST_COMPARED = 2 -- blocks at a time, however short the time is
local NODE_WRITERS = { "set_node", "add_node", "remove_node", "swap_node", "set_node_level", "add_node_level" }
local LIST_WRITERS = { "bulk_set_node", "bulk_swap_node" }
local TREE_BELOW, TREE_ABOVE = 1, 3 -- blocks that the engine gives a tree to grow in

local function offset(pos, dx, dy, dz)
  return { x = round(pos.x or 0) + dx, y = round(pos.y or 0) + dy, z = round(pos.z or 0) + dz }
end

---@class voxelpath.luanti.Changes
---@field complete boolean whether the engine tells of every change
---@field started boolean? whether any block has been read
---@field mirrors voxelpath.luanti.Mirror[]
---@field reader voxelpath.luanti.MapReader
---@field noticed voxelpath.luanti.Queue the blocks that the engine has told of, and that are still to be compared
---@field schematic_sizes table
local Changes = {}
Changes.__index = Changes

function Changes:_tell(method, ...)
  for _, mirror in ipairs(self.mirrors) do
    mirror[method](mirror, ...)
  end
end

function Changes:_doors_near(min, max)
  local dependents = self.reader.dependents
  for _, pos in ipairs(dependents:near(min, max)) do
    local node = core.get_node_or_nil(pos)
    if node and not self.reader.catalog:needs_neighbours(node.name) then
      dependents:remove(pos)
    end
    self:_tell("node_changed", pos)
  end
end

---@param pos table
function Changes:node(pos)
  if self.started then
    pos = offset(pos, 0, 0, 0)
    self:_tell("node_changed", pos)
    if self.reader.dependents.by_block[blocks.key_at(pos.x, pos.y, pos.z)] then
      self:_doors_near(pos, pos)
    end
  end
end

---@param positions table[]
function Changes:list(positions)
  for _, pos in ipairs(positions) do
    self:node(pos)
  end
end

---@param a table
---@param b table
function Changes:area(a, b)
  if self.started then
    local min, max = offset(a, 0, 0, 0), offset(b, 0, 0, 0)
    for axis in pairs(min) do
      min[axis], max[axis] = math.min(min[axis], max[axis]), math.max(min[axis], max[axis])
    end
    self:_tell("area_changed", min, max)
    self:_doors_near(min, max)
  end
end

function Changes:_notice(keys)
  for key in pairs(keys) do
    local matters = self.reader.dependents.by_block[key] ~= nil
    for _, mirror in ipairs(self.mirrors) do
      matters = matters or mirror.seen.has[key]
    end
    if matters then
      self.noticed:add(key)
    end
  end
end

--- Compares the blocks that the engine has told of with what is held of them.
---@param deadline number as core.get_us_time counts
function Changes:catch_up(deadline)
  local compared = 0
  while self.noticed.count > 0 and (compared < LEAST_COMPARED or core.get_us_time() < deadline) do
    local key = self.noticed:take()
    self:_tell("block_changed", key)
    self:_doors_near(blocks.corners(key))
    compared = compared + 1
  end
end

-- The engine keeps a schematic once it has read it, so its size cannot change.
function Changes:_schematic(pos, schematic)
  local size = type(schematic) == "table" and schematic.size or self.schematic_sizes[schematic]
  if not size then
    size = (core.read_schematic(schematic, { write_yslice_prob = "none" }) or {}).size
    self.schematic_sizes[schematic] = size
  end
  if size then
    -- Room for any rotation, and for centring on any axis.
    local side = math.max(size.x, size.z)
    local back = -math.ceil(side / 2)
    self:area(offset(pos, back, -math.ceil(size.y / 2), back), offset(pos, side, size.y, side))
  end
end

local function wrap(owner, name, after)
  local original = owner[name]
  if original then
    local function finish(a, b, ...)
      after(a, b)
      return ...
    end
    owner[name] = function(a, b, ...)
      return finish(a, b, original(a, b, ...))
    end
  end
end

function Changes:_wrap_writers()
  local function node(pos)
    self:node(pos)
  end
  local function list(positions)
    self:list(positions)
  end
  for _, name in ipairs(NODE_WRITERS) do
    wrap(core, name, node)
  end
  for _, name in ipairs(LIST_WRITERS) do
    wrap(core, name, list)
  end
  wrap(core, "delete_area", function(a, b)
    self:area(a, b)
  end)
  wrap(core, "spawn_tree", function(pos)
    self:area(offset(pos, -BLOCK, -BLOCK * TREE_BELOW, -BLOCK), offset(pos, BLOCK, BLOCK * TREE_ABOVE, BLOCK))
  end)
  wrap(core, "place_schematic", function(pos, schematic)
    return self.started and self:_schematic(pos, schematic)
  end)
  wrap(core, "rollback_revert_actions_by", function()
    self:_tell("forget")
  end)
  -- These catch a player's edit even if it went through a copy of set_node that is older than the wrapper.
  core.register_on_placenode(node)
  core.register_on_dignode(node)
  core.register_on_liquid_transformed(list)
end

-- No VoxelManip can be made while mods load, and until the first read there is nothing to keep in step.
function Changes:_start()
  if not self.started then
    self.started = true
    wrap(getmetatable(VoxelManip()), "write_to_map", function(manip)
      self:area(manip:get_emerged_area())
    end)
  end
end

--- Call once, while mods load.
---@param mirrors voxelpath.luanti.Mirror[]
---@param reader voxelpath.luanti.MapReader
---@param budget voxelpath.luanti.Budget
---@return voxelpath.luanti.Changes
function changes.watch(mirrors, reader, budget)
  local self =
    setmetatable({ mirrors = mirrors, reader = reader, noticed = Queue.new(), schematic_sizes = {} }, Changes)
  for _, mirror in ipairs(mirrors) do
    mirror.on_first_read = function()
      self:_start()
    end
  end
  self:_wrap_writers()
  core.register_on_generated(function(min, max)
    -- Trees and caves spill a block over the edge.
    self:area(offset(min, -BLOCK, -BLOCK, -BLOCK), offset(max, BLOCK, BLOCK, BLOCK))
  end)
  self.complete = core.register_on_mapblocks_changed ~= nil
  if self.complete then
    core.register_on_mapblocks_changed(function(keys)
      local started = core.get_us_time()
      self:_notice(keys)
      self:catch_up(started + budget.for_changes)
      budget:charge(started)
    end)
  end
  return self
end

return changes
