-- Usage: disk.lua KILLS. Kills a process that saves and evicts, and opens what is left; then fills the disk under one.
local lfs = require("lfs")
local program = require("spec.program")
local vp = require("voxelpath")

local CHUNKS, KINDS = 48, 12
local roles = {}

local function material(number)
  return "m" .. number % KINDS
end

local function new_world(store)
  local materials = {}
  for i = 1, KINDS do
    materials[material(i)] = { solid = true }
  end
  return vp.world({ materials = materials, memory = 1, store = store })
end

-- Every chunk holds its round, in a row that makes it about 2 kB. Gives whether the world kept to its budget.
local function write_round(world, round)
  local data, palette, within_budget = {}, {}, true
  for i = 1, KINDS do
    data[i], palette[i] = i, material(round + i)
  end
  for chunk = 1, CHUNKS do
    within_budget = world:set_area({ 16 * chunk, 0, 0 }, { 16 * chunk + KINDS - 1, 0, 0 }, data, palette)
      and within_budget
  end
  return within_budget
end

local function check_round(world, round)
  for chunk = 1, CHUNKS do
    for i = 1, KINDS do
      assert(world:get({ 16 * chunk + i - 1, 0, 0 }) == material(round + i), "a cell of another round")
    end
  end
end

-- A kill from outside seldom falls within a write, so this one comes from within: at the nth of the moments halfway
-- through writing, and before and after renaming, a file whose name has that part.
local function light_fuse(part, moments)
  local open, rename = io.open, os.rename
  local function pass(name)
    moments = moments - (name:find(part, 1, true) and 1 or 0)
    if moments == 0 then
      os.execute("kill -KILL $PPID")
    end
  end
  rawset(os, "rename", function(from, to)
    pass(to)
    local done, problem = rename(from, to)
    pass(to)
    return done, problem
  end)
  rawset(io, "open", function(name, mode)
    local file, problem = open(name, mode)
    if not (file and mode == "wb") then
      return file, problem
    end
    return {
      write = function(_, bytes)
        assert(file:write(bytes:sub(1, 1000)) and file:flush())
        pass(name)
        return file:write(bytes:sub(1001))
      end,
      close = function()
        return file:close()
      end,
    }
  end)
end

-- Prints each round once it is saved, until it is killed.
function roles.writer(folder, part, moments)
  local world = new_world(vp.directory_store(folder .. "/store"))
  for round = 1, math.huge do
    assert(write_round(world, round))
    for _ = 1, 4 do
      assert(world:save(folder .. "/world"))
      print(round)
      io.stdout:flush()
    end
    if round == 1 and part then
      light_fuse(part, tonumber(moments))
    end
  end
end

-- Every write to the disk fails, for this cause. Gives the world.
local function lose_nothing(folder, cause)
  local world = new_world(vp.directory_store(folder .. "/store"))
  assert(not write_round(world, 5), "the store took what the disk cannot")
  local trimmed, reason, message = world:trim()
  assert(not trimmed and reason == "over_budget" and message:find("store:put failed.*" .. cause), message)
  local saved, problem = world:save(folder .. "/world")
  assert(not saved and problem:find("cannot write.*" .. cause), problem)
  check_round(world, 5)
  assert(world:stats().stored_chunks == 0)
  check_round(assert(vp.deserialize(world:serialize())), 5)
  return world
end

-- Runs under a limit on the size of files, which a chunk is past.
function roles.squeezed(folder)
  lose_nothing(folder, "too large")
end

-- Has a small file system to itself, which it fills and then frees.
function roles.crowded(folder)
  assert(lfs.mkdir(folder .. "/store"))
  local before = new_world()
  write_round(before, 4)
  assert(before:save(folder .. "/world"))
  local ballast = assert(io.open(folder .. "/ballast", "wb"))
  assert(not ballast:write(("x"):rep(2 ^ 21)))
  ballast:close()
  local world = lose_nothing(folder, "No space left")
  check_round(assert(vp.open(folder .. "/world")), 4)
  assert(os.remove(folder .. "/ballast"))
  assert(world:trim() and world:stats().stored_chunks == CHUNKS and world:save(folder .. "/world"))
  check_round(assert(vp.open(folder .. "/world")), 5)
