local lfs = require("lfs")
local support = require("spec.api.support")
local vp = require("voxelpath")

local real_open, real_rename = io.open, os.rename

local function world_of(name)
  local world = support.world()
  world:set({ 0, 0, 0 }, name)
  return world
end

local function fails(cause, result, message)
  assert.is_nil(result)
  assert.matches(cause, message, 1, true)
end

local function rename_as_windows(from, to)
  if lfs.attributes(to) then
    return nil, to .. ": File exists"
  end
  return real_rename(from, to)
end

describe("saves and stores on disk", function()
  local folder, file

  local function listing()
    local names = {}
    for name in lfs.dir(folder) do
      names[#names + 1] = name ~= "." and name ~= ".." and name or nil
    end
    table.sort(names)
    return names
  end

  local function held()
    return assert(vp.open(file)):get({ 0, 0, 0 })
  end

  before_each(function()
    folder = os.tmpname()
    os.remove(folder)
    assert(lfs.mkdir(folder))
    file = folder .. "/it's $(a) world"
    assert(world_of("rock"):save(file))
  end)

  after_each(function()
    rawset(io, "open", real_open)
    rawset(os, "rename", real_rename)
    for _, name in ipairs(listing()) do
      os.remove(folder .. "/" .. name)
    end
    os.remove(folder)
  end)

  it("replaces the old file and leaves no other", function()
    assert.is_true(world_of("ice"):save(file))
    assert.same({ "ice", { "it's $(a) world" } }, { held(), listing() })
  end)

  for _, method in ipairs({ "write", "close" }) do
    it("keeps the old file when " .. method .. " fails", function()
      rawset(io, "open", function(...)
        local real, handle = real_open(...), {}
        for _, name in ipairs({ "write", "close" }) do
          handle[name] = function(_, ...)
            local result = real[name](real, ...)
            return name ~= method and result or nil, "No space left on device"
          end
        end
        return handle
      end)
      fails("No space left", world_of("ice"):save(file))
      rawset(io, "open", real_open)
      assert.same({ "rock", 1 }, { held(), #listing() })
    end)
  end

  it("has a file to open at every moment where a rename cannot replace one", function()
    local seen = {}
    rawset(os, "rename", function(from, to)
      local done, problem = rename_as_windows(from, to)
      seen[#seen + 1] = held()
      return done, problem
    end)
    assert.is_true(world_of("ice"):save(file))
    assert.same({ { "rock", "rock", "ice" }, 1 }, { seen, #listing() })
  end)

  it("puts the old file back if the new one cannot take its place", function()
    rawset(os, "rename", function(from, to)
      if from:find("saving$") then
        return nil, "Permission denied"
      end
      return rename_as_windows(from, to)
    end)
    fails("Permission denied", world_of("ice"):save(file))
    assert.same({ "rock", { "it's $(a) world" } }, { held(), listing() })
  end)

  it("names a file that cannot be used", function()
    local world = world_of("ice")
    assert(lfs.mkdir(folder .. "/sub"))
    fails("/none", vp.open(folder .. "/none"))
    fails("/sub", vp.open(folder .. "/sub"))
    fails("/none/file", world:save(folder .. "/none/file"))
    fails("/sub", world:save(folder .. "/sub"))
    assert.same({ "it's $(a) world", "sub" }, listing())
    fails("file_spec.lua: it is not a voxelpath save", vp.open("spec/save/file_spec.lua"))
    support.raises("file must be a path", world.save, world, file .. "\0x")
    support.raises("file must be a path", vp.open, nil)
  end)

  it("returns the message of a sandbox that raises", function()
    rawset(io, "open", function()
      error("mod security forbids it", 0)
    end)
    fails("security", vp.open(file))
    fails("security", world_of("ice"):save(file))
  end)

  it("keeps evicted chunks in a directory", function()
    local world = support.world({ memory = 1, store = vp.directory_store(folder) })
    assert.is_true(world:set({ -1, 0, 32 }, "ice"))
    assert.same({ "-16_0_32.chunk", "it's $(a) world" }, listing())
    assert.equal("ice", world:get({ -1, 0, 32 }))
  end)

  it("keeps a store inside its directory, which must exist", function()
    local store = vp.directory_store(folder)
    fails("absent.chunk", store:get("absent"))
    support.raises("a key must be", store.put, store, "../out", "")
    support.raises("make it first", vp.directory_store, folder .. "/none")
  end)
end)
