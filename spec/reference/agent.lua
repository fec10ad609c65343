-- An agent's body and its region types, with every turn of every move written out. Sizes are in sixteenths.
local View = require("spec.reference.view")
local condition = require("spec.reference.condition")
local grid = require("spec.reference.grid")
local material = require("spec.reference.material")

local Agent = {}
Agent.__index = Agent

local function round_down(cells)
  return math.floor(cells * 16) / 16
end

local function fields_of(def)
  return {
    can = grid.set_of(def.can or { "walk", "fall" }),
    height = math.ceil((def.height or 2) * 16) / 16,
    width = math.ceil(def.width or 1),
    step = round_down(def.step or 0.6),
    jump = round_down(def.jump or 1.25),
    fall = round_down(def.fall or 3),
    plunge = round_down(def.plunge or 64),
  }
end

local function list_of(names)
  return type(names) == "string" and { names } or names
end

function Agent.new(world, def)
  local fields = fields_of(def)
  local first = 0 - math.floor((fields.width - 1) / 2)
  local width = fields.width > 1 and fields.width * 16 or math.ceil((def.width or 1) * 16)
  return setmetatable({
    world = world,
    def = def,
    fields = fields,
    height = fields.height * 16,
    width = width,
    narrow = width < 16,
    step = fields.step * 16,
    first = first, -- the footprint's offsets from the position, in x and in z
    last = first + fields.width - 1,
  }, Agent)
end

function Agent:has(capabilities)
  for _, name in ipairs(list_of(capabilities) or {}) do
    if not self.fields.can[name] then
      return false
    end
  end
  return true
end

function Agent:material(name)
  local def = assert(self.world.materials[name], name)
  self.materials[name] = self.materials[name] or material.new(name, def, self.def.materials, self.width)
  return self.materials[name]
end

-- The agent's types among `names`, and the edit of one that is named outright.
function Agent:types_named(names, as_start)
  local wanted, found, edit = grid.set_of(list_of(names)), {}, nil
  for _, kind in ipairs(self.types) do
    found[#found + 1] = (wanted.any and not (as_start and kind.edit) or wanted[kind.name]) and kind or nil
    edit = edit or wanted[kind.name] and kind.edit
  end
  return found, edit
end

function Agent:add_move(kind, def, turns)
  local into, edit = self:types_named(def.into or kind.name)
  edit = grid.set_of(into)[kind] and kind.edit or edit
  if def.edit ~= nil then
    edit = def.edit or nil
  end
  local list = kind.def.escapes and self.escapes or self.moves
  list[#list + 1] = {
    by = { condition.turned(def.by, turns) },
    from = self:types_named(def.from or kind.name, true),
    into = into,
    when = def.when and condition.compile(def.when, turns) or condition.clear_of_shapes,
    finish = condition.compile(def.finish or {}, turns),
    rise = def.rise and { def.rise[1] * 16, def.rise[2] * 16 },
    lift = math.ceil((def.lift or 0) * 16),
    sweep = def.sweep,
    cost = def.cost,
    rise_cost = def.rise_cost or 0,
    action = def.action or kind.name,
    hurdle = def.hurdle and { def.hurdle[1] * 16, def.hurdle[2] * 16 },
    edit = edit,
    digs = edit == "dig" or edit == "place" and def.digs,
    wet = def.wet,
    requires = kind.requires,
  }
end

-- What the agent's moves can do to the world, taken together.
function Agent:list_edits()
  self.edits, self.digs_wet, self.digs_to_place = {}, false, false
  for _, move in ipairs(self.moves) do
    self.edits[move.edit or "none"] = true
    self.edits.dig = self.edits.dig or move.digs
    self.digs_wet = self.digs_wet or move.digs and move.wet
    self.digs_to_place = self.digs_to_place or move.digs and move.edit == "place"
  end
end

function Agent:compile()
  self.types, self.moves, self.escapes, self.materials = {}, {}, {}, {}
  for _, entry in ipairs(self.world.types) do
    local def = type(entry.def) == "function" and entry.def(self.fields) or entry.def
    local requires = list_of(def.requires or entry.name)
    if self:has(requires) then
      local where = def.where and condition.compile(def.where, 0)
      local drains = def.drains and condition.compile(def.drains, 0)
      self.types[#self.types + 1] =
        { name = entry.name, where = where, drains = drains, edit = def.edit, requires = requires, def = def }
    end
  end
  for _, kind in ipairs(self.types) do
    for _, def in ipairs(kind.def.moves or {}) do
      for turns = 0, def.turns and 3 or 0 do
        self:add_move(kind, def, turns)
      end
    end
  end
  self:list_edits()
end

-- The world as it is now. Whatever was worked out for an earlier one is dropped.
function Agent:view()
  if self.version ~= self.world.version then
    self.version = self.world.version
    self:compile()
    self.current = View.new(self)
  end
  return self.current
end

return Agent