end

if roles[arg[1]] then
  return roles[arg[1]](arg[2], arg[3], arg[4])
end

-- Every file of the store is a chunk that was once put, whole. Gives how many temporary files the kill left.
local function check_store(folder, whole)
  local leftovers = 0
  for name in lfs.dir(folder .. "/store") do
    assert(not name:find("%.chunk$") or whole[program.read(folder .. "/store/" .. name)], name .. " is damaged")
    leftovers = leftovers + (name:find("%.saving$") and os.remove(folder .. "/store/" .. name) and 1 or 0)
  end
  return leftovers
end

local function whole_chunks()
  local whole, latest = {}, {}
  local world = new_world({
    put = function(_, key, bytes)
      whole[bytes], latest[key] = true, bytes
      return true
    end,
    get = function(_, key)
      return latest[key]
    end,
  })
  for round = 1, 2 * KINDS do
    write_round(world, round)
  end
  return whole
end

-- Waits for the first save, so that there is always a file to open.
local KILLER = [[
log=$1 delay=$2
shift 2
: >"$log"
"$@" >"$log" &
while [ ! -s "$log" ] && kill -0 $! ; do sleep 0.005; done
[ "$delay" = fuse ] || { sleep "$delay"; kill -KILL $!; }
wait $!
test $? = 137
]]

local folder, whole, in_saves, in_puts = program.make_folder(), whole_chunks(), 0, 0
local kills, saved_round = assert(tonumber(arg[1]), "usage: disk.lua KILLS"), nil
assert(lfs.mkdir(folder .. "/store"))
for kill = 1, kills do
  local part = ({ "/world", ".chunk" })[kill % 3]
  local delay = part and "fuse" or ("%.4f"):format(kill * 0.00618 % 0.03)
  local command = { "sh", "-c", KILLER, "sh", folder .. "/log", delay, program.LUA, arg[0], "writer", folder }
  command[#command + 1], command[#command + 2] = part, part and tostring(math.floor(kill / 3) % 40 + 1)
  program.output(command)
  local world = assert(vp.open(folder .. "/world"))
  local reported = tonumber(program.read(folder .. "/log"):match("(%d+)\n$"))
  saved_round = world:get({ 16, 0, 0 }) == material(reported + 1) and reported or reported + 1
  check_round(world, saved_round)
  world:close()
  in_puts = in_puts + check_store(folder, whole)
  in_saves = in_saves + (os.remove(folder .. "/world.saving") and 1 or 0)
end

program.output({ "sh", "-c", 'trap "" XFSZ; ulimit -f 1; exec "$@"', "sh", program.LUA, arg[0], "squeezed", folder })
check_round(assert(vp.open(folder .. "/world")), saved_round)
assert(
  check_store(folder, whole) == 0 and not lfs.attributes(folder .. "/world.saving"),
  "a failed write left a temporary file"
)

-- The mount is in a namespace of its own, which not every system lets a user make.
local function on_small_disk(...)
  return { "unshare", "-rm", "sh", "-c", 'mount -t tmpfs -o size=1m none "$0" && exec "$@"', folder, ... }
end
local can_mount = program.run(on_small_disk("true")) == 0
if can_mount then
  program.output(on_small_disk(program.LUA, arg[0], "crowded", folder))
end
program.remove_folder(folder)
assert(in_saves > 0 and in_puts > 0, "no kill fell within a write")
print(
  ("%d kills survived, %d amid a save's file and %d amid a chunk's; %s lost nothing"):format(
    kills,
    in_saves,
    in_puts,
    can_mount and "a full file system" or "a limit on file size (no tmpfs can be mounted here)"
  )
)
