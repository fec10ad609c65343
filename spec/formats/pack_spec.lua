local formats = require("voxelpath.formats")
local pack = require("voxelpath.formats.pack")
local support = require("spec.formats.support")
local vp = require("voxelpath")

local refused = support.refused

local function skating_cost(world, agents)
  world:fill({ 0, 0, 0 }, { 8, 0, 0 }, "ice")
  return agents.skater:find({ 0, 1, 0 }, { 8, 1, 0 }).cost
end

local function decode(text)
  return pack.decode(vp.world(), text, "my.json")
end

describe("a rule pack", function()
  after_each(support.clean)

  it("defines materials, region types and agents, however it was saved", function()
    for variant, bytes in pairs(support.variants(support.PACK)) do
      local world = vp.world()
      assert.equal(2, skating_cost(world, assert(pack.load(world, support.temporary(".json", bytes)))), variant)
    end
  end)

  it("is written back with nothing lost", function()
    local world, copy, file = vp.world(), vp.world(), support.temporary(".json")
    local agents = assert(pack.decode(world, support.PACK))
    world:material('odd "name"\\\n', { cost = math.sqrt(2) })
    assert.is_true(pack.save(world, file, { agents = agents }))
    local copied = assert(pack.load(copy, file))
    assert.same(world:materials(), copy:materials())
    assert.same(world:region_types(), copy:region_types())
    assert.same(agents.skater:def(), copied.skater:def())
    assert.equal(2, skating_cost(copy, copied))
    assert.equal(support.read(file), pack.encode(copy, { agents = copied }))
    assert.is_nil(pack.read(file).materials.air)
    assert.is_nil(pack.read(file).region_types.walk)
  end)

  it("can hold every standard type", function()
    local world, copy = vp.world(), vp.world()
    local fields = { height = 2, width = 1, step = 0.5625, jump = 1.25, fall = 3, plunge = 64, can = {} }
    for name, def in pairs(vp.region_types) do
      world:region_type(name, def(fields))
    end
    assert(pack.decode(copy, assert(pack.encode(world))))
    assert.same(world:region_types(), copy:region_types())
  end)

  it("builds on what the world already has", function()
    local world = vp.world({ materials = { ice = { solid = true } } })
    world:region_type("skate", function()
      return { where = { body = "open", floor = "ice" }, moves = { { by = { 1, 0, 0 }, cost = 0.5 } } }
    end)
    assert.equal(4, skating_cost(world, assert(pack.decode(world, '{"agents": {"skater": {"can": ["skate"]}}}'))))
    refused("region type 'skate' is a function", pack.encode(world))
    assert.is_string(pack.encode(world, { skip_functions = true }))
  end)

  it("keeps capabilities that no type brings, and tags that only an agent gives", function()
    local world, copy = vp.world({ materials = { ice = { solid = true } }, capabilities = { "key" } }), vp.world()
    world:agent({ materials = { ice = { tags = { "home" } } } })
    world:region_type("skate", { where = { floor = "home" }, moves = { { by = { 1, 0, 0 }, cost = 0.5 } } })
    local skater = world:agent({ can = { "skate", "key" }, materials = { ice = { tags = { "home" } } } })
    local text = assert(pack.encode(world, { agents = { skater = skater } }))
    assert.equal(4, skating_cost(copy, assert(pack.decode(copy, text))))
    refused("my.json: capabilities[2]", decode('{"capabilities": ["key", 1]}'))
    refused("my.json: capabilities: must be a list", decode('{"capabilities": "key"}'))
  end)

  it("changes nothing if it has a mistake", function()
    local world = vp.world({ materials = { ice = { liquid = true } } })
    local before = pack.encode(world)
    refused("agents.skater", pack.decode(world, (support.PACK:gsub('"height"', '"hieght"'))))
    assert.equal(before, pack.encode(world))
  end)

  it("names the file, the key's path and the remedy", function()
    local function mistake(old, new)
      return decode((support.PACK:gsub(old, new)))
    end
    refused("my.json: material: unknown section; use materials", mistake('"materials": {\n', '"material": {\n'))
    refused("my.json: unknown field 'digg' in materials.ice", mistake('"dig": 0.5', '"digg": 0.5'))
    refused("did you mean 'dig'", mistake('"dig": 0.5', '"digg": 0.5'))
    refused("my.json: region_types.skate", mistake('"cost": 3', '"cost": "3"'))
    refused("moves[2].cost", mistake('"cost": 3', '"cost": "3"'))
    refused("moves[2].when.all[1]", mistake('"at"', '"att"'))
    refused("my.json: region_types.skate.moves[2].cost: null is no value", mistake('"cost": 3', '"cost": null'))
    refused("my.json: materials.ice.dig: this number is too large", mistake('"dig": 0.5', '"dig": 1e999'))
    refused("my.json:4: the key 'ice' is given twice", mistake('"slab"', '"\\u0069ce"'))
    refused("my.json: agents: must be an object", decode('{"agents": [{}]}'))
    refused("my.json: agents.'a b': must be an object", decode('{"agents": {"a b": true}}'))
  end)

  it("names the line of what is not JSON, and the likely cause", function()
    refused("my.json:3: not JSON at '}': remove the comma", decode('{\r\n"agents": {},\r\n}'))
    refused("my.json:2: not JSON at '// mine': JSON has no comments", decode("{\n// mine\n}"))
    refused("use double quotes", decode("{'agents': {}}"))
    refused("straight double quotes", decode("{\226\128\156agents\226\128\157: {}}"))
    refused("in double quotes", decode("{agents: {}}"))
    refused("missing comma", decode('{"agents": {} "materials": {}}'))
    refused("give a finite number", decode('{"materials": {"a": {"dig": NaN}}}'))
    refused("it is empty", decode("\n"))
    refused("expected a JSON object", decode("[]"))
  end)

  it("keeps names in any script, and refuses an encoding that it would have to guess", function()
    local function wide(text)
      return (text:gsub(".", "%0\0"))
    end
    local world, name = vp.world(), "\246\0\172\32\62\216\202\221"
    assert(pack.decode(world, "\255\254" .. wide('{"materials": {"') .. name .. wide('": {}}}')))
    assert.is_table(world:materials()["\195\182\226\130\172\240\159\167\138"])
    refused("my.json:2: this line is not Unicode; save the file as UTF-8", decode('{\n"materials": {"\246": {}}}'))
    refused("not Unicode", decode("\255\254" .. wide('{"') .. "\62\216" .. wide('": 1}')))
    refused("UTF-16 text ends within a character", decode("\255\254{\0}"))
    refused("this is not text", decode("\31\139\8\0\0\0"))
    world:material("\246", {})
    refused("'\\xF6' cannot be written", pack.encode(world))
  end)

  it("refuses what is over its limits", function()
    refused("json_depth", decode('{"agents": ' .. ("["):rep(100000)))
    local many = {}
    for i = 1, formats.limits.definitions + 1 do
      many[i] = ('"t%d": {}'):format(i)
    end
    for _, section in ipairs({ "region_types", "agents" }) do
      refused("(definitions)", decode(('{"%s": {%s}}'):format(section, table.concat(many, ","))))
    end
    refused("json_bytes", decode((" "):rep(formats.limits.json_bytes + 1)))
  end)

  it("says why a file cannot be used", function()
    local file = support.temporary(".json")
    refused(file .. ": cannot be opened: No such file", pack.load(vp.world(), file))
    refused("cannot write " .. file, pack.save(vp.world(), file .. "/inside.json"))
    refused("spec: cannot be", pack.read("spec"))
    support.raises("expected a world", pack.decode, "my.json", "{}")
    support.raises("agents.a must be an agent", pack.encode, vp.world(), { agents = { a = {} } })
  end)

  it("leaves other users of cjson their settings", function()
    assert(decode("{}"))
    assert.is_true(require("cjson").decode_invalid_numbers())
  end)
end)
