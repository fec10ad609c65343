-- A stand-in for the parts of a newer Luanti that the mod starts on, written from its lua_api.md. What it is there for:
--
-- register_on_mapblocks_changed: called soon after nodes or metadata change, at most once a server step, with the set
-- of the blocks' position hashes and their count. It misses nothing, but may have false positives, and has to be
-- registered while mods load.
local merged = require("voxelpath._internal.merged")

local stand_in = {}

local NODES = {
  { name = "air", walkable = false },
  { name = "ignore", walkable = false },
  { name = "game:stone", walkable = true, groups = { cracky = 1 } },
  { name = "game:dirt", walkable = true, groups = { crumbly = 1 } },
  {
    name = "game:slab",
    walkable = true,
    paramtype2 = "4dir",
    node_box = { type = "fixed", fixed = { -0.5, -0.5, 0, 0.5, 0, 0.5 } },
  },
}

local function hash(x, y, z)
  return (z + 32768) * 65536 * 65536 + (y + 32768) * 65536 + x + 32768
end

local function new_vector(x, y, z)
  return { x = x, y = y, z = z }
end

local function round(pos)
  return new_vector(math.floor(pos.x + 0.5), math.floor(pos.y + 0.5), math.floor(pos.z + 0.5))
end

local function distance(a, b)
  return math.sqrt((a.x - b.x) ^ 2 + (a.y - b.y) ^ 2 + (a.z - b.z) ^ 2)
end

local function add_registrations(core, engine)
  local kinds = "on_mods_loaded globalstep on_generated on_placenode on_dignode on_liquid_transformed"
  core.callback_origins = {}
  for kind in (kinds .. " on_mapblocks_changed"):gmatch("%S+") do
    engine.callbacks[kind] = {}
    core["registered_" .. kind] = engine.callbacks[kind]
    core["register_" .. kind] = function(callback)
      assert(not engine.running, "callbacks must be registered at mod load time")
      table.insert(engine.callbacks[kind], callback)
    end
  end
  function core.register_privilege() end
  function core.register_chatcommand() end
  function core.get_modpath(name)
    return engine.mods[name] and "/" .. name or nil
  end
  function core.log(_, line)
    table.insert(engine.log, line)
  end
  function core.get_connected_players()
    return {}
  end
end

local function add_nodes(core, engine)
  local ids, names = {}, {}
  core.registered_nodes, core.registered_items, core.registered_entities, core.nodedef_default = {}, {}, {}, {}
  function engine.register(def, id)
    id = id or #names + 1
    def = merged(def)
    core.registered_nodes[def.name], ids[def.name], names[id] = def, id, def.name
  end
  for _, def in ipairs(NODES) do
    engine.register(def)
  end
  core.CONTENT_AIR, core.CONTENT_IGNORE = ids.air, ids.ignore
  function core.get_content_id(name)
    return ids[name]
  end
  function core.get_name_from_content_id(id)
    return names[id]
  end
  function core.override_item(name, fields)
    for key, value in pairs(fields) do
      core.registered_nodes[name][key] = value
    end
  end
  function core.get_dig_params()
    return { diggable = true, time = 1 }
  end
end

local function add_map(core, engine)
  local nodes, air = {}, { name = "air", param2 = 0 }
  function core.get_node(pos)
    pos = round(pos)
    return nodes[hash(pos.x, pos.y, pos.z)] or air
  end
  function core.set_node(pos, node)
    nodes[hash(pos.x, pos.y, pos.z)] = { name = node.name, param2 = node.param2 or 0 }
    engine.touch(pos)
  end
  function core.compare_block_status()
    return true
  end
  core.get_node_or_nil, engine.write = core.get_node, core.set_node

  local methods = {}
  local function reader(field)
    return function(manip, buffer)
      local min = manip.min
      for i = 0, 4095 do
        buffer[i + 1] =
          field(core.get_node(new_vector(min.x + i % 16, min.y + math.floor(i / 16) % 16, min.z + math.floor(i / 256))))
      end
      return buffer
    end
  end
  methods.get_data = reader(function(node)
    return core.get_content_id(node.name)
  end)
  methods.get_param2_data = reader(function(node)
    return node.param2
  end)
  function methods.close()
    engine.open_manips = engine.open_manips - 1
  end
  return function(min)
    engine.open_manips = engine.open_manips + (min and 1 or 0)
    return setmetatable({ min = min }, { __index = methods, __metatable = methods })
  end
end

--- Sets the engine's globals. Of the result, `write` is the engine's own set_node, which no wrapper sees; `touch` is a
--- change of light or metadata; `run` ends the loading of mods; `step` is a server step; `remove` clears the globals.
--- `register` adds a node, `mods` is the set of those that are there, and `log` has the lines logged.
function stand_in.new(settings)
  local core, engine, modified = { features = {} }, { callbacks = {}, open_manips = 0, mods = {}, log = {} }, {}
  local function call(kind, ...)
    for _, callback in ipairs(engine.callbacks[kind]) do
      callback(...)
    end
  end
  core.settings = {
    get = function(_, key)
      return (settings or {})[key]
    end,
    get_bool = function(_, key, default)
      return ((settings or {})[key] or tostring(default)) == "true"
    end,
  }
  function core.get_us_time()
    return os.clock() * 1e6
  end
  function engine.touch(pos)
    modified[hash(math.floor(pos.x / 16), math.floor(pos.y / 16), math.floor(pos.z / 16))] = true
  end
  function engine.run()
    call("on_mods_loaded")
    engine.running = true
  end
  function engine.step()
    local blocks, count = modified, 0
    for _ in pairs(blocks) do
      count = count + 1
    end
    modified = {}
    call("globalstep", 0.1)
    if count > 0 then
      call("on_mapblocks_changed", blocks, count)
    end
  end
  function engine.remove()
    _G.core, _G.vector, _G.VoxelManip, _G.voxelpath = nil, nil, nil, nil
    _G.mobs, _G.mcl_mobs, _G.creatura = nil, nil, nil
  end
  add_registrations(core, engine)
  add_nodes(core, engine)
  engine.core = core
  _G.core, _G.VoxelManip = core, add_map(core, engine)
  _G.vector = { new = new_vector, round = round, distance = distance }
  return engine
end

return stand_in
