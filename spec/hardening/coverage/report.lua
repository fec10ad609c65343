-- Usage: report.lua LINES_RUN REPORT FILE... Lists the lines that never ran, and fails if a tenth of all did not.
local ran = {}
for line in io.lines(arg[1]) do
  ran[line] = true
end

-- The lines that have instructions, but for those that the compiler adds at a function's start and end.
local function lines_of(file)
  local listing, lines, listed = assert(io.popen("luac5.4 -l -p " .. file)), {}, {}
  for line, instruction in listing:read("*a"):gmatch("\n%s+%d+%s+%[(%d+)%]%s+(%w+)") do
    if not (listed[line] or instruction == "RETURN0" or instruction == "VARARGPREP") then
      listed[line], lines[#lines + 1] = true, tonumber(line)
    end
  end
  assert(listing:close())
  table.sort(lines)
  return lines
end

local report, total, missed = assert(io.open(arg[2], "w")), 0, 0
for i = 3, #arg do
  local lines, missing = lines_of(arg[i]), {}
  for _, line in ipairs(lines) do
    missing[#missing + 1] = not ran[arg[i] .. ":" .. line] and line or nil
  end
  total, missed = total + #lines, missed + #missing
  report:write(("%-48s %4d %4d  %s\n"):format(arg[i], #lines, #lines - #missing, table.concat(missing, ",")))
end
assert(report:close())
print(("Lua TOTAL %d %d %.1f%%"):format(total, total - missed, 100 - 100 * missed / total))
os.exit(missed * 10 < total and 0 or 1)
