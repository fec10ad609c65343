-- Runs checks inside the server, each as a coroutine that can wait for server steps, and then shuts it down.
checks = { together = false }

local queue, failures, plots, preparing = {}, 0, 0, 0

function checks.say(format, ...)
  print("@@ " .. format:format(...))
end

function checks.it(name, body)
  queue[#queue + 1] = { name = name, thread = coroutine.create(body) }
end

function checks.equal(expected, actual)
  if expected ~= actual then
    error(("expected %s, got %s"):format(tostring(expected), tostring(actual)), 2)
  end
end

function checks.raises(text, ...)
  local done, problem = pcall(...)
  if done or not tostring(problem):find(text, 1, true) then
    error(("expected an error with '%s', got %s"):format(text, done and "none" or tostring(problem)), 2)
  end
end

--- Waits until `condition` holds. `explain` adds to the error if it never does.
function checks.within(seconds, condition, explain)
  while not condition() do
    if seconds < 0 then
      error("waited in vain" .. (explain and ": " .. explain() or ""), 2)
    end
    seconds = seconds - coroutine.yield()
  end
end

function checks.emerge(min, max)
  local left
  preparing = preparing + 1
  core.emerge_area(min, max, function(_, _, remaining)
    left = remaining
  end)
  checks.within(300, function()
    return left == 0
  end)
  preparing = preparing - 1
end

--- Makes the blocks of a box active, as a player's presence would. It also waits until the other checks have their
--- plots, since making those takes steps so long that moving entities walk off theirs.
function checks.activate(min, max)
  local corners = {}
  for z = math.floor(min.z / 16), math.floor(max.z / 16) do
    for y = math.floor(min.y / 16), math.floor(max.y / 16) do
      for x = math.floor(min.x / 16), math.floor(max.x / 16) do
        corners[#corners + 1] = vector.new(x, y, z) * 16
        assert(core.forceload_block(corners[#corners], true, -1))
      end
    end
  end
  preparing = preparing + 1
  checks.within(10, function()
    return core.compare_block_status(corners[#corners], "active")
  end)
  preparing = preparing - 1
  checks.within(300, function()
    return preparing == 0
  end)
end

function checks.fill(min, max, name, param2)
  local positions = {}
  for z = min.z, max.z do
    for y = min.y, max.y do
      for x = min.x, max.x do
        positions[#positions + 1] = vector.new(x, y, z)
      end
    end
  end
  core.bulk_set_node(positions, { name = name, param2 = param2 })
end

--- A stone floor of its own in the empty sky, from (0, 0, 0) to (`x`, 0, `z`). Returns a function that turns such
--- coordinates into a position, and one that fills a box given in them.
function checks.plot(x, z)
  plots = plots + 1
  local origin = vector.new(plots % 16 * 80 + 4, 8, math.floor(plots / 16) * 80 + 4)
  local function at(...)
    return vector.offset(origin, ...)
  end
  local function fill(x1, y1, z1, x2, y2, z2, ...)
    checks.fill(at(x1, y1, z1), at(x2, y2, z2), ...)
  end
  checks.emerge(at(-16, -16, -16), at(x + 8, 16, z + 8))
  fill(0, 0, 0, x, 0, z, core.registered_aliases.mapgen_stone)
  return at, fill
end

local function resume(check, dtime)
  local alive, problem = coroutine.resume(check.thread, dtime)
  if not alive then
    failures = failures + 1
    checks.say("FAIL  %s: %s", check.name, tostring(problem))
  elseif coroutine.status(check.thread) == "dead" then
    checks.say("ok    %s", check.name)
  end
  return coroutine.status(check.thread) ~= "dead"
end

core.register_globalstep(function(dtime)
  if #queue == 0 then
    return
  end
  for i = checks.together and #queue or 1, 1, -1 do
    if not resume(queue[i], dtime) then
      table.remove(queue, i)
    end
  end
  if #queue == 0 then
    checks.say(failures == 0 and "all passed" or failures .. " failed")
    core.request_shutdown()
  end
end)
