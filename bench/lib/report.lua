-- Collects one benchmark's figures. A figure taken on several terrains is their geometric mean.
local cjson = require("cjson")

local report = {}
local figures, by_label, terrains, faults = {}, {}, {}, 0

function report.file(name)
  return "build/bench/" .. name .. ".json"
end

function report.on(terrain)
  terrains[#terrains + 1] = terrain
end

function report.fault(format, ...)
  faults = faults + 1
  if faults <= 10 then
    print("  WRONG " .. format:format(...))
  end
end

function report.trip_fault(problem, trip)
  report.fault("%s, %s to %s", problem, table.concat(trip.from, ","), table.concat(trip.to, ","))
end

-- `limits` may have `at_least` or `at_most`.
function report.figure(label, value, limits)
  if not by_label[label] then
    limits = limits or {}
    by_label[label] = { label = label, values = {}, at_least = limits.at_least, at_most = limits.at_most }
    figures[#figures + 1] = by_label[label]
  end
  assert(value >= 0 and value < math.huge, label .. " could not be measured")
  table.insert(by_label[label].values, value)
  return by_label[label]
end

-- A figure for the chart: the peer's time over ours.
function report.speedup(what, peer, ratio, at_least)
  local figure = report.figure(("%s: times as fast as %s"):format(what, peer), ratio, { at_least = at_least })
  figure.what, figure.peer = what, peer
end

function report.number(value)
  return (value >= 1000 and "%.0f" or value >= 1 and value < 1.2 and "%.4g" or "%.3g"):format(value)
end

function report.target(figure)
  return figure.at_least and ">= " .. figure.at_least or figure.at_most and "<= " .. figure.at_most or ""
end

local function settle(figure)
  local logs, each = 0, {}
  for i, value in ipairs(figure.values) do
    logs, each[i] = logs + math.log(value), report.number(value)
  end
  figure.value = math.exp(logs / #figure.values)
  figure.short = figure.value < (figure.at_least or 0) or figure.value > (figure.at_most or math.huge)
  local line = ("  %-68s %8s  %-8s %-5s %s"):format(
    figure.label,
    report.number(figure.value),
    report.target(figure),
    figure.short and "SHORT" or "",
    #each > 1 and "(" .. table.concat(each, ", ") .. ")" or ""
  )
  print((line:gsub("%s+$", "")))
end

-- Prints the figures, and keeps them if no answer was wrong.
function report.finish(name, title)
  if #terrains > 1 then
    print("  on " .. table.concat(terrains, ", "))
  end
  for _, figure in ipairs(figures) do
    settle(figure)
  end
  if faults > 0 then
    print(("  %d wrong answers"):format(faults))
    return false
  end
  local file = assert(io.open(report.file(name), "w"))
  assert(
    file:write(cjson.encode({ name = name, title = title, terrain = table.concat(terrains, ", "), figures = figures }))
  )
  assert(file:close())
  return true
end

return report
