-- A world that mirrors the map: it reads a block when a search first needs it, and is told of every change.
--
-- The map is the only copy that matters, so any chunk may be forgotten. A world does not drop edited chunks by itself;
-- the mirror unloads the oldest of them instead.
local Queue = require("voxelpath.luanti._queue")
local blocks = require("voxelpath.luanti._blocks")
local cells = require("voxelpath.luanti._cells")
local vp = require("voxelpath")

local MOST_COMPARED = 8 -- blocks of one write; the others are forgotten, and read when they are next needed
local MEMORY_FOR_EACH_EDITED_BLOCK = 32768 -- four times the most that a chunk's cells take

---@class voxelpath.luanti.Reader
---@field palette table<integer, string>
---@field translate fun(self: any, data: integer[], manip: table, min: table)? if values are not just content ids
---@field material_of fun(self: any, pos: table, node: table): string

---@class voxelpath.luanti.Mirror
---@field world voxelpath.World
---@field reads integer blocks read so far
---@field unclosed integer those of them whose VoxelManip was left to the collector
---@field on_first_read function?
---@field reader voxelpath.luanti.Reader
---@field admits (fun(min: table): boolean)? which blocks it may hold
---@field seen voxelpath.luanti.Queue the blocks that it has read and not unloaded
---@field edited voxelpath.luanti.Queue the blocks that it has edited
---@field most_edited number
local Mirror = {}
Mirror.__index = Mirror

local corners = blocks.corners

local function key_of(pos)
  return blocks.key_at(pos.x, pos.y, pos.z)
end

local data = {}
local unpack = unpack or table.unpack

---@param reader voxelpath.luanti.Reader
---@param options { memory: integer, threads: integer?, admits: (fun(min: table): boolean)? }
---@return voxelpath.luanti.Mirror
function Mirror.new(reader, options)
  local self =
    setmetatable({ reader = reader, reads = 0, unclosed = 0, seen = Queue.new(), edited = Queue.new() }, Mirror)
  self.most_edited, self.admits = options.memory / MEMORY_FOR_EACH_EDITED_BLOCK, options.admits
  self.world = vp.world({
    memory = options.memory,
    threads = options.threads,
    load = function(_, min)
      self:_load(key_of(min))
    end,
  })
  self.world:_pin()
  return self
end

-- Leaves the block in `data`, and returns its palette.
function Mirror:_read(min, max)
  if self.reads == 0 and self.on_first_read then
    self.on_first_read()
  end
  self.reads = self.reads + 1
  -- A VoxelManip that is used again grows, and keeps stale data.
  local manip = VoxelManip(min, max)
  manip:get_data(data)
  if self.reader.translate then
    self.reader:translate(data, manip, min)
  end
  if manip.close then
    manip:close()
  else
    self.unclosed = self.unclosed + 1
  end
  return cells.renumber(data, self.reader.palette)
end

function Mirror:_write(min, max, palette)
  if #palette == 1 then
    self.world:fill(min, max, palette[1])
  else
    -- A string crosses into C several times faster than an array.
    self.world:set_area(min, max, #palette < 256 and string.char(unpack(data)) or data, palette)
  end
end

function Mirror:_load(key)
  local min, max = corners(key)
  if not blocks.is_on_map(min) then
    self.world:fill(min, max, "void")
  elseif not self.admits or self.admits(min) then
    self:_write(min, max, self:_read(min, max))
    self.seen:add(key)
  end
end

function Mirror:_mark_edited(key)
  self.edited:add(key)
  if self.edited.count > self.most_edited then
    self.world:unload(corners(self.edited:take()))
  end
end

-- What was derived from a chunk can outlive its cells, so a chunk that is not held is still unloaded.
function Mirror:_holds(key)
  if not self.seen.has[key] then
    return false
  end
  local min, max = corners(key)
  if self.world:loaded(min) then
    return true
  end
  self.world:unload(min, max)
  return false
end

--- Reads a block again if it is held, and takes what differs.
---@param key integer the block's position, as core.hash_node_position gives it
function Mirror:block_changed(key)
  if self:_holds(key) then
    local min, max = corners(key)
    local palette = self:_read(min, max)
    if not cells.same(data, palette, self.world:get_area(min, max)) then
      self:_write(min, max, palette)
      self:_mark_edited(key)
    end
  end
end

---@param min table
---@param max table
function Mirror:area_changed(min, max)
  local reads = self.reads
  for _, key in ipairs(blocks.touched(self.seen.has, self.seen.count, min, max)) do
    if self.reads - reads < MOST_COMPARED then
      self:block_changed(key)
    else
      self.world:unload(corners(key))
    end
  end
end

---@param pos table whole numbers
function Mirror:node_changed(pos)
  local key = key_of(pos)
  local node = self:_holds(key) and core.get_node_or_nil(pos)
  local material = node and self.reader:material_of(pos, node)
  if material and material ~= self.world:get(pos) then
    self.world:set(pos, material)
    self:_mark_edited(key)
  end
end

--- Takes up to `count` blocks in turn, and forgets those that are no longer held or admitted.
---@param count integer
---@param compare integer? compares those that are in the server's memory with the map, and stops after this many
function Mirror:recheck(count, compare)
  for _ = 1, math.min(count, self.seen.count) do
    local key = self.seen:take()
    local min, max = corners(key)
    if self.world:loaded(min) and (not self.admits or self.admits(min)) then
      self.seen:add(key)
      if compare and core.compare_block_status(min, "loaded") then
        self:block_changed(key)
        compare = compare - 1
      end
    else
      self.world:unload(min, max)
    end
    if compare == 0 then
      return
    end
  end
end

---@return integer
function Mirror:block_count()
  return self.seen.count
end

function Mirror:forget()
  while self.seen.count > 0 do
    self.world:unload(corners(self.seen:take()))
  end
end

return Mirror
