-- Usage: publish.lua NAME...
-- Writes the last figures of these benchmarks into docs/performance.md, between its markers, and draws its chart.
local chart = require("bench.lib.chart")
local cjson = require("cjson")
local report = require("bench.lib.report")

local PAGE, CHART = "docs/performance.md", "docs/images/performance.svg"

local function read(name)
  local file = assert(io.open(name, "rb"))
  local content = file:read("*a")
  file:close()
  return content
end

local function write(name, content)
  local file = assert(io.open(name, "wb"))
  assert(file:write(content))
  assert(file:close())
end

local function machine()
  local processors, compiler = read("/proc/cpuinfo"), assert(io.popen("${CC:-cc} --version"))
  local line = ("Measured on %s, %d cores, with %s and %s."):format(
    processors:match("model name%s*: ([^\n]+)") or jit.arch,
    select(2, processors:gsub("processor%s*:", "")),
    compiler:read("*l"),
    jit.version
  )
  compiler:close()
  return line
end

local lines, speedups, losses = { machine(), "", "![Speed-ups beside their targets](images/performance.svg)" }, {}, {}
local function add(format, ...)
  lines[#lines + 1] = format:format(...)
end

for _, name in ipairs(arg) do
  local result = cjson.decode(read(report.file(name)))
  add("\n### %s\n", name)
  add(
    "%s%s.\n",
    result.title:gsub("^%l+ ", function(word)
      return word:sub(1, 1):upper() .. word:sub(2)
    end),
    result.terrain ~= "" and " (terrain: " .. result.terrain .. ")" or ""
  )
  add("| figure | measured | target |\n|---|--:|---|")
  for _, figure in ipairs(result.figures) do
    local target = report.target(figure):gsub(">=", "≥"):gsub("<=", "≤")
    add(
      "| %s | %s | %s%s |",
      figure.label:gsub("%*", "\\*"),
      report.number(figure.value),
      target,
      figure.short and ", **short**" or ""
    )
    speedups[#speedups + 1] = figure.peer and figure
    losses[#losses + 1] = figure.peer and figure.value < 1 and figure or nil
  end
end

add("\n### Measured slower\n")
for _, figure in ipairs(losses) do
  add("- %s: %s times as slow as %s.", figure.what, report.number(1 / figure.value), (figure.peer:gsub("%*", "\\*")))
end
lines[#lines + 1] = #losses == 0 and "Nothing above." or nil

local before, after = read(PAGE):match("^(.-<!%-%- figures %-%->\n).-(<!%-%- end of figures %-%->.*)$")
assert(before, PAGE .. " has lost its markers")
write(PAGE, before .. table.concat(lines, "\n") .. "\n" .. after)
write(CHART, chart(speedups))
print(("\nWrote %s and %s"):format(PAGE, CHART))
